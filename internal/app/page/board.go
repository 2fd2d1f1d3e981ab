package page

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// These keep a board the same size however long the history is.
const (
	pageSize    = 100
	maxWindow   = 1000 // entries, when the page asks for all since a time
	maxDrafts   = 50
	maxWorking  = 500
	maxProjects = 500
	maxSessions = 50
)

// board is what the page shows for one filter.
type board struct {
	Entries  []entry           `json:"entries,omitempty"` // newest first
	Older    bool              `json:"older"`
	Drafts   []entry           `json:"drafts,omitempty"` // oldest first
	Held     int               `json:"held"`             // whatever the filter
	Agents   []agent           `json:"agents,omitempty"` // oldest first
	Projects []string          `json:"projects,omitempty"`
	Sessions []journal.Session `json:"sessions,omitempty"`
}

type agent struct {
	journal.Agent
	ID        state.Key `json:"id"`
	BeganIn   string    `json:"began_in"`
	StartedBy state.Key `json:"started_by,omitzero"`
	Working   bool      `json:"working"`
}

func agentOf(a journal.Agent) agent { return agent{a, a.Key, a.Key.Session(), a.ParentKey, a.Running} }

// board may be polled, so it does little when nothing has changed.
func (a api) board(header http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	f, err := a.filterOf(ctx, req.URL.Query())
	if err != nil {
		return nil, err
	}
	reach, err := timeOf(req.URL.Query(), "since")
	if err != nil {
		return nil, err
	}
	revision, err := a.revision(ctx)
	if err != nil {
		return nil, err
	}
	if err := tagged(header, req, revision); err != nil {
		return nil, err
	}
	var b board
	if err := b.addEntries(ctx, a.Journal, f, reach); err != nil {
		return nil, err
	}
	if b.Drafts, b.Held, err = a.drafts(ctx, f); err != nil {
		return nil, err
	}
	if err := b.addAgents(ctx, a.Journal, f); err != nil {
		return nil, err
	}
	if err := b.addChoices(ctx, a.Journal, f); err != nil {
		return nil, err
	}
	if !a.showsTitles(ctx) {
		for i := range b.Sessions {
			b.Sessions[i].Title = ""
		}
	}
	return b, nil
}

// revision imports what hooks have written. Call it before reading anything else,
// so that a change during the rest is seen by the next poll.
func (a api) revision(ctx context.Context) (string, error) {
	if err := a.Import(ctx); err != nil {
		return "", err
	}
	return a.Journal.Revision(ctx)
}

// showsTitles is false for a person who has asked that no conversation be kept.
func (a api) showsTitles(ctx context.Context) bool {
	cfg, err := a.Config(ctx)
	return err != nil || cfg.Answers
}

// addEntries adds a page, and goes on if that does not go back as far as reach.
func (b *board) addEntries(ctx context.Context, j *journal.Journal, f journal.Filter, reach time.Time) error {
	for e, err := range j.Newest(ctx, f) {
		if err != nil {
			return err
		}
		n := len(b.Entries)
		full := n >= maxWindow || n >= pageSize && (reach.IsZero() || e.CreatedAt.Before(reach))
		// The next page starts before the last one's time, so no page ends in a tie.
		if full && e.CreatedAt.Before(b.Entries[n-1].CreatedAt) {
			b.Older = true
			break
		}
		b.Entries = append(b.Entries, entryOf(e, f.Text))
	}
	return nil
}

// drafts returns the oldest drafts that f selects at any time, and how many are held in all.
func (a api) drafts(ctx context.Context, f journal.Filter) (oldest []entry, held int, err error) {
	if held, err = a.Journal.Count(ctx, journal.Held); err != nil || held == 0 {
		return nil, 0, err
	}
	f.Status = journal.Held
	f.Since = time.Time{}
	f.Until = time.Time{}
	for e, err := range a.Journal.Entries(ctx, f, journal.OldestFirst) {
		if err != nil || len(oldest) == maxDrafts {
			return oldest, held, err
		}
		draft := entryOf(e, f.Text)
		if draft.Destination, err = a.destinationOf(ctx, e); err != nil {
			return nil, 0, err
		}
		oldest = append(oldest, draft)
	}
	return oldest, held, nil
}

func (b *board) addAgents(ctx context.Context, j *journal.Journal, f journal.Filter) (err error) {
	var keys []state.Key
	if f.Text == "" {
		if keys, err = j.Working(ctx, f, maxWorking); err != nil {
			return err
		}
	}
	for _, e := range slices.Concat(b.Entries, b.Drafts) {
		if !e.Team {
			keys = append(keys, e.Author)
		}
	}
	agents, err := j.WithAncestors(ctx, keys)
	for _, a := range agents {
		b.Agents = append(b.Agents, agentOf(a))
	}
	return err
}

func (b *board) addChoices(ctx context.Context, j *journal.Journal, f journal.Filter) (err error) {
	if b.Projects, err = j.Projects(ctx, maxProjects); err == nil {
		b.Sessions, err = j.Sessions(ctx, f.Project, maxSessions)
	}
	return err
}
