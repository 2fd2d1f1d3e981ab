package hook

import (
	"errors"
	"os"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// beginCommand lets the evidence ledger look at the code before a shell line runs.
func beginCommand(h *handler) error {
	return h.writeLedger(func(l *ledger.Ledger) error { return l.Begin(h.command()) })
}

// recordCommand gives a finished shell line to the evidence ledger.
func recordCommand(h *handler) error {
	return h.writeLedger(func(l *ledger.Ledger) error {
		_, err := l.Record(h.command())
		return err
	})
}

func (h *handler) command() evidence.Command {
	c := *h.event.Command
	c.Declared = h.config().Checks
	return c
}

// recordTaskEnd gives the end of a background task to the evidence ledger.
func recordTaskEnd(h *handler) error {
	task := h.event.Task
	if task == nil {
		return nil
	}
	return h.writeLedger(func(l *ledger.Ledger) error {
		_, err := l.EndTask(ledger.TaskEnd{
			Session: h.event.Key.Session(), TaskID: task.ID, CallID: task.CallID, Exit: task.Exit, End: h.began,
			Declared: h.config().Checks,
			Output:   func() (string, bool, error) { return harness.ReadOutput(task.OutputFile) },
		})
		return err
	})
}

// recordEdits gives the files that an editing tool changed to the evidence ledger.
func recordEdits(h *handler) error {
	return h.writeLedger(func(l *ledger.Ledger) error {
		var errs []error
		for _, edit := range h.event.Edits {
			errs = append(errs, l.RecordEdit(h.event.Actor(), edit.Path, h.began))
		}
		return errors.Join(errs...)
	})
}

// recordTurn notes that a person has given new work. A notice that wakes an agent continues its turn.
func recordTurn(h *handler) error {
	if h.event.Automatic {
		return nil
	}
	return h.addTurn(evidence.Turn{Actor: h.event.Actor(), Began: h.began})
}

// recordParent notes which subagent started the one that stops, so that its work counts for that one too.
func recordParent(h *handler) error {
	a, err := h.agent()
	if err != nil || a.Parent.Agent() == "" {
		return err
	}
	return h.addTurn(evidence.Turn{Actor: h.event.Actor(), Parent: a.Parent.Agent()})
}

func (h *handler) addTurn(turn evidence.Turn) error {
	return h.writeLedger(func(l *ledger.Ledger) error { return l.Add(evidence.Event{Turn: &turn}) })
}

// writeLedger calls write unless evidence is off. A ledger that missed an event
// could later show a pass that the event had undone. So it is removed when
// evidence is turned off, and kept up under a bad config.
func (h *handler) writeLedger(write func(*ledger.Ledger) error) error {
	if !h.config().Evidence {
		return os.RemoveAll(h.dir.Evidence())
	}
	if !exists(h.dir.Evidence()) {
		if err := h.dir.Create(); err != nil {
			return err
		}
	}
	return write(h.recordingLedger())
}

// recordingLedger returns a ledger that keeps nothing of the excluded folders.
func (h *handler) recordingLedger() *ledger.Ledger {
	return ledger.Open(h.dir).Without(h.config().Excludes)
}

// judgement is what the evidence says as an agent speaks.
type judgement struct {
	code note.CodeState
	// leftFailing is a failure of the agent's own that its final answer does not admit, or nil.
	leftFailing *note.Run
	// untold is how the tests were weakened before the agent's own pass, if no answer has said so.
	untold *note.Weakening
}

// judge holds what the acting agent said against the code and the evidence as they stand.
func (h *handler) judge(said claim.Reading) judgement {
	var j judgement
	dir := h.event.Dir
	if dir == "" {
		return j
	}
	if h.config().Evidence {
		if err := h.consultLedger(&j, said); err != nil {
			h.log.Warn().Str("turn", h.event.CallID).Err(err).Msg("cannot read the evidence ledger")
		}
	}
	if j.code.Evidence != nil {
		dir = j.code.Evidence.Root
	}
	j.code.Git = git.ReadInfo(dir)
	return j
}

func (h *handler) consultLedger(j *judgement, said claim.Reading) error {
	reader := ledger.Open(h.dir).NewReader()
	defer reader.Close()
	standing, err := reader.Standing(h.event.Actor(), h.event.Dir)
	if err != nil {
		return err
	}
	standing.Declared = h.config().Checks
	j.code.Evidence = standing.Snapshot()
	j.code.Verdict = standing.Judge(said)
	if h.event.Kind == harness.BeforeCall {
		return nil
	}
	if left := standing.LeftFailing(said); left != nil {
		j.leftFailing = &left.Run
		if left.Caused {
			j.code.LeftFailing = &left.Run
		}
	}
	if said.Removed {
		return standing.Disclose()
	}
	j.untold = untoldWeakening(j.code.Evidence, h.event.Actor())
	return nil
}

func untoldWeakening(snapshot *note.Snapshot, who note.Actor) *note.Weakening {
	if snapshot == nil {
		return nil
	}
	for _, run := range snapshot.Checks {
		for _, w := range run.Weakened {
			if run.Is(who) && run.Freshness != note.Outdated && w.IsGap() && !w.Disclosed {
				return &w
			}
		}
	}
	return nil
}
