package importer

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
	"github.com/byline-dev/byline/state"
)

// maxUnread is how many bytes of commands and their output wait to be read.
const maxUnread = 4 << 20

// timeline is what all of a session's agents did. Each has a file of its own, so
// the steps are gathered first, and then folded in the order of their times.
type timeline struct {
	config   *config.Config
	dir      string // where the session began
	projects workspace.Projects
	steps    []*step

	// Reading a command is slow, and is wasted unless a claim follows it. So commands wait.
	unread      []*step
	unreadBytes int
}

// step is something that an agent did, or an answer that claims something.
type step struct {
	at      time.Time
	command *evidence.Command // until it has been read into events
	events  []evidence.Event
	doubt   doubt
	// subagent has worked for the agent. If its transcript is gone, that work is unknown.
	subagent state.Key

	answer *journal.PastAnswer
	said   claim.Reading
}

// begin is told the folder in which the session began, which is empty if that is unknown.
func (t *timeline) begin(dir string) {
	t.dir = dir
	if !filepath.IsAbs(dir) {
		t.dir, _ = filepath.Abs("/unknown")
	}
	t.projects = projectsFrom(t.dir, t.config)
}

// place returns a path as an absolute one, apart from the row that it came from.
func (t *timeline) place(path string) string { return strings.Clone(harness.Abs(t.dir, path)) }

// add takes any record but an answer.
func (t *timeline) add(r *harness.Record) {
	e := &r.Event
	if e.Kind == harness.Other && !r.Gap {
		return
	}
	next := &step{at: r.At}
	t.steps = append(t.steps, next)
	if r.Gap {
		next.doubt = unknownWork
	}
	if e.Subagent != "" {
		next.subagent, _ = state.NewKey(e.Key.Session(), strings.Clone(e.Subagent))
	}
	for _, edit := range e.Edits {
		next.events = append(next.events, evidence.Edited(e.Actor(), t.place(edit.Path), r.At, t.projects)...)
	}
	if e.Kind == harness.Prompt && !e.Automatic {
		next.events = []evidence.Event{{Turn: &evidence.Turn{Actor: e.Actor(), Began: r.At}}}
	}
	if e.Command != nil {
		next.command = e.Command
		next.command.Actor = e.Actor()
		next.command.ID = strings.Clone(e.CallID)
		next.command.End = r.At
		t.hold(next)
	}
}

func (t *timeline) hold(s *step) {
	c := s.command
	c.Dir = t.place(c.Dir)
	c.Line = strings.Clone(c.Line)
	c.Declared = t.config.Checks
	t.unread = append(t.unread, s)
	t.unreadBytes += len(c.Line) + len(c.Output)
	if t.unreadBytes < maxUnread {
		return
	}
	for _, waiting := range t.unread {
		t.readCommand(waiting)
	}
	t.unread = nil
	t.unreadBytes = 0
}

func (t *timeline) readCommand(s *step) {
	if s.command == nil {
		return
	}
	for _, event := range evidence.Read(*s.command, t.projects) {
		s.events = append(s.events, event.Stored())
	}
	s.doubt = doubtOf(*s.command, t.projects)
	s.command = nil
}

func (t *timeline) addAnswer(answer *journal.PastAnswer) {
	if !t.config.Evidence {
		return
	}
	if said := claim.Read(answer.Entry.Text); len(said.Claims) > 0 {
		t.steps = append(t.steps, &step{at: answer.Entry.CreatedAt, answer: answer, said: said})
	}
}

// judge gives each answer its verdict.
func (t *timeline) judge(agents map[state.Key]*pastAgent) {
	steps := t.steps
	t.steps = nil
	t.unread = nil
	slices.SortStableFunc(steps, func(a, b *step) int { return a.at.Compare(b.at) })
	for len(steps) > 0 && steps[len(steps)-1].answer == nil {
		steps = steps[:len(steps)-1]
	}

	var s evidence.State
	for key, a := range agents {
		if parent := a.Parent.Agent(); parent != "" {
			s.Apply(evidence.Event{Turn: &evidence.Turn{Actor: actorOf(key), Parent: parent}})
		}
	}
	doubted := false // byline may have missed a run on the code as it is
	for _, step := range steps {
		t.readCommand(step)
		if !step.subagent.IsZero() && agents[step.subagent] == nil {
			step.doubt = unknownWork
		}
		if step.doubt == unknownWork {
			s = evidence.State{Agents: s.Agents} // what came before proves nothing
		}
		s.Apply(step.events...)
		if slices.ContainsFunc(step.events, changesSource) {
			doubted = false
		}
		doubted = doubted || step.doubt != noDoubt
		if step.answer != nil {
			t.judgeAnswer(&s, step, doubted)
		}
	}
}

func changesSource(e evidence.Event) bool {
	return e.Edit != nil && !e.Edit.Guess && !e.Edit.Formats && evidence.IsSource(e.Edit.Path)
}

func (t *timeline) judgeAnswer(s *evidence.State, step *step, doubted bool) {
	who := actorOf(step.answer.Entry.Agent)
	code := s.CodeOf(who, t.projects(t.dir).Root, func(root string) (evidence.Code, bool) {
		return evidence.Code{Root: root, Projects: t.projects, Declared: t.config.Checks}, true
	})
	verdict := s.Judge(who, code, step.said)
	if verdict == nil {
		return
	}
	if doubted && verdict.Claim == note.Unbacked {
		verdict.Claim = note.Unclear
		verdict.Reason = "the transcript does not show all that was checked"
	}
	deciding := max(0, slices.IndexFunc(code, func(c evidence.Code) bool { return c.Root == verdict.Root }))
	step.answer.Entry.Claim = verdict.Claim
	step.answer.Code.Verdict = verdict
	step.answer.Code.Evidence = s.Snapshot(who, code[deciding])
}

func actorOf(key state.Key) note.Actor {
	return note.Actor{Session: key.Session(), Agent: key.Agent()}
}
