//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

var vocabulary = strings.Fields(`reading writing testing fixing reviewing the a for in and handler parser schema migration index query
	cache config retry timeout worker queue client server token session error build release branch passes fails done next safe`)

// seedHistory gives a bed a past: closed agents, in sessions of ten, and their
// published notes. The rows are written directly, since making 100,000 durable
// notes one by one would take minutes.
func seedHistory(bed *testbed.Bed, agents, notes int) {
	ctx, random := bed.T.Context(), rand.New(rand.NewPCG(1, 1))
	bed.Run("log") // creates the journal
	testbed.Must(home.EnsureKey(bed.Home))
	db := testbed.Must(sqlite.Open(ctx, bed.Home.Journal(), journal.Schema()))
	defer db.Close()
	store, began := state.Open(bed.Home.State()), time.Now().Add(-48*time.Hour)
	keys, dids := make([]state.Key, agents), make([]string, agents)
	testbed.Check(db.Write(ctx, func(tx *sqlite.Tx) error {
		for i := range agents {
			session, id, parent := fmt.Sprint("past-", i/10), "", ""
			if i%10 > 0 {
				id, parent = fmt.Sprint("a", i), session
			}
			keys[i], dids[i] = testbed.Must(state.NewKey(session, id)), "did:plc:"+stamp.NewID(session, id)+"seeded22"
			a := testbed.Must(store.Update(keys[i], func(a *state.Agent) {
				a.Session, a.Origin, a.Started = a.Key.Main(), state.Origin{Dir: bed.Project, Project: bed.Project}, began.Add(time.Duration(i)*time.Second)
				a.Account = state.Account{DID: dids[i], Server: "embedded"}
			}))
			testbed.Check(store.Settle(a))
			testbed.Must(tx.Exec(ctx, `INSERT INTO agents (key, revision, began_in, session_id, agent_id, type, parent, task, transcript, dir, checkout, project, running, started_at)
				VALUES (?1, ?2, ?3, ?3, ?4, '', ?5, iif(?4 = '', '', 'Look into part ' || ?4), '', ?6, '', ?6, 0, ?7)`,
				keys[i].String(), a.Revision, session, id, parent, bed.Project, a.Started.UnixMicro()))
			testbed.Must(tx.Exec(ctx, `INSERT INTO accounts (agent, server, realm, handle, did, status, closed_at, teardown, retention, dir, checkout)
				VALUES (?1, 'embedded', 'embedded', ?1, ?2, 'closed', ?3, 'deactivate', ?5, ?4, '')`, keys[i].String(), dids[i], a.Started.UnixMicro(), bed.Project, 720*time.Hour))
		}
		for n := range notes {
			words := make([]string, 12)
			for i := range words {
				words[i] = vocabulary[random.IntN(len(vocabulary))]
			}
			author, at := n*agents/notes, began.Add(time.Duration(n)*time.Second).UnixMicro()
			testbed.Must(tx.Exec(ctx, `INSERT INTO entries (id, kind, agent, did, rkey, created_at, status, drafted, emoji, model, effort, agent_type, parent, turn, verification, text, scene)
				VALUES (?, 'note', ?, ?, ?, ?, 'published', 0, '', 'opus', 'medium', '', '', '', '{"status":"unverified"}', ?, '{}')`,
				stamp.NewID(fmt.Sprint(n)), keys[author].String(), dids[author], syntax.NewTID(at, 0).String(), at, strings.Join(words, " ")))
		}
		_, err := tx.Exec(ctx, `INSERT INTO words (rowid, text) SELECT seq, text FROM entries`) // the vocabulary is already folded
		return err
	}))
}
