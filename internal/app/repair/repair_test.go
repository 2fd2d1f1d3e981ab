package repair

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

const pageSize = 4096

func copyOf(t *testing.T, folder string) home.Dir {
	dir := filepath.Join(t.TempDir(), "home")
	testbed.Check(os.CopyFS(dir, os.DirFS(folder)))
	return home.Dir(dir)
}

// releasedHome is a home with notes, answers, checks and edits, as version 2 of the journal has them.
func releasedHome(t *testing.T) home.Dir {
	dir := copyOf(t, filepath.Join(testbed.Repo(), "cmd/byline/testdata/formats/2/home"))
	testbed.Check(os.WriteFile(dir.Config(), []byte("[[server]]\nurl = 'embedded'\nretention = '876000h'\n"), 0o600))
	return dir
}

// upgradedHome has its tables on other pages than a new journal has.
func upgradedHome(t *testing.T) home.Dir {
	dir := releasedHome(t)
	h := testbed.Must(app.Open(t.Context(), dir, zerolog.Nop()))
	defer h.Close()
	testbed.Check(h.Sync(t.Context()))
	testbed.Check(h.Import(t.Context())) // what upgrading the ledger has spooled
	return dir
}

// newHome has the rows of an upgraded home in a journal that was made at the current version.
func newHome(t *testing.T) home.Dir {
	dir := upgradedHome(t)
	old := dir.Journal() + ".old"
	testbed.Check(os.Rename(dir.Journal(), old))
	testbed.Check(testbed.Must(journal.Open(t.Context(), dir.Journal())).Close())
	db := testbed.Must(sql.Open("sqlite", dir.Journal()))
	defer db.Close()
	db.SetMaxOpenConns(1)
	testbed.Must(db.Exec(`ATTACH ? AS old`, old))
	for _, table := range append([]string{"agents", "accounts"}, onlyInTheJournal...) {
		columns := query(old, `SELECT group_concat(name) FROM pragma_table_info(?)`, table)[0]
		testbed.Must(db.Exec(fmt.Sprintf(`INSERT OR REPLACE INTO %[1]s (%[2]s) SELECT %[2]s FROM old.%[1]s`, table, columns)))
	}
	return dir
}

func query(path, text string, args ...any) (values []string) {
	db := testbed.Must(sql.Open("sqlite", path))
	defer db.Close()
	rows := testbed.Must(db.Query(text, args...))
	defer rows.Close()
	for rows.Next() {
		var value string
		testbed.Check(rows.Scan(&value))
		values = append(values, value)
	}
	testbed.Check(rows.Err())
	return values
}

// onlyInTheJournal are tables with rows that no other file could bring back.
var onlyInTheJournal = []string{"entries", "checks", "edits", "edit_keys", "repositories", "waits"}

// history returns every value in those tables.
func history(t *testing.T, dir home.Dir) (rows []string) {
	for _, table := range onlyInTheJournal {
		values := query(dir.Journal(), `SELECT group_concat('quote("' || name || '")') FROM pragma_table_info(?)`, table)[0]
		found := query(dir.Journal(), `SELECT concat_ws(' ', ?, `+values+`) FROM `+table+` ORDER BY 1`, table)
		if len(found) == 0 {
			t.Errorf("%s has no rows", table)
		}
		rows = append(rows, found...)
	}
	return rows
}

// span is a range of a file's bytes.
type span struct{ start, length int }

func page(number string) span {
	var n int
	testbed.Must(fmt.Sscan(number, &n))
	return span{start: (n - 1) * pageSize, length: pageSize}
}

func overwrite(path string, with byte, spans ...span) {
	file := testbed.Must(os.OpenFile(path, os.O_WRONLY, 0))
	defer file.Close()
	for _, s := range spans {
		testbed.Must(file.WriteAt(bytes.Repeat([]byte{with}, s.length), int64(s.start)))
	}
}

// mustRepair requires that damage is found, that it is gone after a repair, and that the damaged file is kept.
func mustRepair(t *testing.T, dir home.Dir, damaged string) Report {
	t.Helper()
	before := testbed.Must(os.ReadFile(damaged))
	if faults := testbed.Must(Find(t.Context(), dir)); len(faults) == 0 || !strings.Contains(faults[0], damaged) {
		t.Fatalf("found %q, want damage in %s", faults, damaged)
	}
	report, err := Run(t.Context(), dir, zerolog.Nop())
	if err != nil {
		t.Fatal(err)
	}
	if faults := testbed.Must(Find(t.Context(), dir)); len(faults) > 0 {
		t.Errorf("after the repair: %q", faults)
	}
	if kept, _ := os.ReadFile(filepath.Join(report.Aside, filepath.Base(damaged))); !bytes.Equal(kept, before) {
		t.Error("the damaged file was not kept as it was")
	}
	return report
}

func wantHistory(t *testing.T, dir home.Dir, want []string) {
	t.Helper()
	got := history(t, dir)
	for _, row := range want {
		if !slices.Contains(got, row) {
			t.Errorf("the journal has lost %s", row)
		}
	}
	if len(got) != len(want) {
		t.Errorf("the journal has %d rows, want %d", len(got), len(want))
	}
}

