//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

// usedHome is an installed home with an ended session and one that is still open.
type usedHome struct {
	*testbed.Bed
	open    *standin.Agent
	archive string // of the ended session
}

func newUsedHome(t *testing.T, config func() string) usedHome {
	b := newClaudeUser(t).Bed
	b.Run("install", "--allow")
	b.Config(config())
	ended := begin(b, "ended")
	postOnce(b, ended, "first")
	postOnce(b, beginSub(ended, "a"), "second")
	testbed.Must(ended.Stop("An answer."))
	finish(b, ended)
	open := begin(b, "open")
	postOnce(b, open, "third")
	b.Run("sync")
	b.Run("doctor")
	return usedHome{b, open, b.Home.Archive(note.DID(b.Log()[0].DID))}
}

func embedded() string { return "" }

// postOnce posts through a server of its own, so that no process keeps a database open.
func postOnce(b *testbed.Bed, a *standin.Agent, text string) {
	server := testbed.Must(standin.Connect(b.T.Context(), b.Command(testbed.Program("byline"), "mcp")))
	defer server.Close()
	testbed.Must(a.Post(b.T.Context(), server, standin.Fields{"text": text}))
}

// followAdvice requires doctor to name a file and advise a repair, and returns what the repair says.
func (u usedHome) followAdvice(damaged string) string {
	u.T.Helper()
	before := u.Try("doctor")
	wantEqual(u.T, "doctor's exit status", before.Exit, 1)
	wantText(u.T, before.Stdout, damaged, "fix: run `byline repair`")
	report := u.Run("repair")
	u.Run("doctor")
	u.Run("sync")
	wantEqual(u.T, "a second repair", u.Run("repair"), "Nothing is damaged.\n")
	return report
}

// wantWhole requires every note to be there and signed, and the open session to go on.
func (u usedHome) wantWhole() {
	u.T.Helper()
	postOnce(u.Bed, u.open, "fourth")
	wantNotes(u.Bed, "first:published second:published third:published fourth:published")
	wantText(u.T, u.Run("search", "second"), "second")
	export := filepath.Join(u.Root, "export.zip")
	u.Run("export", "--out", export)
	wantText(u.T, u.Run("verify", export), "first", "second", "third", "fourth")
}

// damagePage overwrites the first page of a table or an index.
func damagePage(path, name string) {
	db := testbed.Must(sql.Open("sqlite", path))
	var page, size int64
	testbed.Check(db.QueryRow(`SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?`, name).Scan(&page, &size))
	testbed.Check(db.Close())
	f := testbed.Must(os.OpenFile(path, os.O_WRONLY, 0))
	testbed.Must(f.WriteAt(bytes.Repeat([]byte{0xAB}, int(size)), (page-1)*size))
	testbed.Check(f.Close())
}

func TestRepairOfALostJournal(t *testing.T) {
	for name, lose := range map[string]func(path string){
		"deleted": func(path string) { testbed.Check(os.Remove(path)) },
		"emptied": func(path string) { testbed.Check(os.Truncate(path, 0)) },
		"garbage": func(path string) { testbed.Check(os.WriteFile(path, bytes.Repeat([]byte("junk"), 9000), 0o600)) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUsedHome(t, embedded)
			first := u.Log()[0]
			first.CreatedAt = first.CreatedAt.Truncate(time.Millisecond) // as it is signed
			lose(u.Home.Journal())
			wantText(t, u.followAdvice(u.Home.Journal()), "3 published notes", "Gone:", "final answers")
			u.wantWhole()
			wantEqual(t, "the first note", u.Log()[0], first)
			wantStatuses(u.Bed, "closed closed open")
		})
	}
}

func TestRepairAfterSessionsHaveUsedANewJournal(t *testing.T) {
	u := newUsedHome(t, embedded)
	testbed.Check(os.Remove(u.Home.Journal()))
	finish(u.Bed, begin(u.Bed, "later"))
	u.followAdvice(u.Home.Journal())
	u.wantWhole()
}

