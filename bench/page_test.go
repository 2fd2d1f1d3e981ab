//go:build bench

package bench

import (
	"database/sql"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/serve/servetest"
	"github.com/byline-dev/byline/internal/testbed"
)

// Ten notes to an agent, ten agents to a session, and twenty projects. ?1 is
// the number of notes.
var pageHistory = []string{
	`WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?1 / 10),
		named AS (SELECT i, printf('s%05d', i / 10) AS session, iif(i % 10, 'a' || i, '') AS id FROM n)
	INSERT INTO agents (key, revision, began_in, session_id, agent_id, type, parent, task, transcript, dir, checkout, project, running, started_at)
	SELECT session || iif(id = '', '', '+' || id), 1, session, session, id, 'Explore', iif(id = '', '', session), 'Read the code',
		'', '', '', '/home/dev/p' || (i / 10 % 20), 0, 1700000000000000 + i * 10000000 FROM named`,
	`INSERT INTO accounts (agent, server, realm, handle, did, status, teardown, retention, dir, checkout, pinned)
	SELECT key, 'embedded', 'embedded', rowid || '.test', printf('did:plc:%024d', rowid), 'deleted', 'delete', 0, '', '', 0 FROM agents WHERE ?1`,
	`WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?1)
	INSERT INTO entries (id, kind, agent, did, rkey, created_at, status, drafted, emoji, model, effort, agent_type, parent, turn, verification, text, scene)
	SELECT printf('%016d', i), 'note', agent, did, printf('%013d', i), 1700000000000000 + i * 1000000, 'published', 0, '', 'opus', 'high', 'Explore', '', '',
		'{"status":"passed","command":"go test"}', 'Step ' || i || ' of the migration is written', '{}' FROM n JOIN accounts ON accounts.id = i / 10 + 1`,
}

func servePageHistory(b *testing.B, notes int) servetest.Server {
	bed := testbed.New(b)
	testbed.Check(bed.Home.Create())
	testbed.Check(testbed.Must(journal.Open(b.Context(), bed.Home.Journal())).Close())
	db := testbed.Must(sql.Open("sqlite", bed.Home.Journal()))
	for _, statement := range pageHistory {
		testbed.Must(db.Exec(statement, notes))
	}
	testbed.Check(db.Close())
	testbed.Must(bed.Main("live", "opus").Start())
	bed.Run("sync")
	return servetest.Start(bed)
}

// BenchmarkPage compares the server's answers at 100,000 notes and at 100. The
// browser gets 100 entries from each, so its own work is the same.
func BenchmarkPage(b *testing.B) {
	servers := []servetest.Server{servePageHistory(b, 100), servePageHistory(b, 100_000)}
	compare := func(name, query string, poll bool) {
		b.Run(name, func(b *testing.B) {
			const rounds = 41
			var ms [2][]float64
			for range rounds {
				for i, s := range servers {
					tag, want := "", http.StatusOK
					if poll {
						tag, want = s.Call("GET /api/board").Header.Get("ETag"), http.StatusNotModified
					}
					start := time.Now()
					reply := s.Call("GET /api/board?"+query, "If-None-Match", tag)
					ms[i] = append(ms[i], time.Since(start).Seconds()*1000)
					if reply.Status != want || !poll && len(reply.Body) < 100*200 {
						b.Fatalf("status %d: %.200s", reply.Status, reply.Body)
					}
				}
			}
			slices.Sort(ms[0])
			slices.Sort(ms[1])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[1][rounds/2], "ms-at-100000")
			b.ReportMetric(ms[1][rounds/2]/ms[0][rounds/2], "x-of-100")
		})
	}
	compare("open", "", false)
	compare("idle_poll", "", true)
	compare("session", "session=s00000", false)
	compare("project", "project=/home/dev/p0", false)
	compare("word_in_every_note", "text=migration", false)
}
