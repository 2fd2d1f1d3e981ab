//go:build bench

package bench

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/servetest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

type servedPast struct {
	*testbed.Bed
	server servetest.Server
}

func servePast(b *testing.B, agents, notes int) servedPast {
	bed := testbed.New(b)
	seedHistory(bed, agents, notes)
	workingAgent(bed)
	bed.Run("sync")
	return servedPast{bed, servetest.Start(bed)}
}

func (p servedPast) board(query, tag string, want int) func() time.Duration {
	request := "GET /api/board?" + strings.Replace(query, "PROJECT", url.QueryEscape(p.Project), 1)
	return func() time.Duration {
		return timed(func() {
			if reply := p.server.Call(request, "If-None-Match", tag); reply.Status != want || tag == "" && !strings.Contains(reply.Body, `"entries"`) {
				panic(request + " gave " + reply.Body)
			}
		})
	}
}

func (p servedPast) poll() func() time.Duration {
	return p.board("", p.server.Call("GET /api/board").Header.Get("ETag"), http.StatusNotModified)
}

// BenchmarkPage compares the server's answers at 100,000 notes and at 100. On
// opening, the browser gets 100 entries from each, so its own work is the same.
func BenchmarkPage(b *testing.B) {
	small, large := servePast(b, 10, 100), servePast(b, 10_000, 100_000)
	ratio(b, "1000x/idle poll", "x-time", 61, large.poll(), small.poll())
	for _, c := range [][2]string{{"open", ""}, {"session", "session=past-0"}, {"project", "project=PROJECT"}, {"common word", "text=migration"}} {
		ratio(b, "1000x/"+c[0], "x-time", 61, large.board(c[1], "", http.StatusOK), small.board(c[1], "", http.StatusOK))
	}
}
