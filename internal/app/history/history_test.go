package history

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// homeWith returns a home in which each agent has given a final answer, by the answer's id.
func homeWith(t *testing.T, answers map[string]string) *app.Home {
	dir := home.Dir(t.TempDir())
	testbed.Must(home.EnsureKey(dir))
	h := testbed.Must(app.Open(t.Context(), dir, zerolog.Nop()))
	t.Cleanup(func() { h.Close() })
	for id, agent := range answers {
		key := testbed.Must(state.ParseKey(agent))
		testbed.Must(h.Store.Update(key, func(a *state.Agent) {
			a.Session = key.Main()
			a.Started = time.Now()
		}))
		testbed.Check(home.Spool(dir, home.SpoolItem{Kind: home.SpoolAnswer, ID: id, Agent: key, Text: "done"}))
	}
	testbed.Check(h.Import(t.Context()))
	return h
}

func TestFindTakesAnyUniqueStartOfAnID(t *testing.T) {
	h := homeWith(t, map[string]string{"aaab": "session-1", "aaac": "session-12", "bbbb": "session-1+helper"})
	for _, c := range []struct {
		id, want string
		wantErr  error
	}{
		{id: "aaab", want: "aaab"},
		{id: " B\n", want: "bbbb"},
		{id: "session-1", want: "session-1"}, // whole, though it also starts another
		{id: "help", want: "session-1+helper"},
		{id: "hel", wantErr: ErrUnknown},
		{id: "aaa", wantErr: ErrAmbiguous},
		{id: "session", wantErr: ErrAmbiguous},
		{id: "", wantErr: ErrUnknown},
		{id: "%", wantErr: ErrUnknown},
	} {
		found, err := Find(t.Context(), h.Journal, c.id)
		var got string
		if found.Entry != nil {
			got = found.Entry.ID
		} else if found.Agent != nil {
			got = found.Agent.Key.String()
		}
		if got != c.want || !errors.Is(err, c.wantErr) {
			t.Errorf("%q gave %q, %v; want %q, %v", c.id, got, err, c.want, c.wantErr)
		}
	}
}

func TestPruningRemovesOnlyWhatIsOlderAndOnlyWhenApplied(t *testing.T) {
	h := homeWith(t, map[string]string{"aaaa": "session-1"})
	if plan := testbed.Must(PlanPruning(t.Context(), h, time.Now().Add(-time.Hour))); plan.Answers != 0 || len(plan.Agents) != 0 {
		t.Errorf("the plan for an hour ago is %+v", plan)
	}
	plan := testbed.Must(PlanPruning(t.Context(), h, time.Now().Add(time.Hour)))
	if plan.Answers != 1 || !slices.Equal(plan.Agents, h.Store.All()) {
		t.Errorf("the plan for everything is %+v", plan)
	}
	if _, err := FindEntry(t.Context(), h.Journal, "aaaa"); err != nil {
		t.Errorf("after planning: %v", err)
	}
	testbed.Check(plan.Apply(t.Context(), h))
	if _, err := FindEntry(t.Context(), h.Journal, "aaaa"); !errors.Is(err, ErrUnknown) || len(h.Store.All()) > 0 {
		t.Errorf("after pruning: %v, and the agents %v", err, h.Store.All())
	}
}

func TestTheWayBackStartsInAFolderThatExists(t *testing.T) {
	t.Chdir(t.TempDir())
	testbed.Check(os.Mkdir("my project", 0o700))
	for _, c := range []struct {
		agent journal.Agent
		want  WayBack
	}{
		{journal.Agent{SessionID: "s", Dir: "my project"}, WayBack{Resume: "cd 'my project' && claude --resume s"}},
		{journal.Agent{SessionID: "s", Harness: "codex"}, WayBack{Resume: "codex resume s"}},
		{journal.Agent{SessionID: "s", Dir: "gone", Project: "my project"}, WayBack{Resume: "cd 'my project' && claude --resume s", DirGone: true}},
		{journal.Agent{SessionID: "s", Dir: filepath.Join("gone", "src"), Project: "gone"}, WayBack{Resume: "claude --resume s", DirGone: true}},
	} {
		if got := WayBackTo(c.agent); got != c.want {
			t.Errorf("from %q: got %+v, want %+v", c.agent.Dir, got, c.want)
		}
	}
}

func TestAnAnswerThatNoRecordCanHoldIsNotPublishable(t *testing.T) {
	h := homeWith(t, nil)
	for want, text := range map[string]string{
		"a record holds":                strings.Repeat("word ", 1<<20),
		"line 2 seems to hold a secret": "done\nuse postgres://shop:" + "Zx81kQp0vLw3" + "@db.internal/shop",
	} {
		_, err := CheckPublishable(t.Context(), h, journal.Entry{Kind: journal.Answer, Text: text})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
