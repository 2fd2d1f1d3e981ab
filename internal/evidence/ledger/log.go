package ledger

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence"
)

const (
	logExt     = ".log"
	foldingExt = ".folding" // a log that is being folded into its state
	stateExt   = ".state"
	lockExt    = ".lock" // held only to fold

	foldAt = 16 << 10 // bytes of a log
	// sharedEdits is how many edits a repository's state keeps. A session's has its own, so
	// these only show what other sessions changed while a check ran, or where there is no tree.
	sharedEdits = 64
)

// eventLog is the files that hold the events of one session or repository.
type eventLog struct {
	name   string // their path, without an extension
	shared bool   // it is a repository's
}

// modified returns when an event was last added, or the zero time if none ever was.
func (g eventLog) modified() time.Time {
	var latest time.Time
	for _, ext := range []string{logExt, foldingExt, stateExt} {
		if at := modified(g.name + ext); at.After(latest) {
			latest = at
		}
	}
	return latest
}

// append adds lines, and folds a log that has grown long unless another process is doing so.
func (g eventLog) append(lines []byte) error {
	for {
		written, err := appendTo(g.name+logExt, lines)
		if err != nil {
			return err
		}
		// If the file has been taken away meanwhile, it may have been read before the lines came.
		if current, err := os.Stat(g.name + logExt); err != nil || !os.SameFile(written, current) {
			continue
		}
		if written.Size() > foldAt {
			_ = g.fold(nil) // the lines are safe in the log, and the next writer tries again
		}
		return nil
	}
}

func appendTo(path string, data []byte) (fs.FileInfo, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_, writeErr := f.Write(data)
	info, statErr := f.Stat()
	return info, errors.Join(writeErr, statErr, f.Close())
}

// fold applies the log to the state, and then trim, which may be nil.
func (g eventLog) fold(trim func(*evidence.State)) error {
	lock, err := disk.TryLock(g.name + lockExt)
	if err != nil {
		return err
	}
	defer lock.Remove()

	if modified(g.name + foldingExt).IsZero() { // otherwise a killed process left it, and it goes first
		if err := os.Rename(g.name+logExt, g.name+foldingExt); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	state, err := g.read(foldingExt)
	if err != nil {
		return err
	}
	if g.shared {
		state.Agents = nil
		state.KeepEdits(sharedEdits)
	}
	if trim != nil {
		trim(&state)
	}
	line, err := seal(state)
	if err != nil {
		return err
	}
	if err := disk.Write(g.name+stateExt, line); err != nil {
		return err
	}
	return disk.Remove(g.name + foldingExt)
}

// load returns what has come of all the events.
func (g eventLog) load() (evidence.State, error) { return g.read(logExt, foldingExt) }

// read applies some logs, given from the newest, to the state. Events move from
// newer files to older ones, so reading in that order misses none.
func (g eventLog) read(exts ...string) (evidence.State, error) {
	var state evidence.State
	var logs []byte
	for _, ext := range exts {
		data, err := disk.Read(g.name+ext, maxFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return state, err
		}
		logs = append(data, logs...)
	}

	data, err := disk.Read(g.name+stateExt, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return state, err
	}
	if err == nil && unseal(data, &state) != nil {
		state = evidence.State{LostAt: modified(g.name + stateExt)}
	}

	for line := range bytes.SplitSeq(logs, []byte("\n")) {
		var event evidence.Event
		if len(line) > 0 && unseal(line, &event) != nil {
			state.Lose()
		}
		state.Apply(event)
	}
	return state, nil
}

func (g eventLog) remove() error {
	return errors.Join(disk.Remove(g.name+logExt), disk.Remove(g.name+foldingExt), disk.Remove(g.name+stateExt))
}
