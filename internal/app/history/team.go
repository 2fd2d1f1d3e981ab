package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// maxGenerations bounds a line of descent that teammates' records describe.
const maxGenerations = 32

// FindAnyone is Find, but if an id names nothing of this home's it may be a
// teammate's. So no teammate's id can hide one of the person's own.
func FindAnyone(ctx context.Context, j *journal.Journal, id string) (Found, error) {
	found, err := Find(ctx, j, id)
	if !errors.Is(err, ErrUnknown) {
		return found, err
	}
	return findTeammate(ctx, j, id, err)
}

// findTeammate returns unknown if nothing matches.
func findTeammate(ctx context.Context, j *journal.Journal, id string, unknown error) (Found, error) {
	prefix := strings.TrimSpace(id)
	if !strings.Contains(prefix, "did:web:") {
		prefix = strings.ToLower(prefix)
	}
	if len(prefix) < minHarnessPrefix {
		return Found{}, unknown
	}
	entries, err := j.TeamEntriesByPrefix(ctx, prefix, maxCandidates)
	if err != nil {
		return Found{}, err
	}
	agents, err := j.TeamAgentsByPrefix(ctx, prefix, maxCandidates)
	if err != nil {
		return Found{}, err
	}
	var names []string
	var found Found
	for _, e := range entries {
		found.Entry = &e
		names = append(names, e.ID)
	}
	for _, a := range agents {
		found.Agent = &a
		names = append(names, string(a.DID))
	}
	switch len(names) {
	case 0:
		return Found{}, unknown
	case 1:
		return found, nil
	}
	return Found{}, fmt.Errorf("%w %.80q: it starts %s; give more of it", ErrAmbiguous, id, strings.Join(names, ", "))
}

// teamClaimOf is ClaimOf for a teammate's entry, of which only what was signed is known.
func teamClaimOf(ctx context.Context, j *journal.Journal, e journal.Entry) (*Claim, error) {
	author, err := j.TeamAgent(ctx, e.DID)
	if err != nil {
		return nil, err
	}
	parents, err := TeamParents(ctx, j, author)
	claim := &Claim{
		Entry:     e,
		Profile:   Profile{Author: author, Parents: parents},
		Signature: Signature{Verified, "against its signed commit, when it was read from " + author.Server},
	}
	if e.Kind == journal.VerdictOnly {
		claim.Reason = "says that checks pass, and this is the verdict that its own byline signed"
	} else if verdict := e.Verdict(note.CodeState{}); e.Claim != "" && verdict.Claim == e.Claim {
		claim.Reason = reasonOf(e, note.CodeState{})
	} else if e.Claim != "" {
		claim.Reason = "says that " + verdict.Said + ", and this is the verdict that its own byline signed"
	}
	return claim, err
}

// TeamParents returns the agents that a teammate's agent descends from by its own word, the nearest first.
func TeamParents(ctx context.Context, j *journal.Journal, a journal.Agent) ([]journal.Agent, error) {
	var parents []journal.Agent
	seen := []note.DID{"", a.DID}
	for !slices.Contains(seen, a.Parent) && len(parents) < maxGenerations {
		parent, err := j.TeamAgent(ctx, a.Parent)
		if errors.Is(err, journal.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		a = parent
		parents = append(parents, parent)
		seen = append(seen, parent.DID)
	}
	return parents, nil
}
