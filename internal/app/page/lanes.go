package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/byline-dev/byline/internal/journal"
)

// What lies beyond these is counted, and the page says that it is not drawn.
const (
	maxLaned     = 60 // sessions in a request
	maxLanes     = 40 // agents in a session, besides those that started them
	maxLaneMarks = 60
	maxMarkText  = 120 // characters
)

// laned is a session with a lane for each agent.
type laned struct {
	journal.Session
	Agents int    `json:"agents"` // with those that have no lane
	Lanes  []lane `json:"lanes"`  // oldest first
}

type lane struct {
	agent
	Said  int            `json:"said"`            // with the entries that have no mark
	Marks []journal.Mark `json:"marks,omitempty"` // oldest first
}

// lanes describes each session that the request names, whatever the filter.
func (a api) lanes(_ http.Header, req *http.Request) (any, error) {
	ctx, ids := req.Context(), req.URL.Query()["session"]
	if len(ids) > maxLaned {
		return nil, fmt.Errorf("%w: ask for at most %d sessions", errBadQuery, maxLaned)
	}
	sessions, titled := []laned{}, a.showsTitles(ctx)
	for _, id := range ids {
		s, err := lanesOf(ctx, a.Journal, id)
		if errors.Is(err, journal.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if !titled {
			s.Title = ""
		}
		sessions = append(sessions, s)
	}
	return sessions, nil
}

func lanesOf(ctx context.Context, j *journal.Journal, id string) (s laned, err error) {
	if s.Session, err = j.Session(ctx, id); err != nil {
		return s, err
	}
	keys, err := j.AgentsOf(ctx, id)
	if err != nil {
		return s, err
	}
	s.Agents = len(keys)
	agents, err := j.WithAncestors(ctx, keys[:min(len(keys), maxLanes)])
	if err != nil {
		return s, err
	}
	for _, a := range agents {
		marks, said, err := j.Marks(ctx, a.Key, maxLaneMarks, maxMarkText)
		if err != nil {
			return s, err
		}
		s.Lanes = append(s.Lanes, lane{agentOf(a), said, marks})
	}
	return s, nil
}
