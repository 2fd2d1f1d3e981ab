//go:build bench

package bench

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/pds"
)

// crowd is a server on which each account has an agent's record and a note.
type crowd struct {
	b        *testing.B
	url      string
	accounts []*pds.Account
	keys     *syntax.TIDClock
}

// newCrowd uses the server of `byline serve`, since the reference PDS would take half an hour to fill.
func newCrowd(b *testing.B, size int) *crowd {
	server := testbed.Must(localpds.Open(b.Context(), filepath.Join(b.TempDir(), "pds.db")))
	b.Cleanup(func() { server.Close() })
	listener := httptest.NewServer(server.Handler(localpds.Options{}))
	b.Cleanup(listener.Close)
	c := &crowd{b: b, url: listener.URL, keys: syntax.NewTIDClock(0)}
	client := testbed.Must(pds.New(localpds.URL, server.Transport()))
	for range size {
		account := client.Account(testbed.Must(client.CreateAccount(b.Context(), pdstest.Signup(""))), "", nil)
		testbed.Check(account.Put(b.Context(), scrobble.Agents, "self", scrobble.Agent("", "", "", time.Now())))
		c.accounts = append(c.accounts, account)
		c.post(account)
	}
	return c
}

func (c *crowd) post(account *pds.Account) {
	record := scrobble.Record{"$type": scrobble.Notes, "text": "the migration is written and all tests pass", "createdAt": syntax.DatetimeNow().String()}
	testbed.Check(account.Put(c.b.Context(), scrobble.Notes, c.keys.Next().String(), record))
}

func teamReader(b *testing.B, url, more string) *testbed.Bed {
	bed := testbed.New(b)
	bed.Config(fmt.Sprintf("[[server]]\nurl = %q\nteam = true\n%s", url, more))
	return bed
}

// BenchmarkTeamCatchUp reads a server for the first time, and then 100 new notes
// at a time, at 1,000 accounts and at 10,000.
func BenchmarkTeamCatchUp(b *testing.B) {
	peak := tool(b, "peak")
	var catchUps []func() time.Duration
	for _, size := range []int{1000, 10_000} {
		crowd := newCrowd(b, size)
		bed := teamReader(b, crowd.url, "")
		var firstMB float64
		first := timed(func() { firstMB = peakMB(peak, bed.Command(testbed.Program("byline"), "sync")) })
		if got := strings.Count(bed.Run("log", "--team", "--json"), "\n"); got != size {
			b.Fatalf("%d notes of %d", got, size)
		}
		postMore := func() {
			for _, account := range crowd.accounts[:100] {
				crowd.post(account)
			}
		}
		catchUps = append(catchUps, func() time.Duration {
			postMore()
			return whole(bed.Command(testbed.Program("byline"), "sync"))
		})
		postMore()
		b.ReportMetric(first.Seconds()*1000/float64(size), fmt.Sprint("first-ms/account@", size))
		b.ReportMetric(firstMB, fmt.Sprint("first-MB@", size))
		b.ReportMetric(peakMB(peak, bed.Command(testbed.Program("byline"), "sync")), fmt.Sprint("catch-up-MB@", size))
	}
	ms := medians(11, catchUps...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms[0], "catch-up-ms@1000")
	b.ReportMetric(ms[1]/ms[0], "x-at-10000")
}

// BenchmarkTeamLatency times a note from the call in one home, through the
// reference PDS, into the journal of another that runs `byline serve`.
func BenchmarkTeamLatency(b *testing.B) {
	url := pdstest.StartReference(b, pdstest.ReferenceOptions{}).URL
	alice, bob := teamReader(b, url, `operator = "alice"`), teamReader(b, url, "")
	agent := workingAgent(alice)
	testbed.StartServer(bob)
	bob.Run("sync")
	h := testbed.Must(app.Open(b.Context(), bob.Home, zerolog.Nop()))
	defer h.Close()
	var samples []time.Duration
	for i := range 50 {
		text := fmt.Sprintf("note-%03d", i)
		samples = append(samples, timed(func() {
			alice.Post(agent, text)
			for len(testbed.Must(h.Journal.Latest(b.Context(), journal.Filter{Team: true, Text: text}, 1))) == 0 {
				time.Sleep(2 * time.Millisecond)
			}
		}))
	}
	slices.Sort(samples)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(samples[len(samples)/2].Seconds()*1000, "ms")
	b.ReportMetric(slices.Max(samples).Seconds()*1000, "worst-ms")
}

// BenchmarkNoteDuringCatchUp times the notes of an agent while its home reads
// 2,000 teammates for the first time, against the same notes afterwards.
func BenchmarkNoteDuringCatchUp(b *testing.B) {
	crowd, bed := newCrowd(b, 2000), testbed.New(b)
	agent := workingAgent(bed)
	post := func() time.Duration { return timed(func() { bed.Post(agent, "reading the schema") }) }
	post()
	bed.Config(fmt.Sprintf("[[server]]\nurl = %q\nteam = true\ndirs = [%q]", crowd.url, os.DevNull))
	done := make(chan error, 1)
	go func() { done <- bed.Command(testbed.Program("byline"), "sync").Run() }()
	var during []time.Duration
	for len(done) == 0 {
		during = append(during, post())
	}
	testbed.Check(<-done)
	slices.Sort(during)
	ms := during[len(during)/2].Seconds() * 1000
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms, "ms")
	b.ReportMetric(slices.Max(during).Seconds()*1000, "worst-ms")
	b.ReportMetric(ms/medians(100, post)[0], "x-alone")
}
