package accounts

import "github.com/byline-dev/byline/internal/journal"

// step is one thing to do for an agent on a server. Its text completes
// "cannot …" and "still to …".
type step string

const (
	idle        step = ""
	locate      step = "look for an account from another URL"
	create      step = "create an account"
	updateState step = "record an account for the hook"
	assign      step = "give notes their account"
	vouch       step = "vouch for an agent as its operator"
	reopen      step = "reopen an account"
	describe    step = "write a profile"
	publish     step = "publish notes"
	withdraw    step = "delete retracted notes"
	closeUp     step = "archive and close an account"
	remove      step = "delete an account"
)

// facts is all that decides the next step.
type facts struct {
	status journal.AccountStatus // empty if there is no account
	doing  journal.Request

	mayHaveMoved   bool // an account on file under another URL might be on this server
	needed         bool // the agent should have an account here
	wantOpen       bool
	stateBehind    bool // the state file does not yet say what the journal does
	profileBehind  bool // the account's own records do not
	unassigned     bool // a note has no DID yet
	unvouched      bool // the config's operator is not the one who has vouched for it
	operatorBehind bool // its own record does not yet name the one who has
	takenDown      bool // the server has said so, and has done nothing for it since
	queued         bool // a note or a verdict waits to be published
	withdrawing    bool // a retracted record waits to be deleted
	expired        bool // the policy says to delete it, and nothing postpones that
}

// next is the rule. It is pure, and repeating it ends in idle.
func next(f facts) step {
	switch {
	case f.doing == journal.Deleting:
		return remove
	case f.mayHaveMoved:
		return locate
	case f.status == journal.Pending, f.status == "" && f.needed:
		return create
	case f.stateBehind:
		return updateState
	case f.status == "":
		return idle
	case f.unassigned:
		return assign
	}
	if f.takenDown {
		return nextWhileTakenDown(f)
	}
	open := f.status == journal.Opened && f.doing == ""
	closed := f.status == journal.Closed && f.doing == ""
	hasWrites := f.queued || f.withdrawing || f.operatorBehind
	switch {
	case f.unvouched:
		return vouch
	case !open && (f.wantOpen || hasWrites):
		return reopen
	case open && f.profileBehind:
		return describe
	case f.queued:
		return publish
	case f.withdrawing: // after publishing, so that a deletion that keeps failing holds up no note
		return withdraw
	case f.wantOpen:
		return idle
	case !closed:
		return closeUp
	case f.expired:
		return remove
	}
	return idle
}

// nextWhileTakenDown asks the server only once for each new note, and once to
// close, which shows whether the takedown has been lifted. With no archive, nothing is deleted.
func nextWhileTakenDown(f facts) step {
	switch {
	case f.queued || f.withdrawing:
		return reopen
	case !f.wantOpen && f.status != journal.Closed:
		return closeUp
	}
	return idle
}

// isLocal reports whether a step asks nothing of a server.
func (s step) isLocal() bool { return s == updateState || s == assign }
