package hook

import (
	"fmt"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/activity"
	"github.com/byline-dev/byline/state"
)

const (
	// maxPromptStart is far more than a title shows, so that the journal can
	// recognise a secret that begins in the title and ends after it.
	maxPromptStart = 4096
	maxErrorName   = 40
)

// signalStart reports a session as open, and not yet asked anything.
func signalStart(h *handler) error {
	if h.event.IsSubagent() || h.event.Compacted {
		return nil
	}
	return h.signal(activity.Report{Activity: activity.Idle, Branch: h.branch()})
}

// signalPrompt reports a turn's beginning, with the session's title if it is the first.
func signalPrompt(h *handler) error {
	if err := h.ensureRunning(); err != nil {
		return err
	}
	report := activity.Report{Activity: activity.Working}
	report.ByPerson = !h.event.Automatic && !h.event.IsSubagent()
	words := activity.PersonsWords(h.event.Prompt)
	if prompted := h.memo(home.MemoPrompted); report.ByPerson && words != "" && !prompted.Exists() {
		h.addError(prompted.Touch())
		if h.config().Answers {
			report.Title = plain.HeadTail(words, maxPromptStart)
		}
	}
	return h.signal(report)
}

// signalWait reports that an agent needs the person.
func signalWait(h *handler) error {
	if h.event.Unattended {
		return nil // the harness refuses at once, and the agent goes on
	}
	if err := h.ensureRunning(); err != nil {
		return err
	}
	h.addError(h.memo(home.MemoWaiting).Touch())
	report := activity.Report{Activity: activity.Waiting, Detail: string(h.event.WaitsFor)}
	if keepsConversation := h.config().Answers; keepsConversation {
		report.Asks = plain.HeadTail(h.event.Asks, maxPromptStart)
	}
	return h.signal(report)
}

// signalProgress reports that a wait is over. An agent that was not waiting
// writes nothing, since this runs after every tool.
func signalProgress(h *handler) error {
	if !h.memo(home.MemoWaiting).Drop() {
		return nil
	}
	return h.signal(activity.Report{Activity: activity.Working})
}

// signalStop reports the end of an agent's turn.
func signalStop(h *handler) error {
	wasWaiting := h.memo(home.MemoWaiting).Drop()
	switch {
	case h.wasSentBack():
		return h.signal(activity.Report{Activity: activity.Working})
	case !h.event.IsSubagent():
		return h.signal(activity.Report{Activity: activity.Idle, Branch: h.branch(), Reminder: h.event.Kind == harness.Idle})
	case wasWaiting:
		return h.signal(activity.Report{Activity: activity.Idle})
	}
	return nil
}

// signalError reports a turn that the model's API cut short.
func signalError(h *handler) error {
	return h.signal(activity.Report{Activity: activity.Errored, Detail: plain.Start(h.event.Failure, maxErrorName)})
}

// signalEnd reports that a session was closed, which tells it from one that died.
func signalEnd(h *handler) error {
	return h.signal(activity.Report{Activity: activity.Ended})
}

// signal spools what the acting agent is doing, if it is on file.
func (h *handler) signal(report activity.Report) error {
	a, err := h.agent()
	if err != nil || a.Revision == 0 {
		return err
	}
	// A session that byline never saw running would otherwise look as if it had died.
	if report.Activity != activity.Ended && !a.onFile.Life.Running() && !a.Life.Running() {
		return nil
	}
	return home.SpoolData(h.dir, report, home.SpoolItem{
		Kind:  home.SpoolSignal,
		ID:    fmt.Sprintf("%d-%s", h.began.UnixNano(), a.Key), // so that they are imported in order
		Agent: a.Key,
	})
}

// ensureRunning records an agent whose start the hook has missed, as it does
// when byline is installed during a session.
func (h *handler) ensureRunning() error {
	a, err := h.agent()
	if err != nil || a.Life.Running() || h.event.Unidentified != nil {
		return err
	}
	if err := h.createHome(); err != nil {
		return err
	}
	h.addError(h.keepSessionAlive(a))
	return h.saveEvent(a, state.Ran)
}

// branch returns the branch that the acting agent is on, or "".
func (h *handler) branch() string {
	if h.judged != nil {
		return h.judged.code.Git.Branch
	}
	if h.event.Dir == "" {
		return ""
	}
	return git.ReadInfo(h.event.Dir).Branch
}

// memo returns one of the acting agent's memos.
func (h *handler) memo(kind home.MemoKind) home.Memo { return home.MemoOf(h.dir, h.event.Key, kind) }
