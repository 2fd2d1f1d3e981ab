package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/home"
)

func importEdit(ctx context.Context, tx *sqlite.Tx, item home.SpoolItem) error {
	var e authorship.Edit
	if err := json.Unmarshal(item.Data, &e); err != nil {
		return fmt.Errorf("%w: the edit %s: %w", home.ErrDamagedSpool, item.ID, err)
	}
	added, err := tx.Exec(ctx, `INSERT INTO edits (id, session_id, agent_id, at, model, project, path, head, change)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		item.ID, e.Session, e.Agent, e.At.UnixMicro(), e.Model, e.Project, e.Path, e.Head, e.Change.Encode())
	if added == 0 {
		return err
	}
	err = indexEdit(ctx, tx, item.ID, &e)
	if err != nil || e.Head == "" {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT OR IGNORE INTO repositories (project, head) VALUES (?, ?)`, e.Project, e.Head)
	return err
}

// indexEdit adds the keys that lead to a stored edit.
func indexEdit(ctx context.Context, tx *sqlite.Tx, id string, e *authorship.Edit) error {
	keys := append(keysIn(e.Path, e.Change.Telling()), e.Change.Sample()...)
	_, err := tx.Exec(ctx, `INSERT OR IGNORE INTO edit_keys (key, edit)
		SELECT value, (SELECT seq FROM edits WHERE id = ?) FROM json_each(?)`, id, jsonList(keys))
	return err
}

// keysIn returns the index keys of some lines of one file.
func keysIn(path string, lines []authorship.Hash) []authorship.Hash {
	file := fnv.New64a()
	file.Write([]byte(path))
	keys := make([]authorship.Hash, len(lines))
	for i, line := range lines {
		keys[i] = line ^ authorship.Hash(file.Sum64())
	}
	return keys
}

// jsonList encodes values for json_each, which lets one statement take any number of them.
func jsonList[T ~string | ~int64](values []T) string {
	list, _ := json.Marshal(append([]T{}, values...)) // strings and numbers always encode
	return string(list)
}

const editColumns = `session_id, agent_id, at, model, project, path, head, change`

func scanEdit(row sqlite.Row) (*authorship.Edit, error) {
	var e authorship.Edit
	var change []byte
	err := row.Scan(&e.Session, &e.Agent, instant{&e.At}, &e.Model, &e.Project, &e.Path, &e.Head, &change)
	if err != nil {
		return nil, err
	}
	e.Change, err = authorship.Decode(change)
	return &e, err
}

// EditsOf returns every edit of a file, under any of its paths, oldest first.
func (j *Journal) EditsOf(ctx context.Context, projects, paths []string) ([]*authorship.Edit, error) {
	return sqlite.All(ctx, j.db, scanEdit, `SELECT `+editColumns+` FROM edits
		WHERE path IN (SELECT value FROM json_each(?)) AND project IN (SELECT value FROM json_each(?)) ORDER BY +at, +seq`,
		jsonList(paths), jsonList(projects))
}

// EditedAmong returns those of some paths that an agent has edited.
func (j *Journal) EditedAmong(ctx context.Context, projects, paths []string) (map[string]bool, error) {
	found, err := sqlite.All(ctx, j.db, sqlite.One[int], `SELECT asked.key FROM json_each(?) asked
		WHERE EXISTS (SELECT 1 FROM edits WHERE path = asked.value AND project IN (SELECT value FROM json_each(?)))`,
		jsonList(paths), jsonList(projects))
	edited := map[string]bool{}
	for _, i := range found {
		edited[paths[i]] = true
	}
	return edited, err
}

// EditsBeside returns the edits, in any file, that an edit's agent made on top
// of the same commit, oldest first.
func (j *Journal) EditsBeside(ctx context.Context, e *authorship.Edit) ([]*authorship.Edit, error) {
	return sqlite.All(ctx, j.db, scanEdit, `SELECT `+editColumns+` FROM edits
		WHERE head = ? AND agent_id = ? AND (agent_id != '' OR session_id = ?) AND +project = ? ORDER BY +at, +seq`,
		e.Head, e.Agent, e.Session, e.Project)
}

// EditsOfLines is EditsOf, but only for the edits that added or removed one of some lines.
func (j *Journal) EditsOfLines(ctx context.Context, projects, paths []string, lines []authorship.Hash) ([]*authorship.Edit, error) {
	var keys []authorship.Hash
	for _, path := range paths {
		keys = append(keys, keysIn(path, lines)...)
	}
	return j.editsByKey(ctx, projects, keys)
}

// CreationsLike returns the edits that created a file, at any path, that shares
// some of its lines with another.
func (j *Journal) CreationsLike(ctx context.Context, projects []string, lines []authorship.Line) ([]*authorship.Edit, error) {
	return j.editsByKey(ctx, projects, authorship.Sample(lines))
}

func (j *Journal) editsByKey(ctx context.Context, projects []string, keys []authorship.Hash) ([]*authorship.Edit, error) {
	return sqlite.All(ctx, j.db, scanEdit, `SELECT `+editColumns+` FROM edits
		WHERE seq IN (SELECT edit FROM edit_keys WHERE key IN (SELECT value FROM json_each(?)))
		AND +project IN (SELECT value FROM json_each(?)) ORDER BY +at, +seq`, jsonList(keys), jsonList(projects))
}

// Repository is a project in which agents have edited, and one of its commits.
type Repository struct{ Project, Commit string }

// Repositories lists the projects in which agents have edited.
func (j *Journal) Repositories(ctx context.Context) ([]Repository, error) {
	return sqlite.All(ctx, j.db, func(row sqlite.Row) (r Repository, err error) {
		err = row.Scan(&r.Project, &r.Commit)
		return r, err
	}, `SELECT project, head FROM repositories`)
}
