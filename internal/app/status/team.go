package status

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/activity"
)

// teamSessions groups teammates' agents under their main agents. Such a session
// has no id, and its Since is when it was last heard of.
func teamSessions(ctx context.Context, j *journal.Journal, f journal.Filter) ([]Session, error) {
	agents, err := j.Agents(ctx, f, true)
	if err != nil {
		return nil, err
	}
	var sessions []Session
	place := map[note.DID]int{}
	doubted := map[note.DID][]journal.Entry{}
	for _, a := range agents {
		if !a.Team {
			continue
		}
		main, err := mainOf(ctx, j, a)
		if err != nil {
			return nil, err
		}
		if _, known := place[main.DID]; !known {
			place[main.DID] = len(sessions)
			sessions = append(sessions, teamSession(main))
		}
		if s := &sessions[place[main.DID]]; a.HeardAt.After(s.Since) {
			s.Since = a.HeardAt
		}
		claim, err := j.LastTeamClaim(ctx, a.DID)
		if err != nil && !errors.Is(err, journal.ErrNotFound) {
			return nil, err
		}
		if !claim.Claim.Doubtful() {
			continue
		}
		acknowledged, err := j.AcknowledgedAt(ctx, itemOf(claim))
		if err != nil {
			return nil, err
		}
		if acknowledged.IsZero() {
			doubted[main.DID] = append(doubted[main.DID], claim)
		}
	}
	for did, claims := range doubted {
		sessions[place[did]].attendTo(claims)
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Or(cmp.Compare(a.rank(), b.rank()), b.Since.Compare(a.Since)) })
	return sessions, nil
}

// mainOf climbs only through agents of the same operator, since anyone can name any parent.
func mainOf(ctx context.Context, j *journal.Journal, a journal.Agent) (journal.Agent, error) {
	parents, err := history.TeamParents(ctx, j, a)
	for _, parent := range parents {
		if parent.Owner != a.Owner {
			break
		}
		a = parent
	}
	return a, err
}

func teamSession(main journal.Agent) Session {
	s := Session{DID: main.DID, Harness: main.Harness, Project: main.Project, Attention: []string{}, Owner: main.Owner}
	s.KeepsVerdicts = !main.SharesVerdicts
	if main.Status == journal.Closed {
		s.Activity = activity.Ended
	}
	return s
}

// attendTo sets Attention to claims: the contradicted first, and then the latest.
func (s *Session) attendTo(claims []journal.Entry) {
	slices.SortFunc(claims, func(a, b journal.Entry) int { return b.CreatedAt.Compare(a.CreatedAt) })
	for _, verdict := range []note.Claim{note.Contradicted, note.Unbacked} {
		for _, e := range claims {
			if e.Claim == verdict {
				s.addAlarm(Item{Item: itemOf(e)}, verdict)
			}
		}
	}
}

func itemOf(claim journal.Entry) journal.Item {
	return journal.Item{Need: note.NeedClaim, Subject: claim.ID, Since: claim.CreatedAt}
}
