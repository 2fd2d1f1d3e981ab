package hook

import (
	"errors"
	"os"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
)

// beginCommand lets the evidence ledger look at the code before a shell line runs.
func beginCommand(h *handler) error {
	ledger, err := h.ledgerToWrite()
	if ledger == nil {
		return err
	}
	return ledger.Begin(h.command())
}

// recordCommand gives a finished shell line to the evidence ledger.
func recordCommand(h *handler) error {
	ledger, err := h.ledgerToWrite()
	if ledger == nil {
		return err
	}
	h.finished, err = ledger.Record(h.command())
	return err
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
	ledger, err := h.ledgerToWrite()
	if ledger == nil {
		return err
	}
	h.finished, err = ledger.EndTask(evidence.TaskEnd{
		Session: h.event.Key.Session(), TaskID: task.ID, CallID: task.CallID, Exit: task.Exit, End: h.began,
		Declared: h.config().Checks,
		Output:   func() (string, bool, error) { return harness.ReadOutput(task.OutputFile) },
	})
	return err
}

// recordEdits gives the files that an editing tool changed to the evidence ledger.
func recordEdits(h *handler) error {
	ledger, err := h.ledgerToWrite()
	if ledger == nil {
		return err
	}
	for _, edit := range h.event.Edits {
		err = errors.Join(err, ledger.RecordEdit(evidence.FileEdit{Actor: h.event.Actor(), Path: edit.Path, End: h.began}))
	}
	return err
}

// ledgerToWrite returns the ledger, or nil if evidence is off. A ledger that
// missed an event could later show a pass that the event had undone. So it is
// removed when evidence is turned off, and kept up under a bad config.
func (h *handler) ledgerToWrite() (*evidence.Ledger, error) {
	if !h.config().Evidence {
		return nil, os.RemoveAll(h.dir.Evidence())
	}
	if !exists(h.dir.Evidence()) {
		if err := h.dir.Create(); err != nil {
			return nil, err
		}
	}
	return evidence.Open(h.dir.Evidence()), nil
}

// codeState returns the code and the evidence as they stand for the acting agent.
func (h *handler) codeState() note.CodeState {
	if h.code != nil {
		return *h.code
	}
	h.code = new(note.CodeState)
	dir := h.event.Dir
	if dir == "" {
		return *h.code
	}
	if h.config().Evidence {
		snapshot, err := evidence.Open(h.dir.Evidence()).Snapshot(h.event.Actor(), dir)
		h.code.Evidence = snapshot
		if err != nil {
			h.log.Warn().Str("turn", h.event.CallID).Err(err).Msg("cannot read the evidence ledger")
		} else if snapshot != nil {
			dir = snapshot.Root
		}
	}
	h.code.Git = git.ReadInfo(dir)
	return *h.code
}
