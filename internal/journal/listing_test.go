package journal

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// Entries come out of order and with ties in time, which is what a second batch could get wrong.
func TestNewestAndTalliesAgreeWithAPlainFilter(t *testing.T) {
	t.Parallel()
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	j := testbed.Must(Open(ctx, filepath.Join(t.TempDir(), "journal.db")))
	defer j.Close()
	agents := map[state.Key]state.Agent{}
	var keys []state.Key
	for i := range 6 {
		k := testbed.Must(state.NewKey(fmt.Sprint("s", i%2), fmt.Sprint("a", i)))
		agents[k] = state.Agent{Key: k, Session: k.Main(), Revision: 1, Type: fmt.Sprint("type", i%3), Origin: state.Origin{Project: fmt.Sprint("/p", i%2)}}
		keys = append(keys, k)
		testbed.Check(j.Remember(ctx, agents[k]))
	}
	var all []Entry
	add := func(n int) {
		testbed.Check(j.db.Write(ctx, func(tx *sqlite.Tx) error {
			for range n {
				e := Entry{
					ID: fmt.Sprint("e", len(all)), Kind: Answer, Agent: keys[random.IntN(len(keys))], CreatedAt: time.Unix(1+random.Int64N(500), 0),
					Text:         fmt.Sprintf("often%d seldom%03d x%d", random.IntN(2), random.IntN(300), random.IntN(3)),
					Verification: &note.Verification{Status: []note.Status{note.Failed, note.Stale, note.Passed}[random.IntN(3)]},
				}
				all = append(all, e)
				testbed.Check(insert(ctx, tx, e, note.CodeState{}))
			}
			return nil
		}))
	}
	has := func(e Entry, text string) bool { return strings.Contains(e.Text, text) }
	cases := []struct {
		Filter
		selects func(Entry) bool
	}{
		{Filter: Filter{Text: "often1"}, selects: func(e Entry) bool { return has(e, "often1") }},
		{Filter: Filter{Text: "seldom007"}, selects: func(e Entry) bool { return has(e, "seldom007") }},
		{Filter: Filter{Text: `"1 seldom00" x2`}, selects: func(e Entry) bool { return has(e, "1 seldom00") && has(e, "x2") }},
		{Filter: Filter{Text: "TYPE1 often0"}, selects: func(e Entry) bool { return has(e, "often0") && agents[e.Agent].Type == "type1" }},
		{Filter: Filter{Agent: "type2", Since: time.Unix(100, 0), Until: time.Unix(450, 0)}, selects: func(e Entry) bool {
			return agents[e.Agent].Type == "type2" && e.CreatedAt.Unix() >= 100 && e.CreatedAt.Unix() < 450
		}},
		{Filter: Filter{Project: "/p1", Evidence: []note.Status{note.Failed, note.Stale}}, selects: func(e Entry) bool {
			return agents[e.Agent].Origin.Project == "/p1" && e.Verification.Status != note.Passed
		}},
	}
	retractOne := func() {
		i := slices.IndexFunc(all, cases[0].selects)
		testbed.Check(j.Retract(ctx, all[i].ID))
		all[i].Text = ""
	}
	for _, change := range []func(){func() { add(5 * firstBatch) }, func() { add(50) }, retractOne} {
		change()
		newest := slices.Clone(all)
		slices.Reverse(newest)
		slices.SortStableFunc(newest, func(a, b Entry) int { return b.CreatedAt.Compare(a.CreatedAt) })
		for _, c := range cases {
			var got, want []string
			for _, e := range newest {
				if c.selects(e) {
					want = append(want, e.ID)
				}
			}
			for e, err := range j.Newest(ctx, c.Filter) {
				testbed.Check(err)
				got = append(got, e.ID)
			}
			counted := 0
			for _, n := range testbed.Must(j.Tally(ctx, c.Filter)) {
				counted += n
			}
			if len(want) == 0 || !slices.Equal(got, want) || counted != len(want) {
				t.Errorf("%+v lists %d and counts %d, want %d in order", c.Filter, len(got), counted, len(want))
			}
		}
	}
}

// Both tables number their entries from 1, so here each position is in both.
func TestAListingOfBothTablesHasEachEntryOnce(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	j := testbed.Must(Open(ctx, filepath.Join(t.TempDir(), "journal.db")))
	defer j.Close()
	agent := testbed.Must(state.NewKey("s", ""))
	testbed.Check(j.Remember(ctx, state.Agent{Key: agent, Session: agent, Revision: 1}))
	testbed.Must(j.db.Exec(ctx, `INSERT INTO team_servers (server) VALUES ('pds')`))
	testbed.Must(j.db.Exec(ctx, `INSERT INTO team_repos (server, did) VALUES ('pds', 'did:plc:other')`))
	var oldestFirst []string
	testbed.Check(j.db.Write(ctx, func(tx *sqlite.Tx) error {
		for i := range firstBatch {
			own := Entry{ID: fmt.Sprint("own", i), Kind: Answer, Agent: agent, CreatedAt: time.Unix(1, 0)}
			testbed.Check(insert(ctx, tx, own, note.CodeState{}))
			oldestFirst = append(oldestFirst, own.ID)
			if i == 0 {
				continue // so that the first batch ends between two entries with one number
			}
			testbed.Must(tx.Exec(ctx, `INSERT INTO team_entries (seq, id, server, did, path, hash, kind, created_at,
				emoji, model, effort, agent_type, parent, turn, verification, claim, tree, text)
				VALUES (?1, ?2, 'pds', 'did:plc:other', 'c/' || ?2, '', 'note', 1000000, '', '', '', '', '', '', 'null', '', '', '')`,
				i+1, fmt.Sprint("team", i)))
			oldestFirst = append(oldestFirst, fmt.Sprint("team", i))
		}
		return nil
	}))
	for _, order := range []Order{OldestFirst, NewestFirst, AsWritten} {
		var got []string
		for e, err := range j.Entries(ctx, Filter{Team: true}, order) {
			testbed.Check(err)
			if e.Team != strings.HasPrefix(e.ID, "team") {
				t.Errorf("%s has Team = %v", e.ID, e.Team)
			}
			got = append(got, e.ID)
		}
		if order == NewestFirst {
			slices.Reverse(got)
		}
		if !slices.Equal(got, oldestFirst) {
			t.Errorf("ordered by %s: %v", order, got)
		}
	}
}
