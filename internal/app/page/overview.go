package page

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/activity"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const (
	maxOverview = 50 // sessions
	maxDoubts   = 3  // findings in each
	// overviewLife is how long an overview is kept while the journal stays the same.
	// A session's activity also follows the clock and its harness's files.
	overviewLife = time.Second
	// restFactor keeps it longer where looking at the code is slow, so that an open tab costs little.
	restFactor      = 20
	maxOverviewLife = 5 * time.Second
)

// overview is what needs the person, whatever the filter. The page polls for it
// alone, and asks for the rest when Revision changes.
type overview struct {
	Revision  string    `json:"revision"`
	Needy     int       `json:"needy"`   // sessions that need the person
	Working   int       `json:"working"` // sessions
	Sessions  []session `json:"sessions,omitempty"`
	Held      int       `json:"held"`
	Drafts    []entry   `json:"drafts,omitempty"`
	Teammates []session `json:"teammates,omitempty"` // their sessions
	Notices   []notice  `json:"notices,omitempty"`   // for all that needs the person, listed or not
}

// notice is what the browser may show outside the page. It holds no word of a model's or a person's.
type notice struct {
	ID      string    `json:"id"` // the same for as long as the need lasts
	Need    note.Need `json:"need"`
	Project string    `json:"project,omitempty"`
	Branch  string    `json:"branch,omitempty"`
}

type session struct {
	status.Session
	NeedsPerson bool     `json:"needs_person"`
	Items       []string `json:"items,omitempty"`  // what Done acknowledges
	Doubts      []doubt  `json:"doubts,omitempty"` // the first of its findings
	MoreDoubts  int      `json:"more_doubts,omitempty"`
}

// doubt is a finding about checks: a claim that is not backed, a failure that went unsaid, or an agent that is stuck.
type doubt struct {
	Need   note.Need `json:"need"`
	Entry  *entry    `json:"entry,omitempty"`
	Reason string    `json:"reason,omitempty"`
	Since  time.Time `json:"since"`
}

// recentOverview saves each open tab from asking about each session at each poll.
type recentOverview struct {
	sync.Mutex
	revision string
	expires  time.Time
	encoded  json.RawMessage
}

func (r *recentOverview) forget() {
	r.Lock()
	defer r.Unlock()
	r.revision = ""
}

func (a api) overview(header http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	revision, err := a.revision(ctx)
	if err != nil {
		return nil, err
	}
	a.recent.Lock()
	defer a.recent.Unlock()
	if a.recent.revision != revision || time.Now().After(a.recent.expires) {
		began := time.Now()
		o, err := a.readOverview(ctx)
		if err != nil {
			return nil, err
		}
		o.Revision = stamp.NewID(revision, fmt.Sprint(o.Notices, o.Working))
		encoded, err := json.Marshal(o)
		if err != nil {
			return nil, err
		}
		a.recent.revision = revision
		a.recent.expires = time.Now().Add(min(max(overviewLife, restFactor*time.Since(began)), maxOverviewLife))
		a.recent.encoded = encoded
	}
	return a.recent.encoded, tagged(header, req, string(a.recent.encoded))
}

func (a api) readOverview(ctx context.Context) (o overview, err error) {
	sessions, err := status.Read(ctx, a.Home, status.Query{Team: a.hasTeam(ctx)})
	if err != nil {
		return o, err
	}
	for _, s := range sessions {
		if s.NeedsPerson() {
			o.Needy++
		}
		var items []string
		for _, item := range s.Items {
			items = append(items, item.String())
			o.Notices = append(o.Notices, notice{ID: item.Episode(), Need: item.Need, Project: s.Project, Branch: s.Branch})
		}
		if s.Activity == activity.Working {
			o.Working++
		}
		list := &o.Sessions
		if s.Team {
			list = &o.Teammates
		}
		if len(*list) == maxOverview {
			continue
		}
		row := session{Session: s, NeedsPerson: s.NeedsPerson(), Items: items}
		if err := a.addDoubts(ctx, &row); err != nil {
			return o, err
		}
		*list = append(*list, row)
	}
	o.Drafts, o.Held, err = a.drafts(ctx, journal.Filter{})
	for _, draft := range o.Drafts {
		o.Notices = append(o.Notices, notice{ID: draft.ID, Need: "draft", Project: draft.Destination.Project, Branch: draft.Branch})
	}
	return o, err
}

func (a api) addDoubts(ctx context.Context, row *session) error {
	findings := row.Findings()
	row.MoreDoubts = max(0, len(findings)-maxDoubts)
	for _, item := range findings[:len(findings)-row.MoreDoubts] {
		d := doubt{Need: item.Need, Since: item.Since}
		if item.IsAlarm() {
			e, err := a.entryOfAnyone(ctx, item.Subject, row.Team)
			if err != nil {
				return err
			}
			d.Entry = new(entryOf(e, ""))
		}
		if !row.Team { // whose checks are not published, so there is no reason to give
			var err error
			if d.Reason, err = item.Explain(ctx, a.Journal); err != nil {
				return err
			}
		}
		row.Doubts = append(row.Doubts, d)
	}
	return nil
}

func (a api) entryOfAnyone(ctx context.Context, id string, ofTeammate bool) (journal.Entry, error) {
	if !ofTeammate {
		return a.Journal.Entry(ctx, id)
	}
	found, err := a.Journal.TeamEntriesByPrefix(ctx, id, 1)
	if len(found) == 0 {
		return journal.Entry{}, cmp.Or(err, journal.ErrNotFound)
	}
	return found[0], nil
}
