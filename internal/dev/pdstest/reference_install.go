package pdstest

import (
	"bytes"
	_ "embed" // for the manifest
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

//go:embed package.json
var manifest []byte

// Node prepares Node to run an ES module that can import the atproto packages,
// in a clean environment. The module finds args from process.argv[1] on.
func Node(t testing.TB, module string, args ...string) *exec.Cmd {
	t.Helper()
	in, err := installed()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), in.node, append([]string{"--input-type=module", "--eval", module, "--"}, args...)...)
	cmd.Dir, cmd.Env = in.prefix, []string{"HOME=" + t.TempDir(), "NODE_ENV=production"}
	return cmd
}

type installation struct{ node, prefix string }

var installed = sync.OnceValues(func() (in installation, err error) {
	cache := testbed.Cache()
	if in.node, err = findNode(cache); err != nil {
		return in, err
	}
	in.prefix = filepath.Join(cache, "refpds")
	testbed.Check(os.MkdirAll(in.prefix, 0o700))
	lock := flock.New(in.prefix + ".lock")
	testbed.Check(lock.Lock())
	defer lock.Close()
	return in, in.complete()
})

func findNode(cache string) (string, error) {
	for _, name := range []string{filepath.Join(cache, "node", "bin", "node"), "node"} {
		if version, _ := exec.Command(name, "--version").Output(); bytes.HasPrefix(version, []byte("v22.")) {
			return filepath.EvalSymlinks(testbed.Must(exec.LookPath(name)))
		}
	}
	return "", fmt.Errorf("the reference PDS needs Node 22: put it on PATH, or install it in %s", filepath.Join(cache, "node"))
}

// complete installs what is missing. The first time, that compiles SQLite for some minutes.
func (in installation) complete() error {
	for name, version := range gjson.GetBytes(manifest, "dependencies").Map() {
		found, _ := os.ReadFile(filepath.Join(in.prefix, "node_modules", name, "package.json"))
		if gjson.GetBytes(found, "version").Str == version.Str {
			continue
		}
		testbed.Check(os.WriteFile(filepath.Join(in.prefix, "package.json"), manifest, 0o600))
		if err := in.npm("install", "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Join(in.prefix, "node_modules", "better-sqlite3", "build", "Release", "better_sqlite3.node")); err == nil {
		return nil
	}
	return in.npm("rebuild", "better-sqlite3")
}

func (in installation) npm(args ...string) error {
	bin := filepath.Dir(in.node)
	npm := exec.Command(filepath.Join(bin, "npm"), args...)
	npm.Dir = in.prefix
	// Building against Node's own headers needs no download from outside the registry.
	npm.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"npm_config_build_from_source=true", "npm_config_nodedir="+filepath.Dir(bin), "JOBS=max")
	if out, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("installing the reference PDS: npm %s: %w\n%s", args[0], err, out)
	}
	return nil
}
