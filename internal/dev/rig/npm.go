package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// Version is the release of Claude Code that the tests run.
const Version = "2.1.358"

// claude returns the CLI's binary in the test cache, installing it if need be.
var claude = sync.OnceValue(func() string {
	cache := os.Getenv("BYLINE_TEST_CACHE")
	if cache == "" {
		cache = filepath.Join(testbed.Must(os.UserCacheDir()), "byline-dev")
	}
	prefix := filepath.Join(cache, "claude")
	testbed.Check(os.MkdirAll(prefix, 0o700))
	lock := flock.New(prefix + ".lock")
	testbed.Check(lock.Lock())
	defer lock.Close()

	arch := map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	pkg := filepath.Join(prefix, "node_modules", "@anthropic-ai", "claude-code-"+runtime.GOOS+"-"+arch)
	if manifest, _ := os.ReadFile(filepath.Join(pkg, "package.json")); gjson.GetBytes(manifest, "version").Str != Version {
		npm := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "@anthropic-ai/claude-code@"+Version)
		if out, err := npm.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("installing Claude Code with npm: %v\n%s", err, out))
		}
	}
	return filepath.Join(pkg, "claude")
})