func TestRepairOfALostJournalFromAnotherServer(t *testing.T) {
	u := newUsedHome(t, func() string { return serverTable(newRemotePDS(t).URL, `operator = "alice"`) })
	testbed.Check(os.Remove(u.Home.Journal()))
	u.followAdvice(u.Home.Journal())
	u.wantWhole()
	type owned struct{ Operator string }
	for _, n := range testbed.Lines[owned](u.Bed, "log", "--json") {
		wantText(t, n.Operator, "alice")
	}
}

func TestRepairOfADamagedPage(t *testing.T) {
	for _, c := range []struct{ file, table, says string }{
		{"journal.db", "entries", "final answers"},
		{"journal.db", "accounts", "3 accounts"},
		{"journal.db", "agents", "Nothing is gone"},
		{"journal.db", "accounts_agent", "Nothing is gone"},
		{"pds.db", "nodes", "Nothing is gone"},
		{"pds.db", "records", "Nothing is gone"},
	} {
		t.Run(c.file+" "+c.table, func(t *testing.T) {
			u := newUsedHome(t, embedded)
			path := filepath.Join(string(u.Home), c.file)
			damagePage(path, c.table)
			damaged := testbed.Must(os.ReadFile(path))
			wantText(t, u.followAdvice(path), c.says, u.Home.Damaged())
			u.wantWhole()
			kept := testbed.Must(filepath.Glob(filepath.Join(u.Home.Damaged(), "*", c.file)))
			if len(kept) != 1 || !bytes.Equal(testbed.Must(os.ReadFile(kept[0])), damaged) {
				t.Errorf("the damaged file is not kept as it was: %q", kept)
			}
		})
	}
}

func TestRepairKeepsTheOperatorsWord(t *testing.T) {
	for _, c := range [][2]string{{"pds.db", "nodes"}, {"pds.db", "records"}, {"journal.db", "operators"}} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			u := newUsedHome(t, withOperator)
			operator := testbed.Lines[teamLine](u.Bed, "log", "--json")[0].OperatorDID
			path := filepath.Join(string(u.Home), c[0])
			damagePage(path, c[1])
			wantText(t, u.followAdvice(path), "The operator vouches again for 3 accounts")
			postOnce(u.Bed, begin(u.Bed, "later"), "fourth")
			u.Run("sync")
			u.Run("export", "--out", "proof")
			u.Run("verify", "proof", "--operator", operator)
		})
	}
}

func withOperator() string { return serverTable("embedded", `operator = "alice"`) }

func TestAnExportHasItsOperatorWithoutTheEmbeddedServer(t *testing.T) {
	u := newUsedHome(t, withOperator)
	operator := testbed.Lines[teamLine](u.Bed, "log", "--json")[0].OperatorDID
	testbed.Check(os.Remove(u.Home.PDS()))
	u.Run("export", "--out", "proof")
	wantText(t, u.Run("verify", "proof", "--operator", operator), "first", "@alice.test")
}

func TestRepairMakesDerivedRowsAgain(t *testing.T) {
	u := newUsedHome(t, embedded)
	tables := []string{"sessions", "changes", "pruned"}
	for _, table := range tables {
		damagePage(u.Home.Journal(), table)
	}
	u.followAdvice(u.Home.Journal())
	wantEqual(t, "the sessions", len(testbed.Lines[teamLine](u.Bed, "status", "--json")), 2)
	db := testbed.Must(sql.Open("sqlite", u.Home.Journal()))
	defer db.Close()
	for _, table := range tables[1:] {
		var rows int
		testbed.Check(db.QueryRow("SELECT count(*) FROM " + table).Scan(&rows))
		wantEqual(t, "the rows of "+table, rows, 1)
	}
}

func TestRepairKeepsTheTeamsNotes(t *testing.T) {
	for _, table := range []string{"notices", "team_entries", "team_repos", "team_vouches"} {
		t.Run(table, func(t *testing.T) {
			alice, bob, _ := twoHomes(t)
			alice.Post(begin(alice, "s"), "first")
			alice.Run("sync")
			wantTeamLog(bob, "first:alice.test")
			damagePage(bob.Home.Journal(), table)
			bob.Run("repair")
			wantTeamLog(bob, "first:alice.test")
			wantText(t, bob.Run("search", "--team", "--json", "first"), "first")
		})
	}
}

