package reconcile

import "github.com/byline-dev/byline/internal/journal"

// step is one thing to do for an agent on a server. Its text completes
// "cannot …" and "still to …".
type step string

const (
	idle      step = ""
	ask       step = "look for an account from another URL"
	provision step = "create an account"
	tell      step = "record an account for the hook"
	activate  step = "reopen an account"
	describe  step = "write a profile"
	publish   step = "publish notes"
	closeUp   step = "archive and close an account"
	remove    step = "delete an account"
)

// facts is all that decides the next step.
type facts struct {
	status journal.AccountStatus // empty if there is no account
	doing  journal.Request

	stray       bool // an account on file under another URL might be on this server
	needed      bool // the agent should have an account here
	wantOpen    bool
	untold      bool // the state file is behind the journal
	undescribed bool
	queued      bool
	expired     bool // policy says to delete it, and nothing postpones that
}

// next is the reconciler's rule. It is pure, and repeating it ends in idle.
func next(f facts) step {
	switch {
	case f.doing == journal.Deleting:
		return remove
	case f.stray:
		return ask
	case f.status == journal.Pending, f.status == "" && f.needed:
		return provision
	case f.untold:
		return tell
	case f.status == "":
		return idle
	}
	open := f.status == journal.Opened && f.doing == ""
	closed := f.status == journal.Closed && f.doing == ""
	switch {
	case !open && (f.wantOpen || f.queued):
		return activate
	case open && f.undescribed:
		return describe
	case f.queued:
		return publish
	case f.wantOpen:
		return idle
	case !closed:
		return closeUp
	case f.expired:
		return remove
	}
	return idle
}
