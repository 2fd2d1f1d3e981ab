package journal

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// releasedVersions are the versions of which the project keeps a journal.
var releasedVersions = []int{1, 2}

// releasedJournal returns the path of a copy of a journal that a release wrote.
func releasedJournal(t *testing.T, version int) string {
	fixture := fmt.Sprintf("cmd/byline/testdata/formats/%d/home/journal.db", version)
	released := testbed.Must(os.ReadFile(filepath.Join(testbed.Repo(), fixture)))
	path := filepath.Join(t.TempDir(), "journal.db")
	testbed.Check(os.WriteFile(path, released, 0o600))
	return path
}

// openAsItIs opens a journal of an old version without upgrading it.
func openAsItIs(t *testing.T, path string, version int) *sqlite.DB {
	return testbed.Must(sqlite.Open(t.Context(), path, sqlite.Schema{Upgrades: make([]sqlite.Step, version-1)}))
}

func column(t *testing.T, db *sqlite.DB, query string, args ...any) []string {
	t.Helper()
	return testbed.Must(sqlite.All(t.Context(), db, sqlite.One[string], query, args...))
}

func TestUpgradedSchemaEqualsAFreshOne(t *testing.T) {
	t.Parallel()
	fresh := testbed.Must(Open(t.Context(), filepath.Join(t.TempDir(), "journal.db")))
	defer fresh.Close()
	for _, version := range releasedVersions {
		upgraded := testbed.Must(Open(t.Context(), releasedJournal(t, version)))
		defer upgraded.Close()
		for _, query := range []string{
			`SELECT concat_ws(' ', type, name, tbl_name, sql) FROM sqlite_schema ORDER BY name`,
			`SELECT concat_ws(' ', user_version, auto_vacuum, journal_mode) FROM pragma_user_version, pragma_auto_vacuum, pragma_journal_mode`,
			`SELECT concat_ws(' ', k, v) FROM words_config WHERE k != 'automerge'`,
			`PRAGMA integrity_check`,
		} {
			got := column(t, upgraded.db, query)
			want := column(t, fresh.db, query)
			if !slices.Equal(got, want) {
				t.Errorf("upgraded from %d:\n%s\nfresh:\n%s", version, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	}
}

// This also fails if a released column is dropped or renamed, which would lose
// its values, or if an entry's verdict is made anew.
func TestUpgradeKeepsEveryValue(t *testing.T) {
	t.Parallel()
	const index = "words_data WHERE id != 10" // that row counts the changes to the index's settings
	inVersion1 := []string{"agents", "accounts", "entries", "changes", "endpoints", "outbox", "notices", "sqlite_sequence", index}
	newInVersion2 := []string{
		"edits", "edit_keys", "repositories", "withdrawals", "erasures", "operators", "pruned", "waits", "hints",
		"sessions", "signals", "team_servers", "team_repos", "team_vouches", "team_entries",
	}
	for version, tables := range map[int][]string{1: inVersion1, 2: slices.Concat(inVersion1, newInVersion2)} {
		old := openAsItIs(t, releasedJournal(t, version), version)
		defer old.Close()
		upgraded := testbed.Must(Open(t.Context(), releasedJournal(t, version)))
		defer upgraded.Close()
		for _, rows := range tables {
			table, _, _ := strings.Cut(rows, " ")
			values := column(t, old, `SELECT 'quote("' || name || '")' FROM pragma_table_info(?)`, table)
			query := `SELECT concat_ws(', ', ` + strings.Join(values, ", ") + `) FROM ` + rows
			kept := column(t, upgraded.db, query)
			for _, row := range column(t, old, query) {
				if !slices.Contains(kept, row) {
					t.Errorf("%s of version %d lost the row %s", table, version, row)
				}
			}
		}
		if found := testbed.Must(upgraded.Latest(t.Context(), Filter{Text: "closed agent"}, 0)); len(found) != 1 {
			t.Errorf("in version %d, a search found %v", version, found)
		}
	}
}

func TestUpgradeJudgesOldClaims(t *testing.T) {
	t.Parallel()
	path := releasedJournal(t, 1)
	old := openAsItIs(t, path, 1)
	testbed.Must(old.Exec(t.Context(), `DROP TRIGGER entries_words_are_final`))
	want := map[note.Status]note.Claim{note.Passed: note.Backed, note.Failed: note.Contradicted, note.Stale: note.Unbacked}
	ids := column(t, old, `SELECT id FROM entries`)
	for i, status := range slices.Sorted(maps.Keys(want)) {
		v := &note.Verification{Status: status, Kind: note.Test, Scope: note.Full, Command: "go test"}
		testbed.Must(old.Exec(t.Context(), `UPDATE entries SET text = 'All tests pass.', scene = '{}', verification = ? WHERE id = ?`, sqlite.JSON(v), ids[i]))
	}
	testbed.Check(old.Close())

	upgraded := testbed.Must(Open(t.Context(), path))
	defer upgraded.Close()
	got := map[note.Status]note.Claim{}
	for _, e := range testbed.Must(upgraded.Latest(t.Context(), Filter{}, 0)) {
		if e.Claim != "" {
			got[e.Verification.Status] = e.Claim
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Otherwise a repair would not bring the lost notes back from their signed copies.
func TestUpgradeTakesNoLostEntryForAPrunedOne(t *testing.T) {
	t.Parallel()
	path := releasedJournal(t, 1)
	old := openAsItIs(t, path, 1)
	testbed.Must(old.Exec(t.Context(), `DROP TRIGGER entries_words_are_final`))
	testbed.Must(old.Exec(t.Context(), `UPDATE entries SET text = hex(zeroblob(1000))`)) // so that they fill several pages
	var page, size int64
	const firstLeaf = `SELECT pageno, pgsize FROM dbstat WHERE name = 'entries' AND pagetype = 'leaf' ORDER BY path LIMIT 1`
	testbed.Check(old.QueryRow(t.Context(), firstLeaf).Scan(&page, &size))
	testbed.Check(old.Close())
	file := testbed.Must(os.OpenFile(path, os.O_WRONLY, 0))
	testbed.Must(file.WriteAt(make([]byte, size), (page-1)*size))
	testbed.Check(file.Close())

	losses := testbed.Must(Salvage(t.Context(), path, t.TempDir(), func(state.Key) state.Agent { return state.Agent{} }))
	upgraded := testbed.Must(Open(t.Context(), path))
	defer upgraded.Close()
	if kept := column(t, upgraded.db, `SELECT id FROM entries`); losses.Rows["entries"] == 0 || len(kept) == 0 {
		t.Fatalf("lost %v and kept %v, but only some entries should be lost", losses, kept)
	}
	if before := testbed.Must(upgraded.PrunedBefore(t.Context())); !before.IsZero() {
		t.Errorf("entries from before %v count as pruned", before)
	}
}
