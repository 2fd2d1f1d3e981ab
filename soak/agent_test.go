//go:build soak && linux

package soak

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// life is what byline has been told of an agent.
type life int

const (
	ended   life = iota
	running      // by a hook that finished
	unknown      // the last hook was killed, or could not write
)

// agent acts on one goroutine, and remembers what it was told.
type agent struct {
	*standin.Agent
	session *session
	dice    *rand.Rand

	life   life
	did    string // in every stamp so far
	sent   []note
	runs   []string // that it has registered
	code   *code    // nil for a subagent
	posted atomic.Bool

	past         []string // the answers in the transcripts that it left for the import
	acknowledged []string // the ids of its false claims that a person took off the list
}

type note struct {
	text         string
	acknowledged bool // so it must be there
	retracted    bool // so it must not
}

func (a *agent) String() string { return a.Session + "/" + a.ID }

// act does one thing at random.
func (a *agent) act() {
	s, roll := a.session, a.dice.IntN(100)
	if a.ID == "" && roll < 8 {
		s.turns.Lock()
		defer s.turns.Unlock()
		s.end(roll < 2)
		s.launch()
		s.count("sessions resumed")
		return
	}
	s.turns.RLock()
	defer s.turns.RUnlock()
	switch {
	case a.life == ended:
		a.start()
	case roll >= 97:
		a.retract()
	case roll < 14 && a.ID == "":
		a.awaitRun()
	case roll < 17 && a.ID == "" && s.upgraded:
		a.importPast()
	case roll < 22 && a.ID == "" && s.upgraded:
		a.lieAndAcknowledge()
	case roll < 45 && a.code != nil:
		a.program()
	case roll < 80:
		a.post()
	default:
		a.stop()
	}
}

func (a *agent) start() {
	event := "SessionStart"
	if a.ID != "" {
		if event = "SubagentStart"; a.did != "" {
			a.session.count("subagents resumed")
		}
	}
	a.become(running, a.send(event, nil))
}

func (a *agent) stop() {
	answer := standin.Fields{"last_assistant_message": fmt.Sprintf("%v is done after %d notes", a, len(a.sent))}
	if a.ID == "" {
		a.send("Stop", answer)
	} else {
		a.become(ended, a.send("SubagentStop", answer))
	}
}

func (a *agent) become(next life, told *standin.Reply) {
	if a.life = next; told == nil || full(told.Stderr) {
		a.life = unknown
	}
}

// send runs the hook, and returns nil if it was killed.
func (a *agent) send(event string, extra standin.Fields) *standin.Reply {
	s := a.session
	defer s.count("events")
	var stdout, stderr strings.Builder
	cmd := s.program("byline-hook")
	stdin := testbed.Must(standin.Pipe(a.Payload(event, extra)))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	testbed.Check(errors.Join(cmd.Start(), stdin.Close()))
	hide := s.expose(hookKind, cmd.Process)
	_ = cmd.Wait()
	if hide(); !s.checkExit(cmd, stderr.String()) {
		return nil
	}
	reply := &standin.Reply{Stderr: stderr.String()}
	if stdout.Len() > 0 && json.Unmarshal([]byte(stdout.String()), reply) != nil || reply.Output.Decision != "" {
		s.T.Errorf("%v: %s printed %s", a, event, &stdout)
	}
	if full(reply.Stderr) {
		s.count("hooks that met a full disk")
	} else if reply.Stderr != "" && !noAccount.MatchString(reply.Stderr) {
		s.T.Errorf("%v: %s said %s", a, event, reply.Stderr)
	}
	return reply
}

// These read what a user reads, as a process gives no error values.
var (
	full      = regexp.MustCompile(`no space left on device|disk is full|disk I/O error`).MatchString
	noAccount = regexp.MustCompile(`^(.*(no account yet|without a parent).*\n)+$`)
)

func (a *agent) post() {
	s, turn, text := a.session, standin.NewTurn(), fmt.Sprintf("%v note %d", a, len(a.sent))
	reply := a.send("PreToolUse", standin.Fields{"tool_name": standin.Tool, "tool_input": standin.Fields{"text": text}, "tool_use_id": turn})
	if a.become(running, reply); reply == nil {
		return
	}
	did := gjson.GetBytes(reply.Output.Input, "_did").Str
	if a.did != "" && did != a.did && !full(reply.Stderr) {
		s.T.Errorf("%v had %s, and was then stamped with %q: %s", a, a.did, did, reply.Stderr)
	}
	if !gjson.GetBytes(reply.Output.Input, "_proof").Exists() {
		s.count("calls left unstamped")
		time.Sleep(500 * time.Millisecond) // or asking for an account would be all that the machine did
		return
	}
	a.checkEvidence(reply.Output.Input)
	a.did = cmp.Or(did, a.did)
	acknowledged := a.call(turn, reply.Output.Input)
	// One stamp gives one record, however often it is sent.
	if again := a.dice.IntN(10); again == 0 || !acknowledged && again < 5 {
		s.count("stamps sent twice")
		acknowledged = a.call(turn, reply.Output.Input) || acknowledged
	}
	a.sent = append(a.sent, note{text: text, acknowledged: acknowledged})
	if !acknowledged {
		return
	}
	s.count("acknowledged on " + s.server.name)
	if did == "" {
		s.count("acknowledged before a DID")
	} else {
		a.posted.Store(true)
	}
}

// call reports whether the MCP server acknowledged a stamped note.
func (a *agent) call(turn string, stamped json.RawMessage) bool {
	s := a.session
	ctx, cancel := context.WithTimeout(s.T.Context(), 2*time.Minute)
	defer cancel()
	c, err := s.connect(ctx)
	if err != nil {
		s.T.Error(err)
		return false
	}
	hide := s.expose(mcpKind, c.cmd.Process)
	_, err = c.Call(ctx, turn, stamped)
	hide()
	_, refused := errors.AsType[standin.Refusal](err)
	switch {
	case refused && full(err.Error()):
		s.count("notes refused for a full disk")
	case refused, ctx.Err() != nil:
		s.T.Errorf("%v: %v", a, err)
	case err != nil:
		s.count("calls cut off")
		s.disconnect(c)
	}
	return err == nil
}
