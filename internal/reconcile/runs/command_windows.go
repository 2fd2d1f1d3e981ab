package runs

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func baseEnvironment() map[string]string {
	env := map[string]string{"NO_COLOR": "1"}
	// Windows sets these at login, and few programs start without them.
	for _, name := range []string{"SystemRoot", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "ProgramFiles", "PATHEXT", "TEMP"} {
		env[name] = os.Getenv(name)
	}
	env["PATH"] = strings.Join([]string{
		filepath.Join(env["SystemRoot"], "System32"),
		filepath.Join(env["ProgramFiles"], "GitHub CLI"),
		filepath.Join(env["ProgramFiles"], "Git", "cmd"),
	}, ";")
	return env
}

// runWithChildren runs cmd and, if it is cancelled, ends all that it started.
func runWithChildren(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		taskkill := filepath.Join(os.Getenv("SystemRoot"), "System32", "taskkill.exe")
		if err := exec.Command(taskkill, "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run(); err != nil {
			return errors.Join(err, cmd.Process.Kill())
		}
		return nil
	}
	return cmd.Run()
}
