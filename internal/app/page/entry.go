package page

import (
	"context"
	"unicode/utf8"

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
	if e.Kind == journal.Answer {
		e.Text = excerpt(e.Text, search, maxExcerpt)
	}
	return entry{Entry: e, Author: e.Agent, Marks: fold.Spellings(e.Text, search)}
}

// excerpt cuts text to a number of characters, around what a search found in it.
func excerpt(text, search string, length int) string {
	if len(text) <= length {
		return text
	}
	runes, from := []rune(text), 0
	if found, ok := fold.Best(text, search); ok {
		from = max(0, min(utf8.RuneCountInString(text[:found.From])-length/4, len(runes)-length))
	}
	to := min(len(runes), from+length)
	text = string(runes[from:to])
	if from > 0 {
		text = "…" + text
	}
	if to < len(runes) {
		text += "…"
	}
	return text
}
