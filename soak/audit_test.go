//go:build soak && linux

package soak

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// settle ends the faults, and requires one sync to put every account right.
func (w *world) settle() {
	w.proxy.Set(nil)
	for _, s := range w.sessions {
		s.disconnect(s.mcp)
	}
	w.teammate.Run("sync")
	w.Run("sync")
	// The file is not kept open, which would spare the others its recovery.
	embedded := testbed.Must(localpds.Open(w.T.Context(), w.Home.PDS()))
	defer embedded.Close()
	w.servers[0].url, w.servers[0].transport = localpds.URL, embedded.Transport()
	w.checkAccounts()
	w.checkNotes()
	w.checkRuns()
	w.checkTeam()
	w.checkPast()
}

// audit ends every session, and checks all that is left.
func (w *world) audit() {
	for n, s := range w.sessions {
		s.end(n%4 < 2)
	}
	w.settle()
	w.checkExport()
	w.checkLitter()
	wantSound(w.Bed)
}

func wantSound(b *testbed.Bed) {
	if report := b.Try("doctor").Stdout; !strings.Contains(report, "are sound, and agree") {
		b.T.Errorf("doctor finds damage:\n%s", report)
	}
}

// checkLitter requires what killed processes left to be gone, once it is old.
func (w *world) checkLitter() {
	testbed.Eventually(w.T, "the detached syncs to end", func() bool { return len(w.detachedSyncs()) == 0 })
	litter := func() (paths []string) {
		for _, dir := range []string{w.Home.Work(), w.Home.Spool(), filepath.Join(w.Home.State(), "live")} {
			paths = append(paths, testbed.Must(filepath.Glob(filepath.Join(dir, "*")))...)
		}
		return paths
	}
	for _, path := range litter() {
		testbed.Check(os.Chtimes(path, time.Time{}, time.Now().AddDate(0, -1, 0)))
	}
	if w.Run("sync"); len(litter()) > 0 {
		w.T.Errorf("these would stay for ever: %v", litter())
	}
}

// checkAccounts compares the agents, byline's list and the servers' own.
func (w *world) checkAccounts() {
	t, listed := w.T, map[string][]testbed.Agent{}
	for _, a := range w.Agents() {
		listed[a.SessionID+"/"+a.AgentID] = append(listed[a.SessionID+"/"+a.AgentID], a)
	}
	hosted := map[*server]map[string]bool{}
	for _, s := range w.servers {
		hosted[s] = s.accounts()
	}
	for _, a := range w.agents() {
		rows := listed[a.String()]
		if len(rows) != 1 || rows[0].DID != a.did {
			t.Errorf("%v was stamped with %q, and is listed as %+v", a, a.did, rows)
			continue
		}
		active, held := hosted[a.session.server][a.did]
		delete(hosted[a.session.server], a.did)
		if !held || rows[0].Status != map[bool]string{true: "open", false: "closed"}[active] {
			t.Errorf("%v is listed as %s, but its server says held %v, active %v", a, rows[0].Status, held, active)
		}
		// A subagent's event can show that its session has begun.
		if implied := a.ID == "" && a.session.harness != nil; a.life == ended && active && !implied {
			t.Errorf("%v has ended, and its account is open", a)
		} else if a.life == running && !active {
			t.Errorf("%v is running, and its account is closed", a)
		}
	}
	delete(hosted[w.servers[1]], w.teammate.Agents()[0].DID)
	type owned struct {
		Operator string `json:"operator_did"`
	}
	for _, a := range testbed.Lines[owned](w.Bed, "agents", "--all", "--json") {
		delete(hosted[w.servers[1]], a.Operator)
	}
	for s, strays := range hosted {
		if len(strays) > 0 {
			t.Errorf("the %s server holds accounts of no agent: %v", s.name, strays)
		}
	}
}

// checkNotes compares what agents were told, the log and the servers' records.
func (w *world) checkNotes() {
	t, logged := w.T, map[string][]record{}
	for _, n := range w.Log() {
		if n.Status == "retracted" {
			continue
		} else if n.Status != "published" {
			t.Errorf("%q is %s", n.Text, n.Status)
		}
		r := record{URI: n.URI}
		r.Value.Text = n.Text
		logged[n.DID] = append(logged[n.DID], r)
	}
	for _, a := range w.agents() {
		rest := logged[a.did]
		if served := a.session.server.notes(a.did); !slices.Equal(served, rest) {
			t.Errorf("%v: the log has %v, and the server %v", a, rest, served)
		}
		delete(logged, a.did)
		// A note whose call was cut off may be there or not, but only in its place.
		for _, n := range a.sent {
			if len(rest) > 0 && rest[0].Value.Text == n.text && !n.retracted {
				rest = rest[1:]
			} else if n.acknowledged {
				t.Errorf("%q was acknowledged, and is missing or out of order", n.text)
			}
		}
		if len(rest) > 0 {
			t.Errorf("%v has notes that are repeated, retracted, out of order or not its own: %v", a, rest)
		}
	}
	if len(logged) > 0 {
		t.Errorf("notes of no agent: %v", logged)
	}
}

// checkExport also shows that each archive was taken after the last note.
func (w *world) checkExport() {
	notes := map[string]int{}
	for _, n := range w.Log() {
		if n.Status != "retracted" {
			notes[n.DID]++
		}
	}
	file := filepath.Join(w.Root, "all.byline")
	w.Run("export", "--out", file)
	w.Run("verify", file)
	report := testbed.Must(bundle.Verify(w.T.Context(), file))
	if len(report.Repos) != len(w.agents())+1 {
		w.T.Errorf("the export has %d repositories for %d agents and their operator", len(report.Repos), len(w.agents()))
	}
	for _, repo := range report.Repos {
		if repo.Notes != notes[repo.DID] {
			w.T.Errorf("the export has %d of the %d notes of %s", repo.Notes, notes[repo.DID], repo.DID)
		}
	}
}

type record struct {
	URI   string
	Value struct{ Text string }
}

type page struct {
	Cursor  string
	Records []record
	Repos   []struct {
		DID    string
		Active bool
	}
}

// list reads every page of a query, as the admin, who can see closed accounts.
func (s *server) list(endpoint string, query url.Values) (all page) {
	for {
		req := testbed.Must(http.NewRequest(http.MethodGet, s.url+"/xrpc/"+endpoint+"?"+query.Encode(), nil))
		req.SetBasicAuth("admin", adminPassword)
		resp, err := s.transport.RoundTrip(req)
		testbed.Check(err)
		var p page
		testbed.Check(json.NewDecoder(resp.Body).Decode(&p))
		if resp.Body.Close(); resp.StatusCode != http.StatusOK {
			panic(req.URL.String() + ": " + resp.Status)
		}
		all.Records, all.Repos = append(all.Records, p.Records...), append(all.Repos, p.Repos...)
		if query.Set("cursor", p.Cursor); p.Cursor == "" {
			return all
		}
	}
}

// accounts says of each DID on the server whether it is active.
func (s *server) accounts() map[string]bool {
	active := map[string]bool{}
	for _, repo := range s.list("com.atproto.sync.listRepos", url.Values{}).Repos {
		active[repo.DID] = repo.Active
	}
	return active
}

func (s *server) notes(did string) []record {
	return s.list("com.atproto.repo.listRecords", url.Values{"repo": {did}, "collection": {string(scrobble.Notes)}, "reverse": {"true"}}).Records
}
