package page

import (
	"context"
	"net/http"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/journal"
)

// maxTimeline is how many entries an agent's sheet lists.
const maxTimeline = 200

// entrySheet is what `byline show` knows of an entry, and what the page adds.
type entrySheet struct {
	*history.Claim
	Body        []RichNode  `json:"body,omitempty"`
	Destination destination `json:"destination,omitzero"` // of a draft
	// Retraction is what the person must be told first. It is absent if there is nothing to retract.
	Retraction *retraction `json:"retraction,omitempty"`
}

type retraction struct {
	app.Retraction
	BeyondRecall string `json:"beyond_recall"`
}

type agentSheet struct {
	history.Profile
	Session *status.Session `json:"session,omitempty"` // of a main agent
	Entries []entry         `json:"entries"`           // newest first
	Older   bool            `json:"older"`
}

func (a api) sheet(_ http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	found, err := history.FindAnyone(ctx, a.Journal, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if found.Entry != nil {
		return a.entrySheet(ctx, *found.Entry)
	}
	return a.agentSheet(ctx, *found.Agent)
}

func (a api) entrySheet(ctx context.Context, e journal.Entry) (s entrySheet, err error) {
	if s.Claim, err = history.ClaimOf(ctx, a.Home, e); err != nil {
		return s, err
	}
	// A note is plain text. So the reviewer of a draft reads all that would be published, which Markdown could hide.
	if e.Kind == journal.Answer {
		s.Body = ParseMarkdown(e.Text)
	}
	if e.Status == journal.Held {
		if s.Destination, err = a.destinationOf(ctx, e); err != nil {
			return s, err
		}
	}
	if e.Status == journal.Retracted || e.Team {
		return s, nil
	}
	plan, err := a.PlanRetraction(ctx, e)
	s.Retraction = &retraction{plan, app.BeyondRecall}
	return s, err
}

func (a api) agentSheet(ctx context.Context, who journal.Agent) (s agentSheet, err error) {
	if s.Profile, err = history.ProfileOf(ctx, a.Journal, who); err != nil {
		return s, err
	}
	if s.Session, err = status.Of(ctx, a.Home, who); err != nil {
		return s, err
	}
	f := journal.Filter{Key: who.Key}
	if who.Team {
		f = journal.Filter{Team: true, Agent: string(who.DID)}
	}
	entries, err := a.Journal.Latest(ctx, f, maxTimeline+1)
	s.Entries, s.Older = []entry{}, len(entries) > maxTimeline
	for _, e := range entries[:min(len(entries), maxTimeline)] {
		s.Entries = append(s.Entries, entryOf(e, ""))
	}
	return s, err
}
