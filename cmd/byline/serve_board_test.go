package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

type pageBoard struct {
	Entries []testbed.Note
	Older   bool
	Drafts  []testbed.Note
	Held    int
	Agents  []struct {
		ID        string
		StartedBy string `json:"started_by"`
		Working   bool
	}
	Projects []string
	Sessions []struct{ ID string }
}

func boardOf(s testbed.Server, query string) (board pageBoard) {
	testbed.Check(json.Unmarshal([]byte(s.Call("GET /api/board?"+query).Body), &board))
	return board
}

func TestBoardFiltersAndSaysWhenNothingChanged(t *testing.T) {
	b := parallelBed(t)
	s, lead := testbed.StartServer(b), b.Main("s1", "opus")
	testbed.Must(lead.Start())
	sub := testbed.Must(lead.Spawn("a1", "reviewer", "haiku", "Review"))
	b.Post(sub, "reading the SQL")
	other := *b.Harness
	other.Project = b.UserHome
	b.Post(other.Main("s2", "opus"), "elsewhere")
	b.Run("sync")

	tag := s.Call("GET /api/board").Header.Get("ETag")
	wantReply(t, "no change", s.Call("GET /api/board", "If-None-Match", tag), http.StatusNotModified)
	testbed.Must(sub.Stop(strings.Repeat("é ", 2000) + "Needle"))
	wantReply(t, "a hook's write", s.Call("GET /api/board", "If-None-Match", tag), 200)

	for query, want := range map[string]string{
		"":                                      "3 [{s1  true} {s1+a1 s1 false} {s2  true}] 2 [{s2} {s1}]",
		"session=s2":                            "1 [{s2  true}] 2 [{s2} {s1}]",
		"project=" + url.QueryEscape(b.Project): "2 [{s1  true} {s1+a1 s1 false}] 2 [{s1}]",
		"text=sql+READ":                         "1 [{s1  true} {s1+a1 s1 false}] 2 [{s2} {s1}]",
		"text=%22+OR+*":                         "0 [] 2 [{s2} {s1}]",
	} {
		board := boardOf(s, query)
		if got := fmt.Sprint(len(board.Entries), board.Agents, len(board.Projects), board.Sessions); got != want {
			t.Errorf("?%s gives %s, want %s", query, got, want)
		}
	}
	b.Run("sync")
	answer := boardOf(s, "text=needle").Entries[0]
	if !strings.HasSuffix(answer.Text, "é Needle") || len(answer.Text) > 600 {
		t.Errorf("the excerpt is %q", answer.Text)
	}
	if got, want := s.Call("GET /api/show/"+answer.ID).Body, b.Run("show", answer.ID, "--json"); got != want {
		t.Errorf("the page shows %s\nand the command %s", got, want)
	}
	wantReply(t, "a long search", s.Call("GET /api/board?text="+strings.Repeat("x", 1001)), 400)
	wantReply(t, "a bad status", s.Call("GET /api/counts?evidence=failed,green"), 400)
	wantReply(t, "a bad time", s.Call("GET /api/board?until=noon"), 400)
	wantReply(t, "an unknown id", s.Call("GET /api/show/000"), 404)
}

func TestBoardPagesLoseNoEntryToATie(t *testing.T) {
	const total = 1250
	b := parallelBed(t)
	begin(b, "s1")
	b.Run("sync")
	var answers []home.SpoolItem
	for i := range total {
		answers = append(answers, home.SpoolItem{Kind: home.SpoolAnswer, ID: fmt.Sprint("a", i), Agent: testbed.Must(state.NewKey("s1", "")), At: time.Unix(int64(1+i/7), 0), Text: "same"})
	}
	j := testbed.Must(journal.Open(t.Context(), b.Home.Journal()))
	defer j.Close()
	testbed.Check(j.Import(t.Context(), answers)) // the spool would set their times
	s, seen, pages := testbed.StartServer(b), map[string]bool{}, 0
	for until, older := "", true; older; pages++ {
		board := boardOf(s, "text=same&until="+until)
		for _, e := range board.Entries {
			seen[e.ID], until = true, e.CreatedAt.Format(time.RFC3339Nano)
		}
		older = board.Older
	}
	if board := boardOf(s, "since=1970-01-01T00:00:00Z"); len(board.Entries) < 1000 || len(board.Entries) >= 1007 || !board.Older {
		t.Errorf("the whole history gives %d entries, want 1,000 and their ties", len(board.Entries))
	}
	if len(seen) != total || pages != 12 {
		t.Errorf("%d entries in %d pages, want %d in 12", len(seen), pages, total)
	}
}

