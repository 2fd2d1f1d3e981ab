// Package ledger keeps the evidence on disk for the hook, and looks at the code
// with git. It decides nothing: package evidence does.
//
// Call Begin before a command line and Record after it, and Add for any other
// event. When an agent speaks, a Reader loads what the judge needs.
//
// The ledger is one flat folder, with names made of hashes:
//
//	version          the format of all that follows
//	sSESSION.log     a session's events, one to a line
//	rREPOSITORY.log  the same events, for all sessions and worktrees of one repository
//	NAME.state       what came of the earlier lines of that log
//	CALL.call        a command line that is running, with the code as it was at its start
//	FINDING.accepted a person has acknowledged a weakened test; or .disclosed, an answer has told of it
//	COMMIT.project   a copy of a commit's .byline.toml
//	missed           touched when an event could not be written
//	swept            touched by Sweep
//	scanned          touched when a sync has masked the secrets in these files
//	trees/           see package tree
//
// A writer only appends, so it waits for no lock and no other repository. Reading writes nothing.
package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

const (
	version = 3
	magic   = "byline-evidence"

	// treeWait is how long one event may spend looking at the code.
	treeWait = 3 * time.Second
)

// Ledger is the evidence of one home.
type Ledger struct {
	home     home.Dir
	treeWait time.Duration
	excludes func(path string) bool // may be nil
}

// Open touches nothing. The folder is made at the first write.
func Open(dir home.Dir) *Ledger { return &Ledger{home: dir, treeWait: treeWait} }

// Without makes the ledger keep nothing of what a command line does in some folders. It returns l.
func (l *Ledger) Without(excludes func(path string) bool) *Ledger {
	l.excludes = excludes
	return l
}

func (l *Ledger) isExcluded(path string) bool { return l.excludes != nil && l.excludes(path) }

// projectOf finds no project for an excluded path.
func (l *Ledger) projectOf(path string) workspace.Project {
	if l.isExcluded(path) {
		return workspace.Project{}
	}
	return workspace.OnDisk(path)
}

func (l *Ledger) path(name string) string { return filepath.Join(l.home.Evidence(), name) }

func (l *Ledger) sessionLog(id string) eventLog {
	return eventLog{name: l.path("s" + evidence.Digest(id))}
}

// repositoryLog is shared by a repository's worktrees, since a run belongs to the code.
func (l *Ledger) repositoryLog(root string) eventLog {
	if repo := git.Locate(root); repo.Worktree == root {
		root = repo.Repo
	}
	return eventLog{name: l.path("r" + evidence.Digest(root)), shared: true}
}

// prepare makes the folder, and upgrades one of an earlier version. It refuses a newer one.
func (l *Ledger) prepare() error {
	err := l.checkVersion()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := disk.Mkdir(l.home.Evidence()); err != nil {
		return err
	}
	return l.upgrade()
}

func (l *Ledger) checkVersion() error {
	data, err := os.ReadFile(l.path("version"))
	if err != nil {
		return err
	}
	found := version // a file that cannot be read is no reason to stop
	_, _ = fmt.Sscanf(string(data), magic+" %d", &found)
	return disk.CheckFormat(l.path("version"), found, version)
}

// Add stores events.
func (l *Ledger) Add(events ...evidence.Event) error {
	if len(events) == 0 {
		return nil
	}
	err := l.prepare()
	if err == nil {
		err = l.append(events)
	}
	if err == nil {
		return nil
	}
	if !errors.Is(err, disk.ErrNewer) {
		l.noteMissed()
	}
	return fmt.Errorf("cannot record evidence: %w", err)
}

func (l *Ledger) append(events []evidence.Event) error {
	var logs []eventLog
	lines := map[eventLog][]byte{}
	for _, event := range events {
		line, err := seal(event.Stored())
		if err != nil {
			return err
		}
		for _, log := range l.logsOf(event) {
			if lines[log] == nil {
				logs = append(logs, log)
			}
			lines[log] = append(lines[log], line...)
		}
	}
	var errs []error
	for _, log := range logs {
		errs = append(errs, log.append(lines[log]))
	}
	return errors.Join(errs...)
}

func (l *Ledger) logsOf(event evidence.Event) []eventLog {
	switch {
	case event.Run != nil && event.Run.Root == "": // a source's word on a commit
		return []eventLog{l.sessionLog(event.Run.Session)}
	case event.Run != nil:
		return []eventLog{l.repositoryLog(event.Run.Root), l.sessionLog(event.Run.Session)}
	case event.Edit != nil:
		return []eventLog{l.repositoryLog(event.Edit.Root), l.sessionLog(event.Edit.Session)}
	}
	return []eventLog{l.sessionLog(event.Turn.Session)}
}

// noteMissed works on a full disk too. Without it, an earlier pass could stand for a failure that was not written.
func (l *Ledger) noteMissed() { _ = touch(l.path("missed"), time.Now()) }

// Scanned returns when the last scan for secrets began, or the zero time if there was none.
func (l *Ledger) Scanned() time.Time { return modified(l.path("scanned")) }

// MarkScanned notes that the secrets are masked in all that was written before a time.
func (l *Ledger) MarkScanned(at time.Time) error { return touch(l.path("scanned"), at) }

// RecordEdit notes that an editing tool changed the file at an absolute path.
func (l *Ledger) RecordEdit(who note.Actor, path string, at time.Time) error {
	return l.Add(evidence.Edited(who, path, at, workspace.OnDisk)...)
}

func touch(path string, at time.Time) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Chtimes(path, at, at)
}

// modified returns when a file was last written, or the zero time if there is none.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
