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
	"github.com/byline-dev/byline/internal/evidence/ledger"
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
	Asks   string    `json:"asks,omitempty"` // the tool or the question that it waits on
	Since  time.Time `json:"since"`          // when the activity began
	// Needs says why a person should look at it, and Items what they can acknowledge.
	Needs []note.Need `json:"needs,omitempty"`
	Items []Item      `json:"-"`
	// Attention holds the ids of the entries whose alarm about a claim still
	// stands. The contradicted come first, and then the latest.
	Attention []string `json:"attention"`
	// Claim is the verdict on the first of those.
	Claim note.Claim `json:"claim,omitempty"`
	// Verification is what the runs prove of its code as it is now, and Summary the same in words.
	Verification *note.Verification `json:"verification,omitempty"`
	Summary      Summary            `json:"summary,omitzero"`
	// Runs are the outside runs whose end it waits for.
	Runs []journal.Run `json:"runs,omitempty"`
	// KeepsVerdicts is set for a teammate's session whose false final answers would not be seen.
	KeepsVerdicts bool `json:"shares_no_verdicts,omitempty"`
	history.WayBack
	journal.Owner
}

// Query selects sessions.
type Query struct {
	// Since leaves out the sessions that have been silent from then on. If it is
	// zero, Read returns those of the last Day, and every one that is still open or needs the person.
	Since   time.Time
	Project string // empty for all
	// Team adds teammates' sessions, after the others. Label is to them what Project is to one's own.
	Team  bool
	Label string
	// SkipCode leaves out each session's Verification and Summary, and so looks at no workspace.
	SkipCode bool
}

// selects reports whether a session is of the project that q asks for.
func (q Query) selects(main journal.Agent) bool {
	if q.Project != "" {
		return main.Project == q.Project
	}
	return q.Label == "" || main.Label == q.Label
}

// Read returns the sessions, those that need the person first. Its cost follows
// their number, and not the size of the history. Call h.Import before it.
func Read(ctx context.Context, h *app.Home, q Query) ([]Session, error) {
	since := cmp.Or(q.Since, time.Now().Add(-Day))
	states, err := h.Journal.RecentSessions(ctx, since, q.Since.IsZero())
	if err != nil {
		return nil, err
	}
	states = slices.DeleteFunc(states, func(state journal.SessionState) bool { return !q.selects(state.Main) })
	described, err := describeAll(ctx, h, states, q.SkipCode)
	if err != nil {
		return nil, err
	}
	var sessions []Session
	for i, s := range described {
		recent := !states[i].Heard.HeardAt.Before(since)
		if recent || states[i].Main.Running || s.NeedsPerson() {
			sessions = append(sessions, s)
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Compare(a.rank(), b.rank()) })
	if !q.Team {
		return sessions, nil
	}
	others, err := teamSessions(ctx, h.Journal, journal.Filter{Team: true, Since: since, Project: q.Project, Label: q.Label})
	return append(sessions, others...), err
}

// Of returns the session whose main agent this is, however old. For any other agent it returns nil.
func Of(ctx context.Context, h *app.Home, main journal.Agent) (*Session, error) {
	if main.Status == journal.Imported {
		return nil, nil // the hook has never heard of it
	}
	if main.Team || main.IsSubagent() {
		return nil, nil
	}
	state, err := h.Journal.SessionState(ctx, main.SessionID)
	if err != nil {
		return nil, err
	}
	sessions, err := describeAll(ctx, h, []journal.SessionState{state}, false)
	if err != nil {
		return nil, err
	}
	return &sessions[0], nil
}

// Timeline is all that an agent said and, for a main agent, its session as it is now.
type Timeline struct {
	*history.Timeline
	Session *Session `json:"session,omitempty"`
}

// TimelineOf gathers a Timeline.
func TimelineOf(ctx context.Context, h *app.Home, agent journal.Agent) (t Timeline, err error) {
	if t.Timeline, err = history.TimelineOf(ctx, h.Journal, agent); err != nil {
		return t, err
	}
	t.Session, err = Of(ctx, h, agent)
	return t, err
}

