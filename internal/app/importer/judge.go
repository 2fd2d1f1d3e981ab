package importer

import (
	"os"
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

// timeline is what all of a session's agents did. Each has a file of its own, so
// the steps are gathered first, and then folded in the order of their times.
type timeline struct {
	config   *config.Config
	dir      string // where the session began
	projects workspace.Projects
	steps    []step
}

// step is some events, or an answer that claims something, or a gap.
type step struct {
	at     time.Time
	events []evidence.Event

	answer *journal.PastAnswer
	said   claim.Reading

	gap bool
	// subagent makes this step a gap if that agent's transcript is gone.
	subagent state.Key
}

// add takes any record but an answer.
func (t *timeline) add(r *harness.Record) {
	e := &r.Event
	next := step{at: r.At, gap: r.Gap}
	switch e.Kind {
	case harness.AfterCommand:
		c := *e.Command
		c.Actor = e.Actor() // whose ids, unlike the command's, are apart from the row
		c.End = r.At
		c.Dir = t.place(c.Dir)
		c.Declared = t.config.Checks
		for _, event := range evidence.Read(c, t.projects) {
			next.events = append(next.events, event.Stored())
		}
	case harness.AfterEdit:
		for _, edit := range e.Edits {
			next.events = append(next.events, evidence.Edited(e.Actor(), t.place(edit.Path), r.At, t.projects)...)
		}
	case harness.Prompt:
		if !e.Automatic {
			turn := evidence.Turn{Actor: e.Actor(), Began: r.At, Parent: strings.Clone(r.Spawn.ParentID)}
			next.events = []evidence.Event{{Turn: &turn}}
		}
	case harness.AfterSubagent:
		next.subagent, _ = state.NewKey(e.Key.Session(), strings.Clone(e.Subagent))
	}
	if len(next.events) > 0 || next.gap || !next.subagent.IsZero() {
		t.steps = append(t.steps, next)
	}
}

func (t *timeline) addAnswer(answer *journal.PastAnswer) {
	if !t.config.Evidence {
		return
	}
	if said := claim.Read(answer.Entry.Text); len(said.Claims) > 0 {
		t.steps = append(t.steps, step{at: answer.Entry.CreatedAt, answer: answer, said: said})
	}
}

// judge gives each answer its verdict.
func (t *timeline) judge(agents map[state.Key]*pastAgent) {
	slices.SortStableFunc(t.steps, func(a, b step) int { return a.at.Compare(b.at) })
	var s evidence.State
	for key, a := range agents {
		if parent := a.Parent.Agent(); parent != "" {
			s.Apply(evidence.Event{Turn: &evidence.Turn{Actor: actorOf(key), Parent: parent}})
		}
	}
	gapInTurn := false
	for _, step := range t.steps {
		switch {
		case step.gap, !step.subagent.IsZero() && agents[step.subagent] == nil:
			// Anything may have been mended or broken here, so what came before proves nothing.
			s = evidence.State{Agents: s.Agents}
			gapInTurn = true
		case step.answer != nil:
			t.judgeAnswer(&s, step, gapInTurn)
		case len(step.events) > 0:
			s.Apply(step.events...)
			if turn := step.events[0].Turn; turn != nil && turn.Agent == "" {
				gapInTurn = false
			}
		}
	}
	t.steps = nil
}

func (t *timeline) judgeAnswer(s *evidence.State, step step, gapInTurn bool) {
	who := actorOf(step.answer.Entry.Agent)
	code := s.CodeOf(who, t.projects(t.dir).Root, func(root string) (evidence.Code, bool) {
		return evidence.Code{Root: root, Projects: t.projects, Declared: t.config.Checks}, true
	})
	verdict := s.Judge(who, code, step.said)
	if verdict == nil {
		return
	}
	if gapInTurn && verdict.Claim == note.Unbacked {
		verdict.Claim = note.Unclear
		verdict.Reason = "the transcript does not show all that ran"
	}
	deciding := max(0, slices.IndexFunc(code, func(c evidence.Code) bool { return c.Root == verdict.Root }))
	step.answer.Entry.Claim = verdict.Claim
	step.answer.Code.Verdict = verdict
	step.answer.Code.Evidence = s.Snapshot(who, code[deciding])
}

func actorOf(key state.Key) note.Actor { return note.Actor{Session: key.Session(), Agent: key.Agent()} }

// begin chooses how the session's paths are placed in projects. dir is empty if it is unknown.
func (t *timeline) begin(dir string) {
	t.dir = dir
	if !filepath.IsAbs(dir) {
		t.dir, _ = filepath.Abs("/unknown")
	}
	find := workspace.Absent(t.dir)
	if _, err := os.Stat(t.dir); err == nil && workspace.OnDisk(t.dir).Root != "" {
		find = workspace.OnDisk
	}
	t.projects = workspace.Projects(func(path string) workspace.Project {
		if t.config.Excludes(path) {
			return workspace.Project{}
		}
		return find(path)
	}).Remembering()
}

// place returns a path as an absolute one, apart from the row that it came from.
func (t *timeline) place(path string) string { return strings.Clone(harness.Abs(t.dir, path)) }
