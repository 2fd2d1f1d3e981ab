package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/standin"
)

// stage runs the steps of the story. After one fails, the rest do nothing.
type stage struct {
	ctx    context.Context
	out    io.Writer
	bin    string // the folder of the two programs
	env    []string
	shop   string // the project's folder
	git    string // the program, if there is one
	server *standin.Server
	err    error
}

func (s *stage) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, program, args...)
	cmd.Dir = s.shop
	cmd.Env = s.env
	return cmd
}

// program prepares one of byline's own two.
func (s *stage) program(name string, args ...string) *exec.Cmd {
	return s.command(filepath.Join(s.bin, name), args...)
}

func (s *stage) say(text string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n%s\n", render.StyleFor(s.out).Bold("# "+text))
	}
}

// check keeps the first error.
func (s *stage) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *stage) hook(reply standin.Reply, err error) standin.Reply {
	s.check(err)
	return reply
}

// quote shows what happens inside the session.
func (s *stage) quote(label, text string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "%s %s\n", render.StyleFor(s.out).Dim(fmt.Sprintf("%-11s", label)), text)
	}
}

// commit commits every change, if there is a git to do it.
func (s *stage) commit(subject string) {
	s.runGit("add", "--all")
	s.runGit("-c", "user.name=You", "-c", "user.email=you@example.com", "commit", "--message="+subject)
}

func (s *stage) runGit(args ...string) {
	if s.err != nil || s.git == "" {
		return
	}
	if out, err := s.command(s.git, args...).CombinedOutput(); err != nil {
		s.err = fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, out)
	}
}

// latest returns the short id of the latest entry that `byline search` finds.
func (s *stage) latest(query string) string {
	var entry struct{ ID string }
	if s.err == nil {
		found, err := s.program("byline", "search", query, "--json", "--limit=1").Output()
		s.err = errors.Join(err, json.Unmarshal(found, &entry))
	}
	return entry.ID[:min(8, len(entry.ID))]
}

func (s *stage) spawn(parent *standin.Agent, id, agentType, model, task string) *standin.Agent {
	sub, err := parent.Spawn(id, agentType, model, task)
	if err != nil {
		s.check(err)
		return parent
	}
	s.hook(sub.Start())
	s.check(os.WriteFile(sub.Transcript(), nil, 0o600))
	return sub
}

func (s *stage) post(a *standin.Agent, emoji, text string) {
	if s.err == nil {
		_, s.err = a.Post(s.ctx, s.server, standin.Fields{"text": text, "emoji": emoji})
	}
}

func (s *stage) byline(args ...string) {
	if s.err != nil {
		return
	}
	fmt.Fprintln(s.out, "$ byline", strings.Join(args, " "))
	var stderr strings.Builder
	cmd := s.program("byline", args...)
	cmd.Stdout = s.out
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		s.err = fmt.Errorf("byline %s: %w: %s", args[0], err, stderr.String())
	}
}
