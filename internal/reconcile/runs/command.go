package runs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/config"
)

const (
	maxOutput = 1 << 20
	// maxComplaint is how much of stderr goes into an error.
	maxComplaint = 4 << 10
)

var errTooMuch = fmt.Errorf("it printed more than %d MiB", maxOutput>>20)

// runCommand returns what a command printed, if it exited 0 within its limits.
func runCommand(ctx context.Context, s config.Source, argv []string, dir string) (string, error) {
	env := environment(s)
	program, err := findProgram(argv[0], env["PATH"])
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("it timed out after %v", s.Timeout))
	defer cancel()

	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Dir = dir
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	stdout := &limitedText{room: maxOutput, overflow: func() { stop(errTooMuch) }}
	stderr := &limitedText{room: maxComplaint, overflow: func() {}}
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second // for a child that keeps the output open
	err = runWithChildren(cmd)

	name := filepath.Base(program)
	complaint := plain.Line(strings.ToValidUTF8(strings.TrimSpace(stderr.text.String()), ""))
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", name, context.Cause(ctx))
	case errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s: it left a process running that holds its output open", name)
	case err != nil && complaint != "":
		return "", fmt.Errorf("%s: %w: %s", name, err, complaint)
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return stdout.text.String(), nil
}

// environment is the same whichever process asks. A session's own variables
// could point a command at another project, or hold the session's credentials.
func environment(s config.Source) map[string]string {
	env := baseEnvironment()
	maps.Copy(env, s.Env)
	return env
}

// CheckSource reports whether the source's programs can be found. It runs nothing.
func CheckSource(s config.Source) error {
	path := environment(s)["PATH"]
	_, err := findProgram(s.Command[0], path)
	if err == nil && len(s.Fallback) > 0 {
		_, err = findProgram(s.Fallback[0], path)
	}
	return err
}

// findProgram is exec.LookPath on the command's PATH, and not on this process's.
func findProgram(program, path string) (string, error) {
	if filepath.IsAbs(program) {
		return exec.LookPath(program)
	}
	for _, folder := range filepath.SplitList(path) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("%q is not in %s: give its whole path", program, path)
}

// limitedText keeps the start of what is written to it.
type limitedText struct {
	text     strings.Builder
	room     int
	overflow func()
}

func (l *limitedText) Write(data []byte) (int, error) {
	kept := min(len(data), l.room)
	l.text.Write(data[:kept])
	l.room -= kept
	if kept < len(data) {
		l.overflow()
	}
	return len(data), nil
}
