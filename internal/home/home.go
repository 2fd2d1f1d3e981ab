// Package home locates BYLINE_HOME and keeps the plain files in it: the install
// key, the log, the spool, memos, inboxes, outages and work locks. Each has a file here.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/note"
)

// Dir is the absolute path of a byline home.
type Dir string

// Find returns $BYLINE_HOME, or else ~/.byline. It creates nothing.
func Find() (Dir, error) {
	path := os.Getenv("BYLINE_HOME")
	if path == "" {
		path = "~/.byline"
	}
	path, err := ExpandTilde(path)
	if err != nil {
		return "", fmt.Errorf("cannot find the byline home: %w; set BYLINE_HOME", err)
	}
	// A relative home would follow the agent's cd and let a project supply the config.
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("BYLINE_HOME is %q: set it to an absolute path", path)
	}
	return Dir(filepath.Clean(path)), nil
}

// ExpandTilde replaces a leading ~ with the user's home directory.
func ExpandTilde(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path, nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(user, rest), nil
}

// Create makes the home if it is missing.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("cannot create the byline home: %w", err)
	}
	return nil
}

// ReadOnly reports whether this process may not write in the home, as in a sandbox.
// It creates a missing home if it can.
func (d Dir) ReadOnly() bool {
	err := d.Create()
	if err == nil {
		err = disk.TryWriting(string(d), 0)
	}
	return disk.IsReadOnly(err)
}

// Exists reports whether anything is at the home's path.
func (d Dir) Exists() bool {
	_, err := os.Stat(string(d))
	return !errors.Is(err, fs.ErrNotExist)
}

// Remove deletes the home, outlasting a detached sync that still writes to it.
func (d Dir) Remove() (err error) {
	for range 50 {
		if err = os.RemoveAll(string(d)); err == nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Config is the path of the user's configuration.
func (d Dir) Config() string { return d.join("config.toml") }

// AnswersOff is the path of an empty file that exists while the last good config
// says not to keep final answers.
func (d Dir) AnswersOff() string { return d.join("answers-off") }

// Key is the path of the install key.
func (d Dir) Key() string { return d.join("key") }

// Log is the path of the diagnostic log.
func (d Dir) Log() string { return d.join("byline.log") }

// State is the folder of agent files and their locks.
func (d Dir) State() string { return d.join("state") }

// Spool is the folder of what hooks have for the journal.
func (d Dir) Spool() string { return d.join("spool") }

// Memos is the folder of what one hook event leaves for a later one.
func (d Dir) Memos() string { return d.join("memos") }

// Work is the folder of the locks that reconcilers hold.
func (d Dir) Work() string { return d.join("work") }

// Inbox is the folder of the folders that sessions watch, to be woken.
func (d Dir) Inbox() string { return d.join("inbox") }

// Outages is the folder of recent server failures.
func (d Dir) Outages() string { return d.join("outages") }

// Evidence is the folder of the evidence ledger.
func (d Dir) Evidence() string { return d.join("evidence") }

// Trees is the part of the ledger that lists the files of each git tree that byline has seen.
func (d Dir) Trees() string { return filepath.Join(d.Evidence(), TreesFolder) }

// TreesFolder is the name of that folder within the ledger's.
const TreesFolder = "trees"

// Damaged is the folder in which `byline repair` keeps the files that it has replaced.
func (d Dir) Damaged() string { return d.join("damaged") }

// Programs is the folder of the copies that harnesses run, if byline was installed from an npm package.
func (d Dir) Programs() string { return d.join("programs") }

// Journal is the path of the journal database.
func (d Dir) Journal() string { return d.join("journal.db") }

// PDS is the path of the embedded server's database.
func (d Dir) PDS() string { return d.join("pds.db") }

// Archive is the path of a closed account's signed repository.
func (d Dir) Archive(did note.DID) string {
	return filepath.Join(d.join("archive"), strings.ReplaceAll(string(did), ":", "_")+".car")
}
