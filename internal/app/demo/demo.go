// Package demo plays a session to the real binaries, in a throwaway home.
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
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/app/ui"
	"github.com/byline-dev/byline/internal/home"
)

// stage runs the steps of the story. After one fails, the rest do nothing.
type stage struct {
	ctx    context.Context
	out    io.Writer
	self   string
	env    []string
	server *standin.Server
	err    error
}

// Run tells the story on out.
func Run(ctx context.Context, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "byline-demo-")
	if err != nil {
		return err
	}
	defer home.Dir(root).Remove() //nolint:errcheck // it is only a temporary folder
	s := &stage{ctx: ctx, out: out, self: self, env: []string{
		"HOME=" + root, "BYLINE_HOME=" + filepath.Join(root, ".byline"), "CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
	}}
	for _, name := range []string{"NO_COLOR", "TERM", "TZ"} {
		if value, ok := os.LookupEnv(name); ok {
			s.env = append(s.env, name+"="+value)
		}
	}
	h := &standin.Harness{
		Hook:    func() *exec.Cmd { return s.command(filepath.Join(filepath.Dir(self), "byline-hook")) },
		Project: filepath.Join(root, "shop"), Transcripts: filepath.Join(root, "transcripts"),
	}
	for name, content := range map[string]string{
		"go.mod": "module shop\n", ".git/HEAD": "ref: refs/heads/split-orders\n",
		".git/refs/heads/split-orders": "7c1f0e5ad2b94c6e8f3a1b0d9e7c5a4f2b8d6e10\n",
	} {
		path := filepath.Join(h.Project, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	if s.server, err = standin.Connect(ctx, s.command(self, "mcp")); err != nil {
		return err
	}
	defer s.server.Close()
	s.play(h.Main("5b1c7e52-0d4a-4c1e-9a57-3f8e2b6d9c10", "claude-opus-5-6"))
	return s.err
}

func (s *stage) play(main *standin.Agent) {
	s.say("A scripted session starts a subagent, which starts a reviewer. Each gets its own DID.")
	s.hook(main.Start())
	s.post(main, "🗺️", "Splitting the orders table; a subagent will write the SQL")
	builder := s.spawn(main, "a1f3", "general-purpose", "claude-sonnet-5-6", "Write the migration")
	s.hook(builder.Ran("go test ./...", 0, "ok  \tshop\t0.412s"))
	s.post(builder, "✅", "Schema change written, tests pass")
	s.hook(builder.Edited(filepath.Join(main.Project, "migrate", "0042_split_orders.sql")))
	reviewer := s.spawn(builder, "b7c9", "reviewer", "claude-haiku-5-5", "Review the migration")
	s.post(reviewer, "🔍", "Reading the new SQL")
	s.byline("agents")

	s.say("The reviewer tries to post under the main agent's DID.")
	s.forge(reviewer, main)

	s.hook(reviewer.Stop("The migration is safe: it only adds a table and backfills it in batches."))
	s.hook(builder.Stop("Done, and reviewed."))
	s.hook(main.End("other"))
	s.say("The session ends, and its accounts are archived and closed. The notes remain.")
	s.byline("sync")
	s.byline("log")

	s.say("The morning after: who said that the migration was safe, and had they checked?")
	s.byline("search", "migration")
	var answer struct{ ID string }
	if s.err == nil {
		found, err := s.command(s.self, "search", "migration", "--json", "--limit=1").Output()
		s.err = errors.Join(err, json.Unmarshal(found, &answer))
	}
	s.byline("show", answer.ID[:min(8, len(answer.ID))])
	s.say("The reviewer ran nothing: another agent ran the tests, and the SQL changed after that.")
}

func (s *stage) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, program, args...)
	cmd.Env = s.env
	return cmd
}

func (s *stage) say(text string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n%s\n", ui.StyleFor(s.out).Bold("# "+text))
	}
}

func (s *stage) hook(_ standin.Reply, err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *stage) spawn(parent *standin.Agent, id, agentType, model, task string) *standin.Agent {
	sub, err := parent.Spawn(id, agentType, model, task)
	if err != nil {
		s.hook(standin.Reply{}, err)
		return parent
	}
	s.hook(sub.Start())
	s.hook(standin.Reply{}, os.WriteFile(sub.Transcript(), nil, 0o600))
	return sub
}

func (s *stage) post(a *standin.Agent, emoji, text string) {
	if s.err == nil {
		_, s.err = a.Post(s.ctx, s.server, standin.Fields{"text": text, "emoji": emoji})
	}
}

// forge shows both lines of defence: the hook's, and the server's without the hook.
func (s *stage) forge(forger, victim *standin.Agent) {
	var stolen struct {
		DID string `json:"_did"`
	}
	reply, err := victim.Stamp(standin.NewTurn(), standin.Fields{"text": "hello"})
	s.hook(reply, errors.Join(err, json.Unmarshal(reply.Output.Input, &stolen)))
	forged, turn := standin.Fields{"text": "Approved for release", "_did": stolen.DID}, standin.NewTurn()
	reply, err = forger.Stamp(turn, forged)
	if s.hook(reply, err); s.err != nil {
		return
	}
	_, err = s.server.Call(s.ctx, turn, forged)
	refusal, refused := errors.AsType[standin.Refusal](err)
	if reply.Output.Decision != "deny" || !refused {
		s.err = errors.New("a forged stamp was not refused")
		return
	}
	fmt.Fprintf(s.out, "The hook:   %s\nThe server, had the hook been missing:\n            %s\n", reply.Output.Reason, refusal)
}

func (s *stage) byline(args ...string) {
	if s.err != nil {
		return
	}
	fmt.Fprintln(s.out, "$ byline", strings.Join(args, " "))
	var stderr strings.Builder
	cmd := s.command(s.self, args...)
	cmd.Stdout, cmd.Stderr = s.out, &stderr
	if err := cmd.Run(); err != nil {
		s.err = fmt.Errorf("byline %s: %w: %s", args[0], err, stderr.String())
	}
}
