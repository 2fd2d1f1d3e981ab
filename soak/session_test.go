//go:build soak && linux

package soak

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// session is a main agent and three subagents, with their harness process and
// its MCP server.
type session struct {
	*world
	server *server
	agents []*agent

	turns   sync.RWMutex // held for writing while the harness exits
	harness *exec.Cmd
	hangUp  io.Closer

	connecting sync.Mutex
	mcp        *connection
}

type connection struct {
	*standin.Server
	cmd *exec.Cmd
}

func (w *world) newSession(n int, on *server) *session {
	s := &session{world: w, server: on}
	repo := newCode(filepath.Join(on.dir, fmt.Sprint("repo-", n)))
	main := (&standin.Harness{Project: repo.Dir, Transcripts: w.Transcripts}).Main(fmt.Sprintf("session-%d", n), "opus")
	spawn := func(parent *standin.Agent, name string) *standin.Agent {
		return testbed.Must(parent.Spawn(fmt.Sprintf("%s-%d", name, n), "general-purpose", "haiku", name))
	}
	child := spawn(main, "child")
	for _, a := range []*standin.Agent{main, child, spawn(main, "sibling"), spawn(child, "grandchild")} {
		s.agents = append(s.agents, &agent{Agent: a, session: s, dice: dice(4*n + len(s.agents))})
	}
	s.agents[0].code = repo
	return s
}

// launch starts a process for CLAUDE_PID to name, which lives until its stdin closes.
func (s *session) launch() {
	if s.harness != nil {
		return
	}
	s.harness = s.Command("cat")
	s.hangUp = testbed.Must(s.harness.StdinPipe())
	testbed.Check(s.harness.Start())
}

// exit ends the harness process and its MCP server, and sends no event.
func (s *session) exit() {
	if s.harness == nil {
		return
	}
	s.disconnect(s.mcp)
	s.hangUp.Close()
	_ = s.harness.Wait()
	s.harness = nil
	for _, a := range s.agents {
		a.life = ended
	}
}

// end is exit, after a SessionEnd unless the harness crashes.
func (s *session) end(crash bool) {
	if !crash && s.harness != nil {
		s.agents[0].send("SessionEnd", standin.Fields{"reason": "other"})
	}
	s.exit()
}

func (s *session) program(name string, args ...string) *exec.Cmd {
	cmd := s.Command(filepath.Join(s.bin, name), args...)
	cmd.Env = append(slices.Clone(s.Env), "CLAUDE_PID="+strconv.Itoa(s.harness.Process.Pid))
	return cmd
}

// connect returns the session's MCP server, starting one if it has none.
func (s *session) connect(ctx context.Context) (*connection, error) {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.mcp == nil {
		cmd := s.program("byline", "mcp")
		server, err := standin.Connect(ctx, cmd)
		if err != nil {
			return nil, err
		}
		s.mcp = &connection{server, cmd}
	}
	return s.mcp, nil
}

func (s *session) disconnect(c *connection) {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if c == nil || c != s.mcp {
		return
	}
	s.mcp = nil
	c.Close()
	s.checkExit(c.cmd, "")
}

// checkExit reports whether a child ended by itself, and fails the test if it
// did so badly.
func (s *session) checkExit(cmd *exec.Cmd, stderr string) bool {
	if cmd.ProcessState.ExitCode() > 0 {
		s.T.Errorf("%s: %s\n%s", cmd, cmd.ProcessState, stderr)
	}
	return cmd.ProcessState.Exited()
}