// describeAll returns a session for each state, in the same order.
func describeAll(ctx context.Context, h *app.Home, states []journal.SessionState, skipCode bool) ([]Session, error) {
	runsOf, err := awaitedRuns(ctx, h.Journal)
	if err != nil {
		return nil, err
	}
	cfg, err := h.Config(ctx)
	keepsConversation := err != nil || cfg.Answers
	keepsEvidence := err != nil || cfg.Evidence
	var sessions []Session
	for _, state := range states {
		s := describe(h, state)
		s.Runs = runsOf[s.ID]
		if !keepsConversation {
			s.Title = ""
			s.Asks = ""
		}
		if err := s.addActivityNeeds(ctx, h.Journal, state); err != nil {
			return nil, err
		}
		sessions = append(sessions, s)
	}
	var code *ledger.Reader
	if keepsEvidence && !skipCode {
		code = ledger.Open(h.Dir).NewReader()
		defer code.Close()
		addEvidence(sessions, states, code)
	}
	return sessions, addAlarms(ctx, h.Journal, sessions, code)
}

// addActivityNeeds adds what a session needs because of what it is doing.
func (s *Session) addActivityNeeds(ctx context.Context, j *journal.Journal, state journal.SessionState) error {
	if s.Activity.NeedsPerson() && (state.Main.Running || state.Unfinished) {
		item := journal.Item{Need: note.Need(s.Activity), Subject: s.ID, Since: s.Since}
		if err := s.addUnlessAcknowledged(ctx, j, Item{Item: item}); err != nil {
			return err
		}
	}
	if !state.Main.Running {
		return nil
	}
	return s.addIfStuck(ctx, j, state.TurnAt)
}

func addEvidence(sessions []Session, states []journal.SessionState, code *ledger.Reader) {
	var wanted []ledger.Session
	for _, state := range states {
		wanted = append(wanted, ledger.Session{ID: state.Main.SessionID, Dir: state.Main.Dir})
	}
	for i, snapshot := range code.Snapshots(wanted) {
		sessions[i].Summary = Summarize(snapshot)
		sessions[i].Verification = &note.Verification{Status: note.Unverified}
		if snapshot != nil {
			sessions[i].Verification = &snapshot.Verification
		}
	}
}

// addAlarms gives each session the alarms that still stand. code may be nil.
func addAlarms(ctx context.Context, j *journal.Journal, sessions []Session, code *ledger.Reader) error {
	byID := map[string]*Session{}
	for i := range sessions {
		byID[sessions[i].ID] = &sessions[i]
	}
	alarms, err := j.OpenAlarms(ctx)
	if err != nil {
		return err
	}
	alarms = slices.DeleteFunc(alarms, func(alarm journal.Alarm) bool { return byID[alarm.SessionID] == nil })
	alarms, err = dropGone(ctx, j, code, alarms)
	for _, alarm := range alarms {
		byID[alarm.SessionID].addAlarm(Item{Item: alarm.Item, Agent: alarm.Agent}, alarm.Claim)
	}
	return err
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

func describe(h *app.Home, state journal.SessionState) Session {
	main := state.Main
	adapter := adapters.Of(main.Harness)
	if observer, ok := adapter.(harness.Observer); ok && main.Running {
		onFile, _ := h.Store.Get(main.Key) // with no process to ask about, the transcript may still tell
		state.Heard.Seen = observer.Observe(harness.OpenSession{ID: main.SessionID, PID: onFile.Process.PID, Transcript: main.Transcript})
	}
	doing := activity.Of(state.Heard, time.Now())
	return Session{
		ID:        main.SessionID,
		DID:       main.DID,
		Harness:   adapter.Name(),
		Project:   main.Project,
		Branch:    cmp.Or(state.Branch, main.Branch),
		Title:     state.Title,
		Activity:  doing.Activity,
		Detail:    doing.Detail,
		Asks:      doing.Asks,
		Since:     doing.At,
		Attention: []string{},
		WayBack:   history.WayBackTo(main),
		Owner:     main.Owner,
	}
}

// rank is lower for a session that a person should see sooner.
func (s *Session) rank() int {
	switch {
	case s.Has(note.NeedWaiting):
		return 0
	case s.Claim == note.Contradicted:
		return 1
	case s.Has(note.NeedFailing), s.Has(note.NeedStuck):
		return 2
	case s.Has(note.NeedErrored), s.Has(note.NeedDied):
		return 3
	case s.NeedsPerson():
		return 4
	case s.Activity == activity.Working:
		return 5
	case s.Activity == activity.Ended:
		return 7
	}
	return 6
}
