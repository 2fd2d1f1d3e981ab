package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// answer runs byline on a terminal where the user types a line.
func (u claudeUser) answer(line string, args ...string) error {
	keyboard := testbed.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	defer keyboard.Close()
	testbed.Check(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number := testbed.Must(unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := testbed.Must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0))
	defer terminal.Close()
	fmt.Fprintln(keyboard, line)
	cmd := u.Command(testbed.Program("byline"), args...)
	cmd.Stdin, cmd.Stderr = terminal, terminal
	return cmd.Run()
}

func TestInstallAndPurgeAskOnATerminal(t *testing.T) {
	u := newClaudeUser(t)
	for _, line := range []string{"", "y"} {
		if err := u.answer(line, "install"); err != nil || strings.Contains(u.read(u.settings), "permissions") != (line == "y") {
			t.Errorf("answering %q: %v, %s", line, err, u.read(u.settings))
		}
	}
	for _, line := range []string{"", "y"} {
		if err := u.answer(line, "uninstall", "--purge"); (err == nil) != (line == "y") || u.Home.Exists() == (line == "y") {
			t.Errorf("answering %q: %v, and the home exists = %v", line, err, u.Home.Exists())
		}
	}
}
