package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"golang.org/x/mod/semver"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
)

const (
	trialLimit = 20 * time.Second // for each trial of a command or a server
	maxQuoted  = 600              // bytes of a failed command's output in a finding
)

// trial runs f with a throwaway home, under a deadline.
func trial(ctx context.Context, f func(context.Context, home.Dir) error) error {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	dir, err := os.MkdirTemp("", "byline-doctor-")
	if err != nil {
		return err
	}
	if err = f(ctx, home.Dir(dir)); err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no answer in %s", trialLimit)
	}
	return errors.Join(err, home.Dir(dir).Remove())
}

func brief(err error) string { return plain.HeadTail(err.Error(), maxQuoted) }

func (e *exam) checkBinaries(ctx context.Context) {
	for _, c := range e.commands() {
		path, err := c.locate()
		if err == nil && c.hook {
			if path, err = filepath.EvalSymlinks(path); err == nil {
				if _, err = exec.LookPath(filepath.Join(filepath.Dir(path), "byline")); err != nil {
					err = fmt.Errorf("it needs byline beside it: %w", err)
				}
			}
		}
		if err != nil {
			e.add(Fail, e.rebuild(c.source), "%s names %s, which cannot run: %v", c.source.Path, c.program, err)
			continue
		}
		if why, fix := e.refusal(c); why != "" {
			e.add(Warn, fix, "%s from %s was not run: %s", c.program, c.source.Path, why)
			continue
		}
		var found string
		if err := trial(ctx, func(ctx context.Context, dir home.Dir) (err error) {
			found, err = c.version(ctx, dir)
			return err
		}); err != nil {
			e.add(Fail, e.rebuild(c.source), "%s from %s gave no version: %s", c.program, c.source.Path, brief(err))
			continue
		}
		if found != version.String() {
			fix := e.rebuild(c.source)
			if install.FromPackage() && semver.Compare(found, version.String()) > 0 {
				fix = "upgrade this npm package"
			}
			e.add(Fail, fix, "%s is version %.80s, but this byline is %s", c.program, found, version.String())
		}
		e.runnable = append(e.runnable, c)
	}
	if len(e.runnable) > 0 {
		e.passIfNoFinding("every installed command is version %s", version.String())
	}
}

func (c command) version(ctx context.Context, dir home.Dir) (string, error) {
	var output, prefix string
	if c.hook {
		h := standin.Harness{Hook: func() *exec.Cmd { return c.prepare(ctx, dir, "BYLINE_DEBUG=1") }}
		reply, err := h.Feed([]byte(`{"hook_event_name":"Version"}`))
		if err != nil {
			return "", err
		}
		output = reply.Stderr
		prefix = " version="
		for _, entry := range home.LogSince(dir, time.Time{}) { // the command may send its stderr elsewhere
			output += entry.Message + "\n"
		}
	} else {
		out, err := c.ask(ctx, dir, "version")
		if err != nil {
			return "", err
		}
		output = out
		prefix = "byline "
	}
	_, found, ok := strings.Cut(output, prefix)
	if !ok {
		return "", fmt.Errorf("it printed %q", output)
	}
	found, _, _ = strings.Cut(found, "\n")
	return strings.Trim(found, "\" \r"), nil
}

func (e *exam) checkRoundTrip(ctx context.Context) {
	for _, hook := range e.runnable {
		for _, server := range e.runnable {
			if !hook.hook || server.hook {
				continue
			}
			if err := trial(ctx, func(ctx context.Context, dir home.Dir) error { return e.post(ctx, dir, hook, server) }); err != nil {
				e.add(Fail, e.rebuild(hook.source), "a trial note through %s and %s failed: %s", hook.program, server.program, brief(err))
			} else {
				e.add(Pass, "", "%s stamped a trial note, and %s published it", hook.program, server.program)
			}
		}
	}
}

func (e *exam) post(ctx context.Context, dir home.Dir, hook, server command) error {
	h := &standin.Harness{Name: standin.Form(e.harness.Name()), Hook: func() *exec.Cmd { return hook.prepare(ctx, dir) }, Project: e.place.Cwd, Transcripts: string(dir)}
	agent := h.Main("doctor-"+rand.Text(), "doctor")
	if _, err := agent.Start(); err != nil {
		return err
	}
	session, err := standin.Connect(ctx, server.prepare(ctx, dir))
	if err != nil {
		return err
	}
	defer session.Close()
	if _, err := agent.Post(ctx, session, standin.Fields{"text": "a trial note from byline doctor"}); err != nil {
		return err
	}
	if _, err := server.ask(ctx, dir, "sync"); err != nil {
		return err
	}
	log, err := server.ask(ctx, dir, "log", "--json")
	if err == nil && gjson.Get(log, "status").Str != "published" {
		err = fmt.Errorf("the server accepted it, but the log shows %q", log)
	}
	return err
}

// ask runs another subcommand of a server's byline, and returns its output.
func (c command) ask(ctx context.Context, dir home.Dir, args ...string) (string, error) {
	c.argv = append([]string{c.program}, args...)
	out, err := c.prepare(ctx, dir).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	return string(out), err
}
