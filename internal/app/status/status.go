// Package status says what each recent session is doing, and which of them need
// the person. `byline status` and the page both show what [Read] returns.
package status

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/activity"
)

// Day is how far back Read looks unless it is told otherwise.
const Day = 24 * time.Hour

// Session is one session. Its JSON is that of `byline status --json`.
type Session struct {
	ID       string            `json:"session_id"`
	DID      note.DID          `json:"did,omitempty"` // of its main agent
	Harness  harness.Name      `json:"harness"`
	Project  string            `json:"project"`
	Branch   string            `json:"branch,omitempty"`
	Title    string            `json:"title,omitempty"`
	Activity activity.Activity `json:"activity,omitempty"` // of a teammate's session, only its end is known
	// Detail is what a session waits for, or the harness's name for its error.
	Detail string    `json:"detail,omitempty"`
	Since  time.Time `json:"since"` // when the activity began
	// Attention holds the id of each of its agents' latest claim, if that is not
	// backed. The contradicted come first, and then the latest.
	Attention []string `json:"attention"`
	// Claim is the verdict on the first of those.
	Claim note.Claim `json:"claim,omitempty"`
	// Runs are the outside runs whose end it waits for.
	Runs []journal.Run `json:"runs,omitempty"`
	history.WayBack
	journal.Owner
}

// NeedsPerson reports whether a person should look at the session.
func (s *Session) NeedsPerson() bool {
	return !s.Team && (s.Activity.NeedsPerson() || len(s.Attention) > 0)
}

// Query selects sessions.
type Query struct {
	// Since leaves out the sessions that have been silent from then on. If it is
	// zero, Read returns those of the last Day, and every one that is still open.
	Since   time.Time
	Project string // empty for all
	// Team adds teammates' sessions, after the others. Label is to them what Project is to one's own.
	Team  bool
	Label string
}

// Read returns the sessions, those that need the person first. Its cost follows
// their number, and not the size of the history. Call h.Import before it.
func Read(ctx context.Context, h *app.Home, q Query) ([]Session, error) {
	now := time.Now()
	since, orOpen := q.Since, q.Since.IsZero()
	if orOpen {
		since = now.Add(-Day)
	}
	states, err := h.Journal.RecentSessions(ctx, since, orOpen)
	if err != nil {
		return nil, err
	}
	claims, err := h.Journal.OpenClaims(ctx, since, orOpen)
	if err != nil {
		return nil, err
	}
	claimsOf := map[string][]journal.OpenClaim{}
	for _, c := range claims {
		claimsOf[c.SessionID] = append(claimsOf[c.SessionID], c)
	}
	runsOf, err := awaitedRuns(ctx, h.Journal)
	if err != nil {
		return nil, err
	}
	cfg, err := h.Config(ctx)
	showTitles := err != nil || cfg.Answers
	var sessions []Session
	for _, state := range states {
		if q.Project != "" && state.Main.Project != q.Project || q.Project == "" && q.Label != "" && state.Main.Label != q.Label {
			continue
		}
		if !showTitles {
			state.Title = ""
		}
		session := describe(h, state, claimsOf[state.Main.SessionID], now)
		session.Runs = runsOf[session.ID]
		sessions = append(sessions, session)
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Compare(a.rank(), b.rank()) })
	if !q.Team {
		return sessions, nil
	}
	others, err := teamSessions(ctx, h.Journal, journal.Filter{Team: true, Since: since, Project: q.Project, Label: q.Label})
	return append(sessions, others...), err
}

// awaitedRuns returns the runs that have not ended, by the session that will hear of them.
func awaitedRuns(ctx context.Context, j *journal.Journal) (map[string][]journal.Run, error) {
	waits, err := j.Waiting(ctx)
	runs := map[string][]journal.Run{}
	for _, w := range waits {
		runs[w.Listener] = append(runs[w.Listener], w.Run)
	}
	return runs, err
}

func describe(h *app.Home, state journal.SessionState, claims []journal.OpenClaim, now time.Time) Session {
	main := state.Main
	adapter := adapters.Of(main.Harness)
	if observer, ok := adapter.(harness.Observer); ok && main.Running {
		onFile, _ := h.Store.Get(main.Key) // with no process to ask about, the transcript may still tell
		state.Heard.Seen = observer.Observe(harness.OpenSession{ID: main.SessionID, PID: onFile.Process.PID, Transcript: main.Transcript})
	}
	doing := activity.Of(state.Heard, now)
	s := Session{
		ID:        main.SessionID,
		DID:       main.DID,
		Harness:   adapter.Name(),
		Project:   main.Project,
		Branch:    cmp.Or(state.Branch, main.Branch),
		Title:     state.Title,
		Activity:  doing.Activity,
		Detail:    doing.Detail,
		Since:     doing.At,
		Attention: []string{},
		WayBack:   history.WayBackTo(main),
		Owner:     main.Owner,
	}
	for _, c := range claims {
		s.Attention = append(s.Attention, c.EntryID)
		s.Claim = cmp.Or(s.Claim, c.Claim)
	}
	return s
}

// rank is lower for a session that a person should see sooner.
func (s *Session) rank() int {
	return slices.Index([]bool{
		s.Activity == activity.Waiting,
		s.Claim == note.Contradicted,
		s.Activity.NeedsPerson(),
		s.Claim == note.Unbacked,
		s.Activity == activity.Working,
		s.Activity == activity.Idle,
		true,
	}, true)
}
