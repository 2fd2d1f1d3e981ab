// Package history answers questions about what agents said, and exports and
// prunes that record.
package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// minHarnessPrefix is how much of a session's or a subagent's id must be given, unless it is whole.
const minHarnessPrefix = 4

// Find resolves an entry's id or URI, a DID, a handle or else a harness's id for
// a session or a subagent, or a unique prefix of one.
func Find(ctx context.Context, j *journal.Journal, id string) (Found, error) {
	found, err := find(ctx, j, id, true, true)
	if err != nil && !errors.Is(err, ErrUnknown) && !errors.Is(err, ErrAmbiguous) {
		return found, err
	}
	agents, lookupErr := byHarnessID(ctx, j, strings.TrimSpace(id), errors.Is(err, ErrUnknown))
	switch {
	case lookupErr != nil:
		return Found{}, lookupErr
	case len(agents) == 0:
		return found, err
	case len(agents) == 1:
		return Found{Agent: &agents[0]}, nil
	}
	var keys []string
	for _, a := range agents {
		keys = append(keys, a.Key.String())
	}
	return Found{}, fmt.Errorf("%w %.80q: give one of %s", ErrAmbiguous, id, strings.Join(keys, ", "))
}

// byHarnessID returns the agents whose whole id this is or, failing that and with orPrefix, whose id it starts.
func byHarnessID(ctx context.Context, j *journal.Journal, id string, orPrefix bool) ([]journal.Agent, error) {
	if id == "" {
		return nil, nil
	}
	agents, err := j.AgentsByHarnessID(ctx, id, maxCandidates)
	if len(agents) == 0 && err == nil {
		agents, err = j.AgentsByHarnessID(ctx, strings.ToLower(id), maxCandidates)
	}
	whole := slices.DeleteFunc(slices.Clone(agents), func(a journal.Agent) bool { return a.AgentID != id && a.Key.String() != id })
	if len(whole) > 0 || !orPrefix || len(id) < minHarnessPrefix {
		return whole, err
	}
	return agents, err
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
			matches = append(matches, Found{Entry: &e})
			names = append(names, e.ID)
		}
	}
	if wantAgent && prefix != "" {
		agents, err := j.AgentsByPrefix(ctx, prefix, maxCandidates)
		if err != nil {
			return Found{}, err
		}
		for _, a := range agents {
			matches = append(matches, Found{Agent: &a})
			names = append(names, string(a.DID))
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
