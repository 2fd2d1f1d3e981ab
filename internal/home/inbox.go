package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/state"
)

// An inbox is a folder that one session watches. A write there tells the session's
// harness to run the waking hook. The folder holds no message: those are in the
// journal, so nothing that is put here can reach a model.

// inboxLifetime is how long a session that has ended keeps its folder.
const inboxLifetime = 24 * time.Hour

func inboxPath(dir Dir, session string) string { return filepath.Join(dir.Inbox(), session) }

// CreateInbox makes a session's folder if it is missing, and returns its path.
func CreateInbox(dir Dir, session state.Key) (string, error) {
	path := inboxPath(dir, session.Session())
	return path, os.MkdirAll(path, 0o700)
}

// HasInbox reports whether a session has been set to watch its folder.
func HasInbox(dir Dir, session state.Key) bool {
	_, err := os.Stat(inboxPath(dir, session.Session()))
	return err == nil
}

// RingInbox changes a file in a session's folder, if it has one.
func RingInbox(dir Dir, session state.Key) error {
	bell := filepath.Join(inboxPath(dir, session.Session()), "bell")
	err := os.WriteFile(bell, []byte(time.Now().UTC().Format(time.RFC3339Nano)+"\n"), 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// SweepInboxes removes the old folders of sessions that are not running. Removing a
// running session's folder would end its watch for good.
func SweepInboxes(dir Dir) {
	store := state.Open(dir.State())
	entries, _ := os.ReadDir(dir.Inbox())
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < inboxLifetime {
			continue
		}
		session, err := state.NewKey(entry.Name(), "")
		if err != nil {
			continue
		}
		if main, err := store.Get(session); err == nil && !main.Life.Running() {
			os.RemoveAll(inboxPath(dir, entry.Name()))
		}
	}
}
