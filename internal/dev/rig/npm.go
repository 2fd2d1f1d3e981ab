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

// The releases that the tests run.
const (
	Version       = "2.1.358" // of Claude Code
	CodexVersion  = "0.177.3"
	GeminiVersion = "0.72.0"
)

// platform is how npm packages name this machine.
var platform = runtime.GOOS + "-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]

// Each of these returns a CLI's program in the test cache, installing it if need be.
var (
	claude = sync.OnceValue(func() string {
		return Installed("claude", "@anthropic-ai/claude-code", Version) + "-" + platform + "/claude"
	})
	codex = sync.OnceValue(func() string {
		pattern := Installed("codex", "@openai/codex", CodexVersion) + "-" + platform + "/vendor/*/bin/codex"
		return testbed.Must(filepath.Glob(pattern))[0]
	})
	gemini = sync.OnceValue(func() string {
		return Installed("gemini", "@google/gemini-cli", GeminiVersion) + "/bundle/gemini.js"
	})
)

// Installed returns the folder of an npm package, which it keeps in a folder of the test cache.
func Installed(folder, name, version string) string {
	prefix := filepath.Join(testbed.Cache(), folder)
	testbed.Check(os.MkdirAll(prefix, 0o700))
	lock := flock.New(prefix + ".lock")
	testbed.Check(lock.Lock())
	defer lock.Close()

	pkg := filepath.Join(prefix, "node_modules", name)
	if manifest, _ := os.ReadFile(filepath.Join(pkg, "package.json")); gjson.GetBytes(manifest, "version").Str != version {
		npm := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", name+"@"+version)
		if out, err := npm.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("installing %s with npm: %v\n%s", name, err, out))
		}
	}
	return pkg
}
