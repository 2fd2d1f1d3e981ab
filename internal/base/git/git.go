// Package git reads repositories, and never changes one.
//
// [Locate], [ReadInfo] and [PlaceOf] read the repository's own files, so they are
// cheap enough for the hook. [Open] gives a [Repo], which runs git to read the history.
//
// A [Command] takes no optional lock, starts no file system monitor or hook, and
// fetches nothing. But commands that read files in the worktree, such as status,
// diff and blame, also start the repository's filters. The caller must avoid those.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command returns git with args, to be run in dir.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// An empty value turns the monitor off. Before git 2.36, "false" names a program.
	options := []string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirects),
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=", // for a git that does not know the line above
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
	)
	cmd.WaitDelay = 100 * time.Millisecond // a wrapper's child may keep the pipes open
	return cmd
}

// redirects reports whether a variable could point git at another repository or
// index, or change what it prints. Those that find the user's config are kept.
func redirects(variable string) bool {
	return strings.HasPrefix(variable, "GIT_") &&
		!strings.HasPrefix(variable, "GIT_CONFIG_") &&
		!strings.HasPrefix(variable, "GIT_EXEC_PATH=")
}

// Error is a git command that ran and failed.
type Error struct {
	Exit   int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git exited with status %d", e.Exit)
	}
	first, _, _ := strings.Cut(e.Stderr, "\n")
	return "git: " + strings.TrimPrefix(first, "fatal: ")
}

// Output runs git in dir and returns what it printed.
func Output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return Run(ctx, Command(ctx, dir, args...))
}

// Run is Output for a Command that the caller has adjusted, such as by giving it input.
func Run(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	return stdout.Bytes(), Explain(ctx, err, stderr.String())
}

// Explain turns the error of a finished Command into an *Error, or into the
// context's error if that ended it.
func Explain(ctx context.Context, err error, stderr string) error {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit):
		return &Error{Exit: exit.ExitCode(), Stderr: strings.TrimSpace(stderr)}
	}
	return fmt.Errorf("cannot run git: %w", err)
}
