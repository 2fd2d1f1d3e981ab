package importer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// hookDelay is how long the hook may take to keep an answer that is already in the transcript.
const hookDelay = 30 * time.Second

// sift returns what a session adds to the journal.
func (im *job) sift(ctx context.Context, s *session) (*journal.PastSession, error) {
	past := new(journal.PastSession)
	if s.excluded {
		return past, nil
	}
	past.Agents = s.sortedAgents()
	past.Requests = s.requests
	past.Costs = s.costs
	hooked := map[string]bool{}
	for i := range past.Agents {
		if err := im.meetHook(ctx, s, &past.Agents[i], hooked); err != nil {
			return nil, err
		}
	}
	for _, answer := range s.answers {
		id := answer.Entry.ID
		had, err := im.hasHad(ctx, id)
		if err != nil {
			return nil, err
		}
		im.taken[id] = true
		switch {
		case had:
		case hooked[id]:
			past.Hooked = append(past.Hooked, id)
		default:
			past.Answers = append(past.Answers, *answer)
		}
	}
	if !s.partial {
		past.Read = s.reading
	}
	return past, nil
}

func (im *job) hasHad(ctx context.Context, answerID string) (bool, error) {
	if im.taken[answerID] || im.journal == nil {
		return im.taken[answerID], nil
	}
	return im.journal.HasAnswer(ctx, answerID)
}

// meetHook deals with an agent that the hook has seen too. It adds the ids of the answers that the hook kept to hooked.
func (im *job) meetHook(ctx context.Context, s *session, a *journal.PastAgent, hooked map[string]bool) error {
	if im.journal == nil {
		return nil
	}
	live, err := im.journal.Hooked(ctx, a.Key)
	if errors.Is(err, journal.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if live.Key != a.Key {
		s.rename(a.Key, live.Key)
		a.Key = live.Key
	}
	var said []journal.Entry
	for _, answer := range s.answers {
		if answer.Entry.Agent == a.Key {
			said = append(said, answer.Entry)
		}
	}
	// An answer from before what is imported would be paired with a later one, which would then be lost.
	kept := slices.DeleteFunc(live.Answers, func(e journal.Entry) bool {
		return e.CreatedAt.Before(im.Since) || e.CreatedAt.Before(im.prunedBefore)
	})
	for _, id := range pair(kept, said) {
		hooked[id] = true
	}
	s.answers = slices.DeleteFunc(s.answers, func(answer *journal.PastAnswer) bool {
		e := answer.Entry
		justGiven := e.Agent == a.Key && time.Since(e.CreatedAt).Abs() < hookDelay
		hookMayBeBusy := live.Running && justGiven && !hooked[e.ID]
		s.partial = s.partial || hookMayBeBusy
		return hookMayBeBusy
	})
	return nil
}

// rename gives what an agent said and used to another key.
func (s *session) rename(from, to state.Key) {
	for _, answer := range s.answers {
		if answer.Entry.Agent == from {
			answer.Entry.Agent = to
		}
	}
	for i := range s.requests {
		if s.requests[i].Agent == from {
			s.requests[i].Agent = to
		}
	}
}

// pair returns the ids of the answers in a transcript that are the ones that the hook kept.
// The two share no id. So each kept answer takes the nearest in time that has the same words
// or, if it has been retracted or redacted since, the nearest of those that are then left.
func pair(kept, said []journal.Entry) (ids []string) {
	takeNearest := func(k journal.Entry, sameWords bool) (found bool) {
		distance := func(i int) time.Duration { return said[i].CreatedAt.Sub(k.CreatedAt).Abs() }
		nearest := -1
		for i, candidate := range said {
			if sameWords && strings.TrimSpace(candidate.Text) != strings.TrimSpace(k.Text) {
				continue
			}
			if nearest < 0 || distance(i) < distance(nearest) {
				nearest = i
			}
		}
		if nearest < 0 {
			return false
		}
		ids = append(ids, said[nearest].ID)
		said = slices.Delete(said, nearest, nearest+1)
		return true
	}
	var reworded []journal.Entry
	for _, k := range kept {
		if !takeNearest(k, true) {
			reworded = append(reworded, k)
		}
	}
	for _, k := range reworded {
		takeNearest(k, false)
	}
	return ids
}
