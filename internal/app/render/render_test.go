package render

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// hostile would clear a terminal, reverse the text and start a line of its own.
const hostile = "\x1b[2J\u202e\rforged\n# forged"

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.Local)

func printed(write func(Printer)) string {
	var out strings.Builder
	write(To(&out, Style{}))
	return out.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnEntryHasAHeadingAndItsText(t *testing.T) {
	entry := journal.Entry{
		ID: "abcdefghijklmnop", Kind: journal.Note, Status: journal.Published, CreatedAt: noon,
		DID: "did:plc:0123456789", Model: "opus", Text: "tests pass", Claim: note.Unbacked,
		Verification: &note.Verification{Status: note.Stale, Was: note.Passed, Command: "go test", Scope: note.Full, Own: new(false)},
	}
	wantText(t, printed(func(p Printer) { p.Entry(entry) }),
		"abcdefgh  2026-03-01 12:00:00  main 01234567  opus  stale (go test, full, run by another agent), was passed  claim unbacked\n    tests pass\n")
}

func TestAMatchIsShownWithTheWordsAroundIt(t *testing.T) {
	entry := journal.Entry{Text: strings.Repeat("before ", 100) + "Café\n" + strings.Repeat("after ", 100)}
	var out strings.Builder
	To(&out, Style{on: true}).Match(entry, "cafe")
	_, excerpt, _ := strings.Cut(out.String(), "\n    ")
	if !strings.Contains(excerpt, "before \x1b[1mCafé\x1b[0m after") || len(excerpt) > 200 {
		t.Errorf("got %q", excerpt)
	}
}

func TestATeammatesAgentGoesOnlyUnderItsOwnOperatorsEarlierAgent(t *testing.T) {
	agent := func(operator string, did, parent note.DID) journal.Agent {
		return journal.Agent{DID: did, Parent: parent, Type: "agent", Owner: journal.Owner{Team: true, Operator: operator}}
	}
	agents := []journal.Agent{
		agent("alice", "a", "b"), // it names its own child
		agent("alice", "b", "a"),
		agent("alice", "c", "a"),
		agent("bob", "d", "a"),
	}
	wantText(t, printed(func(p Printer) { p.Tree(agents) }), `agent  a  @alice
├─ agent  b  @alice
└─ agent  c  @alice
agent  d  @bob
`)
}

func TestForeignTextCannotActOnATerminal(t *testing.T) {
	owner := journal.Owner{Team: true, Operator: hostile}
	entry := journal.Entry{
		Text: hostile, Emoji: hostile, Model: hostile, AgentType: hostile, Branch: hostile, Owner: owner, Claim: hostile,
		Verification: &note.Verification{Status: hostile, Command: hostile, Own: new(true)},
	}
	agent := journal.Agent{DID: hostile, Type: hostile, Task: hostile, Branch: hostile, Project: hostile, Owner: owner}
	for name, write := range map[string]func(Printer){
		"an entry": func(p Printer) { p.Entry(entry) },
		"a match":  func(p Printer) { p.Match(entry, "forged") },
		"a tree":   func(p Printer) { p.Tree([]journal.Agent{agent}) },
		"a blame":  func(p Printer) { p.Blame([]commits.Line{{Number: 1, Text: "\x1b[2Jforged", GitAuthor: hostile}}) },
	} {
		text := printed(write)
		acts := strings.ContainsFunc(strings.ReplaceAll(text, "\n", ""), plain.Active)
		if acts || strings.Contains(text, "\n# forged") || !strings.Contains(text, "forged") {
			t.Errorf("%s is %q", name, text)
		}
	}
}

func TestAJSONLineIsInertAndDecodesToTheSameText(t *testing.T) {
	var out strings.Builder
	testbed.Check(JSONLine(&out, hostile+"<&>"))
	wantText(t, out.String(), `"\u001b[2J\u202e\rforged\n# forged<&>"`+"\n")
	var decoded string
	testbed.Check(json.Unmarshal([]byte(out.String()), &decoded))
	wantText(t, decoded, hostile+"<&>")
}

func TestMarkdownHoldsATaskOnlyWhenAsked(t *testing.T) {
	author := &commits.Author{Agent: journal.Agent{Task: "ask @someone", SessionID: "session-1"}, Files: []string{"a`b.go"}}
	reports := []commits.Report{{Agents: []*commits.Author{author}}}
	var public, private strings.Builder
	Markdown(&public, reports, false)
	Markdown(&private, reports, true)
	if text := public.String(); !strings.Contains(text, "`` a`b.go ``") || strings.Contains(text, "someone") || strings.Contains(text, "session-1") {
		t.Errorf("the public report is:\n%s", text)
	}
	if text := private.String(); !strings.Contains(text, "in session `session-1`, with the task `ask @someone`") {
		t.Errorf("the private report is:\n%s", text)
	}
}

func TestOnlyYesConfirms(t *testing.T) {
	for answer, want := range map[string]bool{"y\n": true, " YES \r\n": true, "\n": false, "": false, "yesterday\n": false} {
		if got := Confirm(strings.NewReader(answer), &strings.Builder{}, "Go on?"); got != want {
			t.Errorf("%q gave %v", answer, got)
		}
	}
}

func TestCodexSessionsOfOneMinuteHaveDifferentShortIDs(t *testing.T) {
	wantText(t, short("01a2cd53-0b1c-7d20-8a55-3f1e2d4c5b6a"), "01a2cd53-0b1c")
	wantText(t, short("01a2cd53-9e07-7a41-9c03-7b8a9d0e1f2c"), "01a2cd53-9e07")
	wantText(t, short("5f0c1d2e-9e07-4a41-9c03-7b8a9d0e1f2c"), "5f0c1d2e")
}
