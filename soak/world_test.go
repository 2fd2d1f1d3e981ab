//go:build soak && linux

package soak

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const adminPassword = "soak-admin"

// world is one home, its two servers, and the sessions that use them.
type world struct {
	*testbed.Bed
	bin      string // a private copy, by which this run's processes are known
	proxy    *faultproxy.Proxy
	servers  []*server
	sessions []*session
	source   testbed.Source
	teammate *teammate
	deadline time.Time
	upgraded bool // the binaries are those under test, and not the last release's

	mu      sync.Mutex
	counts  map[string]int
	victims map[string][]*os.Process // own children that are at work, by kind
}

// server is a PDS, reached without the proxy.
type server struct {
	name, dir, url string
	transport      http.RoundTripper
}

func newWorld(t *testing.T, b *testbed.Bed, sessions int) *world {
	w := &world{
		Bed: b, bin: filepath.Join(b.Root, "bin"), deadline: time.Now().Add(*limit),
		counts: map[string]int{}, victims: map[string][]*os.Process{},
	}
	remote := &server{name: "remote", dir: filepath.Join(b.Root, "remote"), url: serve(t), transport: new(http.Transport)}
	w.servers = []*server{{name: "embedded", dir: b.Project}, remote}
	w.proxy = faultproxy.New(t, remote.url)
	testbed.Check(os.Mkdir(remote.dir, 0o700))
	w.source, w.teammate = testbed.NewSource(t.TempDir()), newTeammate(t, remote.url)
	for n := range sessions {
		w.sessions = append(w.sessions, w.newSession(n, w.servers[n%2]))
	}
	t.Cleanup(func() {
		for _, s := range w.sessions {
			s.exit()
		}
		for _, p := range w.detachedSyncs() {
			_ = p.Kill()
		}
		for _, what := range slices.Sorted(maps.Keys(w.counts)) {
			t.Logf("%6d %s", w.counts[what], what)
		}
		t.Logf("seed %d", *seed)
	})
	return w
}

// serve runs `byline serve` in a home of its own, and returns its origin.
func serve(t *testing.T) string {
	b := testbed.New(t)
	b.Config(fmt.Sprintf("[[server]]\nurl = 'embedded'\ninvite_code = 'soak'\nadmin_password = %q\n", adminPassword))
	cmd := b.Command(testbed.Program("byline"), "serve", "--listen=127.0.0.1:0")
	cmd.Stderr = os.Stderr
	stdout := testbed.Must(cmd.StdoutPipe())
	testbed.Check(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	link, _, err := bufio.NewReader(stdout).ReadLine()
	testbed.Check(err)
	return "http://" + testbed.Must(url.Parse(string(link))).Host
}

// work keeps every agent busy until trouble returns.
func (w *world) work(trouble func(context.Context)) {
	ctx, stop := context.WithDeadline(w.T.Context(), w.deadline)
	for _, s := range w.sessions {
		s.launch()
	}
	var wg sync.WaitGroup
	for _, a := range w.agents() {
		wg.Go(func() {
			for ctx.Err() == nil {
				a.act()
			}
		})
	}
	wg.Go(func() { w.beTeammate(ctx) })
	trouble(ctx)
	if ctx.Err() != nil {
		w.T.Errorf("the agents and faults were not done in %v", *limit)
	}
	stop()
	wg.Wait()
}

func (w *world) agents() (all []*agent) {
	for _, s := range w.sessions {
		all = append(all, s.agents...)
	}
	return all
}

func (w *world) everyAgentHasPosted() bool {
	return !slices.ContainsFunc(w.agents(), func(a *agent) bool { return !a.posted.Load() })
}

func (w *world) count(what string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts[what]++
}

func (w *world) counted(what string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.counts[what]
}

// await returns once something has happened n more times.
func (w *world) await(ctx context.Context, what string, n int) {
	for goal := w.counted(what) + n; w.counted(what) < goal && ctx.Err() == nil; {
		time.Sleep(2 * time.Millisecond)
	}
}

// require keeps a run in which too little happened from passing.
func (w *world) require(what string, least int) {
	w.T.Helper()
	if n := w.counted(what); n < least {
		w.T.Errorf("the run proves too little: %q happened %d times, want at least %d", what, n, least)
	}
}