func TestRepairBringsBackNoRetractedNote(t *testing.T) {
	u := newUsedHome(t, embedded)
	doomed := u.Log()[2].ID
	u.Config("a typo") // which keeps the record on the server
	wantFailure(u.Bed, "may still be on", "retract", doomed)
	damagePage(u.Home.Journal(), "entries")
	u.Config("")
	u.Run("repair")
	wantNotes(u.Bed, "first:published second:published")

	wantText(t, u.Run("retract", u.Log()[0].ID), u.Home.Damaged())
}

func TestRepairFinishesARetractionWhoseRecordOfWorkIsLost(t *testing.T) {
	remote := func() string { return serverTable(newRemotePDS(t).URL, "") }
	const inClosedAccount, inOpenAccount = 0, 2
	for _, c := range []struct {
		name, table string
		config      func() string
		doomed      int
	}{
		{"closed", "withdrawals", embedded, inClosedAccount},
		{"open", "withdrawals", embedded, inOpenAccount},
		{"closed and unlisted", "accounts", embedded, inClosedAccount},
		{"open and unlisted", "accounts", embedded, inOpenAccount},
		{"closed on another server", "withdrawals", remote, inClosedAccount},
		{"open on another server", "withdrawals", remote, inOpenAccount},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUsedHome(t, c.config)
			config := string(testbed.Must(os.ReadFile(u.Home.Config())))
			retracted := u.Log()[c.doomed]
			u.Config("a typo") // which keeps the record on the server
			wantFailure(u.Bed, "may still be on", "retract", retracted.ID)
			damagePage(u.Home.Journal(), c.table)
			u.Config(config)
			wantText(t, u.followAdvice(u.Home.Journal()), "The retraction of 1 note")
			u.Run("export", "--out", "proof")
			signed := u.Run("verify", "proof")
			wantText(t, signed, "second")
			if strings.Contains(signed, retracted.Text) {
				t.Errorf("the retracted note is still published:\n%s", signed)
			}
		})
	}
}

func TestACommandThatMeetsDamageNamesTheFix(t *testing.T) {
	u := newUsedHome(t, embedded)
	damagePage(u.Home.Journal(), "entries")
	wantFailure(u.Bed, "run `byline repair`", "log")
}

func TestRepairOfAnArchive(t *testing.T) {
	for name, lose := range map[string]func(path string) error{"deleted": os.Remove, "emptied": func(path string) error { return os.Truncate(path, 0) }} {
		t.Run(name, func(t *testing.T) {
			u := newUsedHome(t, embedded)
			testbed.Check(lose(u.archive))
			wantText(t, u.followAdvice(u.archive), "1 archive saved again", "Nothing is gone")
			u.wantWhole()
		})
	}
}

func TestRepairOfALostEmbeddedServer(t *testing.T) {
	u := newUsedHome(t, embedded)
	notes := u.Log()
	testbed.Check(os.Remove(u.Home.PDS()))
	// The ended session's archives keep their signatures. The open one had no other copy.
	report := u.followAdvice(u.Home.PDS())
	wantText(t, report, "The signing keys of 3 accounts", "The signatures of 1 note", notes[2].ID)
	postOnce(u.Bed, u.open, "fourth")
	wantNotes(u.Bed, "first:published second:published third:published fourth:published")
	wantText(t, u.Run("show", notes[0].ID, "--json"), `"status":"verified"`)
}

func TestWhatWasRemovedOnPurposeIsNoDamage(t *testing.T) {
	for _, config := range []string{"", "[[server]]\nurl = \"embedded\"\n" + keeping, "[[server]]\nurl = \"embedded\"\n" + deleting} {
		t.Run(fmt.Sprintf("%q", config), func(t *testing.T) {
			u := newUsedHome(t, func() string { return config })
			u.Run("retract", "--yes", u.Log()[0].ID)
			u.Run("doctor")
			u.Run("prune", "--before", "0m")
			u.Run("doctor")
			wantEqual(t, "a repair", u.Run("repair"), "Nothing is damaged.\n")
			if log := u.Run("log"); strings.Contains(log, "first") || strings.Contains(log, "second") {
				t.Errorf("a removed note is back:\n%s", log)
			}
		})
	}
}
