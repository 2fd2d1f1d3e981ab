package state

import (
	"slices"
	"time"
)

const (
	// silence closes a session whose process cannot be seen from here.
	silence = 24 * time.Hour
	// heartbeat is how stale Owner.Seen may get, so that most events write nothing.
	heartbeat = 10 * time.Minute
)

// Life is what is wanted of an agent's account.
type Life struct {
	// Owners are the harness processes running the agent. While there is one,
	// its account should be open.
	Owners []Owner `json:"owners,omitempty"`
	// NeedsAccount asks for an account on the agent's server.
	NeedsAccount bool `json:"needs_account,omitempty"`
}

// Owner is a harness process that runs an agent.
type Owner struct {
	Process Process   `json:"process"`
	Seen    time.Time `json:"seen"`
}

// Event is something that happened to an agent.
type Event struct {
	Kind    Kind
	Process Process
	Time    time.Time
}

// Kind is a kind of Event.
type Kind int

// The kinds of Event.
const (
	Ran         Kind = iota // the process started the agent, or the agent made a call
	Heard                   // the process is still there; this opens nothing
	Asked                   // the agent, or a descendant, needs it to have an account
	Provisioned             // it has one
	Stopped                 // the agent is over, whoever ran it
	Ended                   // the process said that it has left the session
	Died                    // the process is gone
)

// Running reports whether the agent's account should be open.
func (l Life) Running() bool { return len(l.Owners) > 0 }

// Next is the lifecycle rule. It is pure, and no state is final.
func (l Life) Next(e Event) Life {
	was := l.Running()
	l.Owners = slices.Clone(l.Owners)
	at := slices.IndexFunc(l.Owners, func(o Owner) bool { return o.Process.Is(e.Process) })
	switch e.Kind {
	case Ran, Heard:
		if at >= 0 && e.Time.Sub(l.Owners[at].Seen) > heartbeat {
			l.Owners[at].Seen = e.Time
		} else if at < 0 && e.Kind == Ran {
			l.Owners = append(l.Owners, Owner{e.Process, e.Time})
		}
	case Asked, Provisioned:
		l.NeedsAccount = e.Kind == Asked
	case Stopped, Ended, Died:
		l.Owners = slices.DeleteFunc(l.Owners, func(o Owner) bool {
			// A harness that does not name itself could be any of the owners.
			anonymous := e.Process.PID == 0 || o.Process.PID == 0
			if e.Kind == Ended && anonymous {
				return true
			}
			return e.Kind == Stopped || o.Process.Is(e.Process)
		})
	}
	if !l.Running() {
		l.Owners = nil
		l.NeedsAccount = l.NeedsAccount && !was
	}
	return l
}

// Reap returns l without the owners that have died or, where that cannot be
// known, been silent for a day.
func (l Life) Reap(now time.Time) Life {
	for _, o := range l.Owners {
		alive, known := o.Process.Alive()
		if !known {
			alive = now.Sub(o.Seen) <= silence+heartbeat
		}
		if !alive {
			l = l.Next(Event{Kind: Died, Process: o.Process})
		}
	}
	return l
}
