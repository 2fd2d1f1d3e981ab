// Package inbox keeps a folder for each session to watch. A write there tells the
// session's harness to run the waking hook. The folder holds no message: those
// are in the journal, so nothing that is put here can reach a model.
package inbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/state"
)

// unused is how long a session that has ended keeps its folder.
const unused = 24 * time.Hour

func folder(dir home.Dir, session string) string { return filepath.Join(dir.Inbox(), session) }

// Create makes a session's folder if it is missing, and returns its path.
func Create(dir home.Dir, session state.Key) (string, error) {
	path := folder(dir, session.Session())
	return path, os.MkdirAll(path, 0o700)
}

// Exists reports whether a session has been set to watch its folder.
func Exists(dir home.Dir, session state.Key) bool {
	_, err := os.Stat(folder(dir, session.Session()))
	return err == nil
}

// Ring changes a file in a session's folder, if it has one.
func Ring(dir home.Dir, session state.Key) error {
	bell := filepath.Join(folder(dir, session.Session()), "bell")
	err := os.WriteFile(bell, []byte(time.Now().UTC().Format(time.RFC3339Nano)+"\n"), 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Sweep removes the old folders of sessions that are not running. Removing a
// running session's folder would end its watch for good.
func Sweep(dir home.Dir) {
	store := state.Open(dir.State())
	entries, _ := os.ReadDir(dir.Inbox())
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < unused {
			continue
		}
		session, err := state.NewKey(entry.Name(), "")
		if err != nil {
			continue
		}
		if main, err := store.Get(session); err == nil && !main.Life.Running() {
			os.RemoveAll(folder(dir, entry.Name()))
		}
	}
}
