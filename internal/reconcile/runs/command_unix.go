//go:build unix

package runs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

func baseEnvironment() map[string]string {
	path := []string{"/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/snap/bin"}
	env := map[string]string{"LANG": "C.UTF-8", "NO_COLOR": "1"}
	if user, err := os.UserHomeDir(); err == nil {
		env["HOME"] = user
		path = append(path, filepath.Join(user, ".local", "bin"))
	}
	env["PATH"] = strings.Join(path, ":")
	return env
}

// runWithChildren runs cmd in a session of its own, where it has no terminal to
// prompt at, and leaves none of that session's process group running.
func runWithChildren(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	killGroup := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Cancel = killGroup
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = killGroup() // the group is usually empty by now
	return err
}
