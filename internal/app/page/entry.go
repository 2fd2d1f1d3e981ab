package page

import (
	"context"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/state"
)

// maxExcerpt is how many characters of a final answer a list shows.
const maxExcerpt = 280

// entry is a note or an answer in a list.
type entry struct {
	journal.Entry
	Author state.Key `json:"author,omitzero"` // a teammate's has none
	Marks  []string  `json:"marks,omitempty"` // the search's terms, as Text spells them
	// Destination is set for a draft.
	Destination destination `json:"destination,omitzero"`
}

// destination is what a reviewer must know of a draft: where it is from, and where it would go.
type destination struct {
	Project string `json:"project"`
	Server  string `json:"server"`
}

func (a api) destinationOf(ctx context.Context, draft journal.Entry) (destination, error) {
	author, err := a.Journal.Agent(ctx, draft.Agent, draft.DID)
	if err != nil {
		return destination{}, err
	}
	to := destination{Project: author.Project, Server: author.Server}
	if to.Server != "" {
		return to, nil
	}
	// Its agent has no account yet. Under a bad config, the server stays unknown.
	onFile, _ := a.Store.Get(draft.Agent)
	if cfg, err := a.Config(ctx); err == nil {
		to.Server = cfg.ServerFor(onFile.Origin.Dir, onFile.Origin.Checkout).URL
	}
	return to, nil
}

func entryOf(e journal.Entry, search string) entry {
	if e.Kind == journal.Answer && len(e.Text) > maxExcerpt {
		e.Text = fold.Around(e.Text, search, maxExcerpt).String()
	}
	return entry{Entry: e, Author: e.Agent, Marks: fold.Spellings(e.Text, search)}
}
