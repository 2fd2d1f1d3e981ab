// Package state keeps one small file for each agent: what the hook wants of
// its account, and the DID that the reconciler got for it. Start with Open.
//
// Files are replaced whole, so readers take no lock. They are not synced to
// disk: a damaged one is rebuilt from the next event and the journal.
package state

import (
	"time"

	"github.com/byline-dev/byline/internal/base/process"
)

// Agent is a session's main agent, or a subagent.
type Agent struct {
	Key Key `json:"key"`
	// Session is the main agent of the session in which the agent was last
	// seen. It is not Key.Main for a subagent that outlived /clear.
	Session Key     `json:"session"`
	Process Process `json:"process"` // the harness process that last ran it
	// Harness names the program that runs it. It is empty in a file from before
	// byline knew more than one.
	Harness string `json:"harness,omitempty"`
	// Carried is set once a subagent has run outside the session that began it,
	// and so must end when its process ends any session.
	Carried bool `json:"carried,omitempty"`

	Type       string    `json:"type,omitempty"`
	Parent     Key       `json:"parent,omitzero"`
	Task       string    `json:"task,omitempty"`
	Transcript string    `json:"transcript,omitempty"` // the agent's own
	Origin     Origin    `json:"origin"`
	Started    time.Time `json:"started"`

	Life    Life    `json:"life"`
	Account Account `json:"account,omitzero"`

	// Revision grows with each write, even across a damaged file. It is zero
	// for an agent that is not on file.
	Revision int64 `json:"revision"`
}

// Process is one harness process for all time. The zero value is a harness that
// did not say who it is.
type Process = process.ID

// Origin is where a session began, which chooses its server.
type Origin struct {
	Dir      string `json:"dir"`
	Checkout string `json:"checkout,omitempty"` // in a linked worktree, the same place in the main checkout
	Project  string `json:"project"`            // the repository, or else Dir
}

// Account is the reconciler's word on an agent's latest account.
type Account struct {
	DID    string `json:"did"`
	Server string `json:"server"`
	Parent string `json:"parent,omitempty"` // a DID; fixed once it is known
	Gone   bool   `json:"gone,omitempty"`   // deleted, or about to be
}

// DID returns the DID under which the agent can post to server, if it has one.
func (a *Agent) DID(server string) string {
	if a.Account.Server != server || a.Account.Gone {
		return ""
	}
	return a.Account.DID
}

// LacksAccount reports whether the agent's descendants need it to get an account
// on server. One that has stopped keeps the DID that it had, even if that is deleted.
func (a *Agent) LacksAccount(server string) bool {
	return a.DID(server) == "" && (a.Life.Running() || a.Account.Server != server)
}
