//go:build bench

package bench

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

type servedPast struct {
	*testbed.Bed
	server testbed.Server
}

func servePast(b *testing.B, agents, notes int) servedPast {
	bed := testbed.New(b)
	seedHistory(bed, agents, notes)
	workingAgent(bed)
	bed.Run("sync")
	return servedPast{bed, testbed.StartServer(bed)}
}

// get times calls to the API, one after another.
func (p servedPast) get(paths ...string) func() time.Duration {
	return func() time.Duration {
		return timed(func() {
			for _, path := range paths {
				if reply := p.server.Call("GET /api/" + strings.Replace(path, "PROJECT", url.QueryEscape(p.Project), 1)); reply.Status != http.StatusOK {
					panic(path + " gave " + reply.Body)
				}
			}
		})
	}
}

func (p servedPast) poll() func() time.Duration {
	tag := p.server.Call("GET /api/overview").Header.Get("ETag")
	return func() time.Duration {
		return timed(func() {
			if reply := p.server.Call("GET /api/overview", "If-None-Match", tag); reply.Status != http.StatusNotModified {
				panic("a poll gave " + reply.Body)
			}
		})
	}
}

// firstCount times a search's counts when the server has not kept them.
func (p servedPast) firstCount(query string) func() time.Duration {
	until := time.Now().Add(24 * time.Hour).UTC()
	return func() time.Duration {
		until = until.Add(time.Second)
		return p.get("counts?" + query + "&until=" + until.Format(time.RFC3339))()
	}
}

// BenchmarkPage compares the server's answers at 100,000 notes and at 100: the
// list, and then the counts, which the server keeps until the history changes.
// An idle poll must not grow. A filter's time may follow what it selects.
func BenchmarkPage(b *testing.B) {
	small, large := servePast(b, 10, 100), servePast(b, 10_000, 100_000)
	ratio(b, "1000x/idle poll", "x-time", 61, large.poll(), small.poll())
	opening := []string{"version", "overview", "board", "lanes?session=past-0", "counts"}
	ratio(b, "1000x/open", "x-time", 61, large.get(opening...), small.get(opening...))
	lastWeek := time.Now().AddDate(0, 0, -7).UTC().Format(time.RFC3339)
	for _, c := range [][2]string{
		{"session", "session=past-0"},
		{"project", "project=PROJECT"},
		{"agent", "agent=main"},
		{"branch", "branch=none"},
		{"evidence", "evidence=unverified,stale"},
		{"claim", "claim=unbacked,contradicted"},
		{"time", "from=" + lastWeek},
		{"common word", "text=migration"},
		{"nearly every note", "text=ing"}, // only here do both homes fill a page with matches
		{"absent word", "text=zebra"},
		{"id", "text=past-0"},
		{"all at once", "text=migration&project=PROJECT&evidence=unverified&from=" + lastWeek},
	} {
		view := []string{"board?" + c[1], "counts?" + c[1]}
		ratio(b, "1000x/"+c[0], "x-time", 11, large.get(view...), small.get(view...))
	}
	for _, c := range [][2]string{{"everything", ""}, {"a common word", "text=migration"}} {
		ratio(b, "1000x/first count of "+c[0], "x-time", 3, large.firstCount(c[1]), small.firstCount(c[1]))
	}
}
