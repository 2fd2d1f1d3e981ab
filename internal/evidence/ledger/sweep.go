package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/note"
)

const (
	sweepEvery    = time.Hour
	maxAge        = 30 * 24 * time.Hour
	maxUnfinished = 7 * 24 * time.Hour   // for a line that was refused, or whose end was never reported
	maxAnswerAge  = 365 * 24 * time.Hour // a later pass has a copy of the answer
	maxLogs       = 5000
)

// Sweep applies the ledger's bounds on age and size, at most once an hour.
func (l *Ledger) Sweep(now time.Time) error {
	if err := l.prepareToRead(); err != nil || modified(l.path("version")).IsZero() {
		return err
	}
	if now.Sub(modified(l.path("swept"))).Abs() < sweepEvery {
		return nil
	}
	disk.SweepTemp(l.home.Evidence())
	logs, err := l.logs()
	errs := []error{err, tree.Open(l.home.Trees()).Sweep()}
	for _, path := range l.filesWith(callExt, projectExt) {
		if now.Sub(modified(path)) > maxUnfinished {
			errs = append(errs, disk.Remove(path))
		}
	}
	for _, path := range l.filesWith(acceptedExt, disclosedExt) {
		if now.Sub(modified(path)) > maxAnswerAge {
			errs = append(errs, disk.Remove(path))
		}
	}
	for i, log := range logs {
		if i < len(logs)-maxLogs {
			errs = append(errs, log.remove())
		} else if now.Sub(log.modified()) > maxAge {
			errs = append(errs, log.retire())
		}
	}
	errs = append(errs, touch(l.path("swept"), now))
	return errors.Join(errs...)
}

// retire cuts an idle log to its runs. A session can be resumed at any age, so
// they stay for as long as their workspace is there.
func (g eventLog) retire() error {
	state, err := g.load()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(state.Runs, func(run note.Run) bool { return !modified(run.Root).IsZero() }) {
		return g.remove()
	}
	if len(state.Edits) == 0 {
		return nil
	}
	at := g.modified()
	if err := g.fold(func(s *evidence.State) { s.KeepEdits(0) }); err != nil {
		return err
	}
	return os.Chtimes(g.name+stateExt, at, at)
}

// logs lists the sessions' and the repositories' logs, from the one longest idle.
func (l *Ledger) logs() ([]eventLog, error) {
	entries, err := os.ReadDir(l.home.Evidence())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var logs []eventLog
	times := map[eventLog]time.Time{}
	for _, entry := range entries {
		ext := filepath.Ext(entry.Name())
		log := eventLog{name: l.path(strings.TrimSuffix(entry.Name(), ext)), shared: strings.HasPrefix(entry.Name(), "r")}
		if _, listed := times[log]; !listed && slices.Contains([]string{logExt, foldingExt, stateExt}, ext) {
			logs = append(logs, log)
			times[log] = log.modified()
		}
	}
	slices.SortFunc(logs, func(a, b eventLog) int { return times[a].Compare(times[b]) })
	return logs, err
}

// filesWith returns the paths of the ledger's files that have one of some extensions.
func (l *Ledger) filesWith(exts ...string) []string {
	var paths []string
	entries, _ := os.ReadDir(l.home.Evidence())
	for _, entry := range entries {
		if slices.Contains(exts, filepath.Ext(entry.Name())) {
			paths = append(paths, l.path(entry.Name()))
		}
	}
	return paths
}
