// Package history answers questions about what agents said, and exports and
// prunes that record.
package history

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/journal"
)

// maxCandidates is how many matches of an ambiguous id are named.
const maxCandidates = 5

// The ways in which an id can fail to name one thing.
var (
	ErrUnknown   = errors.New("unknown id")
	ErrAmbiguous = errors.New("ambiguous id")
)

// Found is what an id names: exactly one of these is set.
type Found struct {
	Entry *journal.Entry
	Agent *journal.Agent
}

// Find resolves an entry's id or URI, a DID or a handle, or a unique prefix of one.
func Find(ctx context.Context, j *journal.Journal, id string) (Found, error) {
	return find(ctx, j, id, true, true)
}

// FindEntry is Find for a note or an answer.
func FindEntry(ctx context.Context, j *journal.Journal, id string) (*journal.Entry, error) {
	found, err := find(ctx, j, id, true, false)
	return found.Entry, err
}

// FindAgent is Find for an account.
func FindAgent(ctx context.Context, j *journal.Journal, id string) (*journal.Agent, error) {
	found, err := find(ctx, j, id, false, true)
	return found.Agent, err
}

func find(ctx context.Context, j *journal.Journal, id string, wantEntry, wantAgent bool) (Found, error) {
	prefix := strings.TrimSpace(id)
	if !strings.HasPrefix(prefix, "did:web:") {
		prefix = strings.ToLower(prefix)
	}
	if wantEntry && strings.HasPrefix(prefix, "at://") {
		if e, err := j.EntryAt(ctx, prefix); !errors.Is(err, journal.ErrNotFound) {
			return Found{Entry: &e}, err
		}
	}
	var matches []Found
	var names []string
	if wantEntry && prefix != "" {
		entries, err := j.EntriesByPrefix(ctx, prefix, maxCandidates)
		if err != nil {
			return Found{}, err
		}
		for _, e := range entries {
			matches, names = append(matches, Found{Entry: &e}), append(names, e.ID)
		}
	}
	if wantAgent && prefix != "" {
		agents, err := j.AgentsByPrefix(ctx, prefix, maxCandidates)
		if err != nil {
			return Found{}, err
		}
		for _, a := range agents {
			matches, names = append(matches, Found{Agent: &a}), append(names, string(a.DID))
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Found{}, fmt.Errorf("%w %.80q: it starts %s; give more of it", ErrAmbiguous, id, strings.Join(names, ", "))
	case !wantEntry:
		return Found{}, fmt.Errorf("%w %.80q: no agent matches; `byline agents --all` lists them", ErrUnknown, id)
	}
	return Found{}, fmt.Errorf("%w %.80q: nothing matches; `byline log` and `byline search` list ids", ErrUnknown, id)
}
