package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Bin is the folder that holds byline and byline-hook, once Main has run.
var Bin string

// Main is the TestMain of a package that uses a Bed. It builds the binaries,
// unless BYLINE_TEST_BIN names a folder that has them.
func Main(m *testing.M) {
	if Bin = os.Getenv("BYLINE_TEST_BIN"); Bin != "" {
		m.Run()
		return
	}
	var err error
	if Bin, err = os.MkdirTemp("", "byline-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(Bin)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", Bin, "./cmd/...")
	build.Dir, build.Env = Repo(), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// Repo returns the root of the module under test.
func Repo() string {
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	panic("the tests must run inside the module")
}

// Program returns the path of one of the binaries.
func Program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(Bin, name)
}
