package sqlite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const (
	familyV1 = `
CREATE TABLE parents (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, dropped TEXT);
CREATE TABLE children (parent INTEGER REFERENCES parents ON DELETE CASCADE, name TEXT);
CREATE INDEX by_parent ON children (parent);
CREATE TABLE counter (n);
INSERT INTO counter VALUES (0);
CREATE TRIGGER counting AFTER INSERT ON parents BEGIN UPDATE counter SET n = n + 1; END;
CREATE VIRTUAL TABLE words USING fts5 (text, content = '');`

	familyRows = `
INSERT INTO parents (name, dropped) VALUES ('a', 'x'), ('b', 'y'), ('c', 'z');
DELETE FROM parents WHERE name = 'c';
INSERT INTO children VALUES (1, 'of a'), (2, 'of b');
INSERT INTO words (rowid, text) VALUES (7, 'hello');`
)

var familyV2 = strings.Replace(familyV1, "dropped TEXT", "added TEXT NOT NULL DEFAULT ''", 1) + `
CREATE TABLE seeded (n);
INSERT INTO seeded VALUES (5);`

// oldFamily returns the path of a file at version 1.
func oldFamily(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "db")
	testbed.Check(testbed.Must(Open(t.Context(), path, Schema{Create: familyV1 + familyRows})).Close())
	return path
}

func upgradeTo(steps ...Step) Schema {
	return Schema{Create: familyV2, Upgrades: []Step{Rebuild(familyV2, steps...)}}
}

func wantValue(t *testing.T, db *DB, query, want string) {
	t.Helper()
	if got, err := One[string](db.QueryRow(t.Context(), query)); got != want || err != nil {
		t.Errorf("%s gave %q, %v; want %q", query, got, err, want)
	}
}

func wantOldFamily(t *testing.T, path string) {
	t.Helper()
	db := testbed.Must(Open(t.Context(), path, Schema{Create: familyV1}))
	defer db.Close()
	wantValue(t, db, `SELECT group_concat(dropped || c.name) FROM parents JOIN children c ON parent = id`, "xof a,yof b")
	wantValue(t, db, `PRAGMA integrity_check`, "ok")
}

func TestRebuildKeepsRowsAndGivesAFreshSchema(t *testing.T) {
	ctx, path := t.Context(), oldFamily(t)
	schema := upgradeTo(func(ctx context.Context, tx *Tx) error {
		_, err := tx.Exec(ctx, `UPDATE parents SET added = (SELECT dropped || ? FROM old_parents o WHERE o.id = parents.id)`, "!")
		return err
	})
	db := testbed.Must(Open(ctx, path, schema))
	defer db.Close()
	wantValue(t, db, `SELECT group_concat(added || c.name) FROM parents JOIN children c ON parent = id`, "x!of a,y!of b")
	wantValue(t, db, `SELECT group_concat(n) FROM (SELECT n FROM counter UNION ALL SELECT n FROM seeded)`, "3,5")
	wantValue(t, db, `SELECT rowid FROM words('hello')`, "7")

	// Ids are not used twice, and triggers and foreign keys are back.
	testbed.Must(db.Exec(ctx, `INSERT INTO parents (name) VALUES ('d')`))
	testbed.Must(db.Exec(ctx, `DELETE FROM parents WHERE name = 'a'`))
	wantValue(t, db, `SELECT max(id) || (SELECT n FROM counter) || (SELECT count(*) FROM children) FROM parents`, "441")

	fresh := testbed.Must(Open(ctx, filepath.Join(t.TempDir(), "db"), schema))
	defer fresh.Close()
	const definitions = `SELECT group_concat(name || coalesce(sql, ''), char(10) ORDER BY name) FROM sqlite_schema`
	wantValue(t, db, definitions, testbed.Must(One[string](fresh.QueryRow(ctx, definitions))))
	if backups := testbed.Must(fresh.Backups()); len(backups) > 0 {
		t.Errorf("a new file has the backups %v", backups)
	}
}

func TestUpgradeLeavesAPrivateBackup(t *testing.T) {
	path := oldFamily(t)
	db := testbed.Must(Open(t.Context(), path, upgradeTo()))
	defer db.Close()
	backup := path + ".backup-v1"
	if mode := testbed.Must(os.Stat(backup)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the backup has mode %v", mode)
	}
	wantOldFamily(t, backup)
	testbed.Check(db.RemoveBackups())
	if _, err := os.Stat(backup); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the backup is still there: %v", err)
	}
}

func TestFailedUpgradeChangesNothing(t *testing.T) {
	for want, step := range map[string]Step{
		"a row of children refers to a row of parents": SQL(`DELETE FROM parents WHERE id = 1`),
		"the step failed": func(context.Context, *Tx) error { return errors.New("the step failed") },
	} {
		path := oldFamily(t)
		if _, err := Open(t.Context(), path, upgradeTo(step)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
		wantOldFamily(t, path)
	}
}

func TestKilledUpgradeChangesNothing(t *testing.T) {
	const variable = "SQLITE_TEST_UPGRADE"
	if path := os.Getenv(variable); path != "" {
		// More than the cache holds, so that some of the transaction reaches the disk.
		testbed.Must(Open(t.Context(), path, upgradeTo(SQL(`INSERT INTO seeded VALUES (zeroblob(4000000))`), func(context.Context, *Tx) error {
			fmt.Println("midway")
			_, _ = io.Copy(io.Discard, os.Stdin)
			return errors.New("not killed")
		})))
	}
	path := oldFamily(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{variable + "=" + path}
	testbed.Must(child.StdinPipe())
	output := bufio.NewReader(testbed.Must(child.StdoutPipe()))
	testbed.Check(child.Start())
	said, _ := output.ReadString('\n')
	testbed.Check(child.Process.Kill())
	_ = child.Wait()
	if said != "midway\n" {
		t.Fatalf("the upgrade said %q", said)
	}
	wantOldFamily(t, path)

	db := testbed.Must(Open(t.Context(), path, upgradeTo()))
	defer db.Close()
	wantValue(t, db, `SELECT count(*) || (SELECT group_concat(n) FROM seeded) FROM children`, "25")
}
