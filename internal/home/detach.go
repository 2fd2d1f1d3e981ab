package home

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// SyncNotNeeded is the exit status of a sync that leaves its work to an earlier one.
const SyncNotNeeded = 75

// isModelCredential reports whether a variable, as NAME=VALUE, may hold the key to
// a model's API. A harness passes those to its hooks, and a sync has no use for them.
func isModelCredential(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasSuffix(name, "_API_KEY") || strings.HasPrefix(name, "ANTHROPIC_") || strings.HasPrefix(name, "CLAUDE_CODE_OAUTH")
}

// StartSync starts the byline beside this program, in a session of its own and
// holding none of this program's pipes. The channel gives its exit status.
func StartSync(dir Dir, args ...string) (<-chan int, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(filepath.Join(filepath.Dir(self), program), append([]string{"sync", "--background"}, args...)...)
	cmd.Dir = string(dir) // not the project, which it would keep from being removed
	cmd.SysProcAttr = detachedAttributes()
	cmd.Env = slices.DeleteFunc(os.Environ(), isModelCredential)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start byline, which must be beside %s: %w", filepath.Base(self), err)
	}
	exited := make(chan int, 1)
	go func() {
		_ = cmd.Wait()
		exited <- cmd.ProcessState.ExitCode()
	}()
	return exited, nil
}
