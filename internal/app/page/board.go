package page

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/internal/note/stamp"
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
	maxExcerpt  = 280 // characters of a final answer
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

type entry struct {
	journal.Entry
	Author state.Key `json:"author"`
}

type agent struct {
	journal.Agent
	ID        state.Key `json:"id"`
	BeganIn   string    `json:"began_in"`
	StartedBy state.Key `json:"started_by,omitzero"`
	Working   bool      `json:"working"`
}

// board is polled, so it does little when nothing has changed.
func (a api) board(header http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	f, err := filterOf(req.URL.Query())
	if err != nil {
		return nil, err
	}
	if err := a.Import(ctx); err != nil {
		return nil, err
	}
	// Read first, so that a change during the rest is seen by the next poll.
	revision, err := a.Journal.Revision(ctx)
	if err != nil {
		return nil, err
	}
	tag := `"` + stamp.NewID(revision) + `"`
	if header.Set("ETag", tag); req.Header.Get("If-None-Match") == tag {
		return nil, errUnchanged
	}
	var b board
	for _, fill := range []func(context.Context, *journal.Journal, journal.Filter) error{b.addEntries, b.addDrafts, b.addAgents, b.addChoices} {
		if err := fill(ctx, a.Journal, f); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func filterOf(query url.Values) (journal.Filter, error) {
	f := journal.Filter{Project: query.Get("project"), Session: query.Get("session"), Text: strings.TrimSpace(query.Get("text"))}
	if len(f.Text) > journal.MaxText {
		return f, fmt.Errorf("%w: the search has %d bytes: shorten it to %d", errBadQuery, len(f.Text), journal.MaxText)
	}
	for name, to := range map[string]*time.Time{"since": &f.Since, "until": &f.Until} {
		if text := query.Get(name); text != "" && to.UnmarshalText([]byte(text)) != nil {
			return f, fmt.Errorf("%w: %s must be a time such as 2026-12-24T18:30:00Z", errBadQuery, name)
		}
	}
	return f, nil
}

// addEntries adds a page, and goes on if that does not reach back to f.Since.
func (b *board) addEntries(ctx context.Context, j *journal.Journal, f journal.Filter) error {
	reach := f.Since
	f.Since = time.Time{}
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
		if e.Kind == journal.Answer {
			e.Text = excerpt(e.Text, f.Text)
		}
		b.Entries = append(b.Entries, entry{e, e.Agent})
	}
	return nil
}

func (b *board) addDrafts(ctx context.Context, j *journal.Journal, f journal.Filter) (err error) {
	if b.Held, err = j.Count(ctx, journal.Held); err != nil || b.Held == 0 {
		return err
	}
	f.Status, f.Since, f.Until = journal.Held, time.Time{}, time.Time{}
	for e, err := range j.Entries(ctx, f, journal.OldestFirst) {
		if err != nil || len(b.Drafts) == maxDrafts {
			return err
		}
		b.Drafts = append(b.Drafts, entry{e, e.Agent})
	}
	return nil
}

func (b *board) addAgents(ctx context.Context, j *journal.Journal, f journal.Filter) (err error) {
	var keys []state.Key
	if f.Text == "" {
		if keys, err = j.Working(ctx, f, maxWorking); err != nil {
			return err
		}
	}
	for _, e := range slices.Concat(b.Entries, b.Drafts) {
		keys = append(keys, e.Author)
	}
	agents, err := j.WithAncestors(ctx, keys)
	for _, a := range agents {
		b.Agents = append(b.Agents, agent{a, a.Key, a.Key.Session(), a.ParentKey, a.Running})
	}
	return err
}

func (b *board) addChoices(ctx context.Context, j *journal.Journal, f journal.Filter) (err error) {
	if b.Projects, err = j.Projects(ctx, maxProjects); err == nil {
		b.Sessions, err = j.Sessions(ctx, f.Project, maxSessions)
	}
	return err
}

// excerpt cuts text to the part where the search's first word is.
func excerpt(text, search string) string {
	runes, from := []rune(text), 0
	word, _, _ := strings.Cut(search, " ")
	if at, _, found := fold.Index(text, word); found {
		from = max(0, min(utf8.RuneCountInString(text[:at])-maxExcerpt/4, len(runes)-maxExcerpt))
	}
	to := min(len(runes), from+maxExcerpt)
	if text = string(runes[from:to]); from > 0 {
		text = "…" + text
	}
	if to < len(runes) {
		text += "…"
	}
	return text
}
