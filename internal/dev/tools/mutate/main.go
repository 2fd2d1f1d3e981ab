// Command mutate removes each security guard in turn, in a scratch copy of the
// working tree, and fails unless a test goes red for every one.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/dev/tools/gotest"
)

// mutation takes a guard out of a file.
type mutation struct {
	guard, file, from, to string
	pkg, tests            string // tests is a pattern for -run
}

var (
	errStale    = errors.New("the mutation no longer applies")
	errBaseline = errors.New("the tests do not pass with the guard in place")
	errBroken   = errors.New("the mutation does not compile")
	errSurvived = errors.New("no test went red")
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, mutations, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, mutations []mutation, stdout io.Writer) error {
	dir, err := os.MkdirTemp("", "byline-mutate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := copyTree(ctx, dir); err != nil {
		return err
	}
	var errs []error
	for _, m := range mutations {
		if red, err := m.try(ctx, dir); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", m.guard, err))
		} else {
			fmt.Fprintf(stdout, "%s: caught by %s\n", m.guard, red)
		}
	}
	return errors.Join(errs...)
}

// copyTree copies what git does not ignore, committed or not.
func copyTree(ctx context.Context, dir string) error {
	list, err := exec.CommandContext(ctx, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output()
	if err != nil {
		return fmt.Errorf("git cannot list the files here: %w", err)
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(list), "\x00"), "\x00") {
		data, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		to := filepath.Join(dir, name)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, data, 0o700)); err != nil {
			return err
		}
	}
	return nil
}

// try returns the first test that fails without the guard.
func (m mutation) try(ctx context.Context, dir string) (red string, err error) {
	path := filepath.Join(dir, m.file)
	source, err := os.ReadFile(path)
	if n := strings.Count(string(source), m.from); n != 1 {
		return "", errors.Join(fmt.Errorf("%w: %s has %q %d times, want once", errStale, m.file, m.from, n), err)
	}
	test := []string{"test", "-json", "-count=1", "-failfast", "-vet=off", "-timeout=10m", "-run=" + m.tests, m.pkg}
	out, err := goCommand(ctx, dir, test...)
	if before := gotest.Read(out); err != nil || len(before.Passed) == 0 {
		return "", fmt.Errorf("%w: %d passed\n%s", errBaseline, len(before.Passed), before.Output)
	}

	defer func() { err = errors.Join(err, os.WriteFile(path, source, 0o600)) }()
	if err := os.WriteFile(path, []byte(strings.Replace(string(source), m.from, m.to, 1)), 0o600); err != nil {
		return "", err
	}
	if out, err := goCommand(ctx, dir, "build", "-o", os.DevNull, "./"+filepath.Dir(m.file)); err != nil {
		return "", fmt.Errorf("%w\n%s", errBroken, out)
	}
	out, _ = goCommand(ctx, dir, test...) // a failure counts only if it is a test's
	after := gotest.Read(out)
	if len(after.Failed) == 0 {
		return "", fmt.Errorf("%w in %s\n%s", errSurvived, m.pkg, after.Output)
	}
	return after.Failed[0], nil
}

func goCommand(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	// BYLINE_TEST_BIN would have the tests run binaries that still have the guard.
	cmd.Dir, cmd.Env = dir, slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BYLINE_") })
	return cmd.CombinedOutput()
}