func TestBoardListsOnlySoMany(t *testing.T) {
	b := reviewingBed(t)
	lead := b.Main("s1", "opus")
	for i := range 51 {
		b.Post(lead, fmt.Sprint("draft ", i))
	}
	board := boardOf(testbed.StartServer(b), "")
	if len(board.Drafts) != 50 || board.Held != 51 || board.Drafts[0].Text != "draft 0" {
		t.Errorf("%d drafts listed of %d", len(board.Drafts), board.Held)
	}
}

func TestBoardChangesWithAPinAndAPrune(t *testing.T) {
	b := parallelBed(t)
	s := testbed.StartServer(b)
	for _, session := range []string{"first", "pruned", "last"} {
		a := begin(b, session)
		b.Post(a, session)
		finish(b, a)
	}
	for _, args := range [][]string{{"pin", b.Log()[0].DID}, {"pin", b.Log()[2].DID}, {"prune", "--before", "0s"}} {
		tag := s.Call("GET /api/board").Header.Get("ETag")
		b.Run(args...)
		wantReply(t, args[0], s.Call("GET /api/board", "If-None-Match", tag), 200)
	}
}

func TestSearchFindsPhrasesAndNames(t *testing.T) {
	b := parallelBed(t)
	lead := begin(b, "5b1c7e52-0000")
	b.Post(lead, "race, the condition")
	sub := testbed.Must(lead.Spawn("a1f3c9e1", "Reviewer", "haiku", "Review"))
	testbed.Must(sub.Start())
	testbed.Must(sub.Stop(strings.Repeat("the cat sat. ", 400) + "Found The race\ncondition."))
	b.Run("sync")
	s := testbed.StartServer(b)
	answer := boardOf(s, "").Entries[0]
	for search, want := range map[string]int{
		"the race condition": 2, `"the race condition"`: 1, "“race condition” found": 1, `"condition race"`: 0,
		"reviewer": 1, `"reviewer"`: 0, "reviewer absent": 0, "main race": 1, "a1f3c9": 1, "a1f3": 0, "5b1c7e52": 2,
		answer.ID[:8]: 1, answer.DID: 1, strings.TrimPrefix(answer.DID, "did:plc:")[:8]: 1,
	} {
		var counts struct{ Total int }
		testbed.Check(json.Unmarshal([]byte(s.Call("GET /api/counts?text="+url.QueryEscape(search)).Body), &counts))
		wantEqual(t, search, fmt.Sprint(len(boardOf(s, "text="+url.QueryEscape(search)).Entries), counts.Total), fmt.Sprint(want, want))
	}
	wantText(t, boardOf(s, "text=the+race+condition").Entries[0].Text, "The race\ncondition")
	wantText(t, b.Run("search", `"the race condition"`), "The race condition")
	wantEqual(t, "the command's matches", len(testbed.Lines[testbed.Note](b, "search", `"the race condition"`, "--json")), 1)
}

func TestAnAgentWithNoDIDHasASheet(t *testing.T) {
	b := patientBed(t)
	down := faultproxy.New(t, pdstest.Embedded(t).URL)
	down.Set(faultproxy.Always("createAccount", faultproxy.ServerError()))
	b.Config(serverTable(down.URL))
	testbed.Must(beginSub(begin(b, "s1"), "a1").Stop("Nothing to change."))
	s := testbed.StartServer(b)
	agent := boardOf(s, "").Agents[1]
	sheet := s.Call("GET /api/sheet/" + url.PathEscape(agent.ID)).Body
	wantText(t, sheet, "Nothing to change.", "claude --resume s1")
	wantEqual(t, "a DID in it", strings.Contains(sheet, "did:plc:"), false)
}
