package page

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

var (
	statuses = []note.Status{note.Passed, note.Failed, note.Stale, note.Inconclusive, note.Unverified}
	claims   = []note.Claim{note.Backed, note.Unclear, note.Unbacked, note.Contradicted}
)

// filterOf reads the parameters that the lists and the counts share.
func (a api) filterOf(ctx context.Context, query url.Values) (f journal.Filter, err error) {
	f = journal.Filter{
		Project: query.Get("project"),
		Branch:  query.Get("branch"),
		Session: query.Get("session"),
		Agent:   query.Get("agent"),
		Text:    strings.TrimSpace(query.Get("text")),
	}
	if len(f.Text) > journal.MaxText {
		return f, fmt.Errorf("%w: the search has %d bytes: shorten it to %d", errBadQuery, len(f.Text), journal.MaxText)
	}
	if err := addStatsFilters(&f, query); err != nil {
		return f, err
	}
	if f.Evidence, err = listOf(query, "evidence", statuses); err != nil {
		return f, err
	}
	if f.Claims, err = listOf(query, "claim", claims); err != nil {
		return f, err
	}
	if f.Since, err = timeOf(query, "from"); err != nil {
		return f, err
	}
	if f.Until, err = timeOf(query, "until"); err != nil {
		return f, err
	}
	f.Team = query.Get("team") == "true" && a.hasTeam(ctx)
	if !f.Team || f.Project == "" {
		return f, nil
	}
	cfg, err := a.Config(ctx)
	if err == nil {
		f.Label = cfg.ServerFor(f.Project, f.Project).Project
	}
	return f, err
}

func (a api) hasTeam(ctx context.Context) bool {
	cfg, err := a.Config(ctx)
	return err == nil && len(cfg.TeamServers()) > 0
}

// listOf reads values with commas between them, and returns each once.
func listOf[T ~string](query url.Values, name string, known []T) ([]T, error) {
	var list []T
	for value := range strings.FieldsFuncSeq(query.Get(name), func(r rune) bool { return r == ',' }) {
		if !slices.Contains(known, T(value)) {
			return nil, fmt.Errorf("%w: %s is %.40q: give any of %v, with commas between them", errBadQuery, name, value, known)
		}
		if !slices.Contains(list, T(value)) {
			list = append(list, T(value))
		}
	}
	return list, nil
}

func timeOf(query url.Values, name string) (t time.Time, err error) {
	if text := query.Get(name); text != "" && t.UnmarshalText([]byte(text)) != nil {
		return t, fmt.Errorf("%w: %.40q is not a time such as 2026-12-24T18:30:00Z", errBadQuery, text)
	}
	return t, nil
}