func TestADamagedHeaderOrSchemaCostsNoHistory(t *testing.T) {
	t.Parallel()
	for kind, makeHome := range map[string]func(*testing.T) home.Dir{"new": newHome, "upgraded": upgradedHome} {
		sound := makeHome(t)
		want := history(t, sound)
		cases := map[string][]span{
			"the first 16 bytes":  {{length: 16}},
			"the version":         {{start: 60, length: 4}},
			"the header":          {{length: 100}},
			"the first two pages": {{length: 2 * pageSize}},
		}
		for _, number := range query(sound.Journal(), `SELECT pageno FROM dbstat WHERE name = 'sqlite_schema'`) {
			cases["page "+number] = []span{page(number)}
			cases["the whole schema"] = append(cases["the whole schema"], page(number))
		}
		for name, spans := range cases {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				dir := copyOf(t, string(sound))
				overwrite(dir.Journal(), 0, spans...)
				report := mustRepair(t, dir, dir.Journal())
				wantHistory(t, dir, want)
				// With no part of the schema left, two small tables of one shape cannot be told apart.
				partIsLeft := name != "the whole schema" && name != "the first two pages"
				if partIsLeft && len(report.Gone) > 0 {
					t.Errorf("reported as gone: %q", report.Gone)
				}
			})
		}
	}
}

func TestAnOlderJournalIsRepairedAndUpgraded(t *testing.T) {
	t.Parallel()
	const answersAndChecks = `SELECT text FROM entries WHERE kind = 'answer' UNION SELECT tree FROM checks ORDER BY 1`
	want := query(upgradedHome(t).Journal(), answersAndChecks)
	for _, length := range []int{16, pageSize} {
		dir := releasedHome(t)
		overwrite(dir.Journal(), 0, span{length: length})
		mustRepair(t, dir, dir.Journal())
		if got := query(dir.Journal(), answersAndChecks); !slices.Equal(got, want) {
			t.Errorf("without %d bytes it has %q, want %q", length, got, want)
		}
	}
}

func TestWhatIsOnlyInTheLogOutlastsADamagedSchema(t *testing.T) {
	t.Parallel()
	running := upgradedHome(t)
	h := testbed.Must(app.Open(t.Context(), running, zerolog.Nop()))
	defer h.Close()
	run := journal.Run{Source: "ci", ID: "in-the-log"}
	testbed.Must(h.Journal.AddWait(t.Context(), run, note.Actor{}, 1<<60))
	dir := copyOf(t, string(running))
	overwrite(dir.Journal(), 0xAB, span{length: pageSize})
	testbed.Must(Run(t.Context(), dir, zerolog.Nop()))
	if runs := query(dir.Journal(), `SELECT run FROM waits`); !slices.Contains(runs, string(run.ID)) {
		t.Errorf("the waits are for %q", runs)
	}
}

func TestANewerJournalWithADamagedHeaderIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := upgradedHome(t)
	query(dir.Journal(), `PRAGMA user_version = 99`)
	overwrite(dir.Journal(), 0, span{length: 16})
	before := testbed.Must(os.ReadFile(dir.Journal()))
	if _, err := Run(t.Context(), dir, zerolog.Nop()); !errors.Is(err, disk.ErrNewer) {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(testbed.Must(os.ReadFile(dir.Journal())), before) {
		t.Error("the journal was changed")
	}
}

func TestTheEmbeddedServerKeepsItsKeysWithoutItsFirstPage(t *testing.T) {
	t.Parallel()
	dir := upgradedHome(t)
	const keys = `SELECT did || hex(key) FROM accounts ORDER BY 1`
	want := query(dir.PDS(), keys)
	overwrite(dir.PDS(), 0, page("1"))
	report := mustRepair(t, dir, dir.PDS())
	if got := query(dir.PDS(), keys); !slices.Equal(got, want) || len(report.Gone) > 0 {
		t.Errorf("%d of %d keys are left, and gone are %q", len(got), len(want), report.Gone)
	}
}

func TestLostRowsAreReported(t *testing.T) {
	t.Parallel()
	for name, schemaToo := range map[string]bool{"a table": false, "a table and the schema": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := upgradedHome(t)
			pages := query(dir.Journal(), `SELECT pageno FROM dbstat WHERE name = 'checks' OR name = 'sqlite_schema' AND ?`, schemaToo)
			for _, number := range pages {
				overwrite(dir.Journal(), 0xAB, page(number))
			}
			if gone := mustRepair(t, dir, dir.Journal()).Gone; !strings.Contains(strings.Join(gone, "\n"), `table "checks"`) {
				t.Errorf("gone are %q", gone)
			}
		})
	}
}

func TestASoundHomeIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	dir := upgradedHome(t)
	want := history(t, dir)
	report := testbed.Must(Run(t.Context(), dir, zerolog.Nop()))
	if len(report.Restored)+len(report.Gone) > 0 || report.Aside != "" {
		t.Errorf("got %+v", report)
	}
	wantHistory(t, dir, want)
}
