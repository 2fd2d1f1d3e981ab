package commits

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
	"mvdan.cc/sh/v3/syntax"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxKept = 1 << 20 // bytes of the output's end that are read for a result

	// The statuses with which a shell ends.
	cannotExecute = 126
	notFound      = 127
	bySignal      = 128
)

// RunCheck runs a person's command, and records its checks. The status is the command's, whatever
// the fault says: that is why the command could not start, or why its run was not recorded.
func RunCheck(args []string, stdin *os.File, stdout, stderr io.Writer) (status int, fault error) {
	l, command, fault := beginRun(args)
	var output outputEnd
	child := exec.Command(args[0], args[1:]...)
	child.Stdin = stdin
	child.Stdout = io.MultiWriter(stdout, &output)
	child.Stderr = io.MultiWriter(stderr, &output)
	child.WaitDelay = time.Second // a server that it started may keep the pipes open

	status, ended, err := runToEnd(child, term.IsTerminal(int(stdin.Fd())))
	if err != nil {
		return status, err
	}
	if l != nil {
		if ended {
			command.Exit = &status
		}
		command.Output = string(output.data)
		command.StartCut = output.cut
		command.End = time.Now()
		runs, err := l.Record(command)
		if fault = errors.Join(fault, err); fault == nil {
			fault = doubtAbout(runs)
		}
	}
	if fault != nil {
		fault = fmt.Errorf("this run may not count: %w", fault)
	}
	return status, fault
}

// doubtAbout says why the runs of a person's command prove nothing, if that is so.
func doubtAbout(runs []note.Run) error {
	if !slices.ContainsFunc(runs, func(run note.Run) bool { return run.Command != "" }) {
		return errors.New("it is no check that byline knows; declare it with [[check]] in config.toml, or in " + config.ProjectFile + " on the main branch")
	}
	for _, run := range runs {
		if run.Result == note.Inconclusive {
			return errors.New(run.Reason)
		}
	}
	return nil
}

// unrecorded returns an error if the config keeps byline from recording the checks in a folder.
func unrecorded(cfg *config.Config, dir string) error {
	switch {
	case !cfg.Evidence:
		return errors.New("no check is recorded, since config.toml has evidence = false")
	case cfg.Excludes(dir):
		return errors.New("no check is recorded here, since `exclude` in config.toml leaves this folder out")
	}
	return nil
}

// beginRun looks at the code before a command runs. The ledger is nil if the run cannot be recorded.
func beginRun(args []string) (*ledger.Ledger, evidence.Command, error) {
	c := evidence.Command{ID: rand.Text(), Line: asLine(args), End: time.Now()}
	c.Session = adapters.ShellSession() // an agent's run stays its own
	dir, err := home.Find()
	if err != nil {
		return nil, c, err
	}
	cfg, err := config.Load(dir.Config())
	if err != nil {
		return nil, c, err
	}
	if c.Dir, err = os.Getwd(); err != nil {
		return nil, c, err
	}
	if err := unrecorded(cfg, c.Dir); err != nil {
		return nil, c, err
	}
	if err := dir.Create(); err != nil {
		return nil, c, err
	}
	c.Declared = cfg.Checks
	l := ledger.Open(dir).Without(cfg.Excludes)
	return l, c, l.Begin(c)
}

// asLine writes a command as a shell would take it, with the variables that runners read as options.
func asLine(args []string) string {
	quote := func(word string) string {
		quoted, _ := syntax.Quote(word, syntax.LangBash) // only a NUL fails, and no argument has one
		return quoted
	}
	var words []string
	for _, name := range []string{"GOFLAGS", "PYTEST_ADDOPTS"} {
		if value := os.Getenv(name); value != "" {
			words = append(words, name+"="+quote(value))
		}
	}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

// runToEnd passes on signals while a command runs. ended is false if one of them ended it.
func runToEnd(child *exec.Cmd, onTerminal bool) (status int, ended bool, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := child.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return notFound, false, err
	} else if err != nil {
		return cannotExecute, false, err
	}

	done := make(chan struct{})
	go func() {
		_ = child.Wait() // its state says all that matters
		close(done)
	}()
	interrupted := false
	for {
		select {
		case received := <-signals:
			interrupted = true
			// A terminal sends its keys' signals to the command too.
			if fromKeys := received == os.Interrupt || received == syscall.SIGQUIT; !onTerminal || !fromKeys {
				_ = child.Process.Signal(received) // it may have just ended
			}
		case <-done:
			if wait, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
				return bySignal + int(wait.Signal()), false, nil
			}
			return child.ProcessState.ExitCode(), !interrupted, nil
		}
	}
}

// outputEnd keeps the end of what two streams write.
type outputEnd struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (o *outputEnd) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.data = append(o.data, p...)
	if len(o.data) > 2*maxKept {
		o.data = append(o.data[:0], o.data[len(o.data)-maxKept:]...)
		o.cut = true
	}
	return len(p), nil
}
