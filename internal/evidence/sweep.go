package evidence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
)

const (
	sweepEvery    = time.Hour
	maxUnfinished = 7 * 24 * time.Hour
)

// Sweep applies the ledger's bounds on age and size. Unless an hour has passed
// or the ledger is full, it only looks at the sizes and times of two files.
func (l *Ledger) Sweep(now time.Time) error {
	tally, err := os.Stat(l.path("tally"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if tally.Size() <= maxTotal && now.Sub(modified(l.path("swept"))).Abs() < sweepEvery {
		return nil
	}
	disk.SweepTemp(l.dir)
	files, err := l.files()
	if err != nil {
		return err
	}
	errs := []error{l.trees().Sweep(), l.sweepUnfinished(now)}
	oldest, used := now.Add(-maxAge), checkedRoots(files)
	counts, total := make([]int, len(files)), 0
	pass := func(keep int, due func(path string) bool) {
		for i, path := range files {
			if due(path) {
				// The lock is taken for each file, so that no hook waits for the whole sweep.
				errs = append(errs, l.locked(func() error {
					count, err := l.prune(path, keep, oldest, used)
					counts[i], total = count, total+count-counts[i]
					return err
				}))
			}
		}
	}
	pass(maxPaths, func(string) bool { return true })
	if total > maxTotal {
		// From the oldest: first what no status rests on, then whole sessions.
		// A recent one goes only if the ledger cannot hold it.
		crowded := func(string) bool { return total > maxTotal*9/10 }
		pass(1, crowded)
		pass(0, func(path string) bool { return total > maxTotal || crowded(path) && modified(path).Before(oldest) })
	}
	return errors.Join(append(errs, l.locked(func() error {
		grown, err := os.Stat(l.path("tally"))
		if err != nil {
			return err
		}
		return errors.Join(os.Truncate(l.path("tally"), int64(total)+max(0, grown.Size()-tally.Size())),
			appendTo(l.path("swept"), nil), os.Chtimes(l.path("swept"), now, now))
	}))...)
}

// sweepUnfinished removes what was kept for lines that were refused, or whose end was never reported.
func (l *Ledger) sweepUnfinished(now time.Time) error {
	entries, err := os.ReadDir(l.dir)
	for _, e := range entries {
		path := l.path(e.Name())
		if ext := filepath.Ext(path); ext != startExt && ext != taskExt || now.Sub(modified(path)) < maxUnfinished {
			continue
		}
		if _, readErr := unseal(path, new(start)); readable(readErr) {
			err = errors.Join(err, remove(path))
		}
	}
	return err
}

// files lists the ledger's records, from the one longest unchanged.
func (l *Ledger) files() ([]string, error) {
	entries, err := os.ReadDir(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	var paths []string
	times := map[string]time.Time{}
	for _, e := range entries {
		if path := l.path(e.Name()); slices.Contains([]string{editsExt, sessionExt, historyExt, trailExt}, filepath.Ext(path)) {
			paths, times[path] = append(paths, path), modified(path)
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return times[a].Compare(times[b]) })
	return paths, err
}

// checkedRoots returns the edits files that some session's status depends on.
func checkedRoots(files []string) map[string]bool {
	used := map[string]bool{}
	for _, path := range files {
		if root, _, _ := strings.Cut(filepath.Base(path), "-"); filepath.Ext(path) == sessionExt {
			used[root+editsExt] = true
		}
	}
	return used
}

// prune cuts one file to keep events, or to those that a status rests on, and
// returns how many are left. With keep 0 it removes a session.
func (l *Ledger) prune(path string, keep int, oldest time.Time, used map[string]bool) (count int, err error) {
	switch filepath.Ext(path) {
	case sessionExt:
		count, err = l.pruneSession(path, keep, oldest)
	case editsExt:
		count, err = l.pruneEdits(path, max(keep, 1), oldest, used)
	case historyExt:
		if modified(strings.TrimSuffix(path, historyExt) + sessionExt).IsZero() {
			err = remove(path)
		}
	case trailExt:
		if _, err = unseal(path, new(trail)); readable(err) && modified(path).Before(oldest) {
			err = remove(path)
		}
	}
	if errors.Is(err, disk.ErrNewer) || errors.Is(err, errDamaged) {
		return 0, nil
	}
	return count, err
}

// readable reports whether unseal found a file that is this version's to remove.
func readable(err error) bool { return err == nil || errors.Is(err, errDamaged) }

// pruneSession spares a session of any age, since it can be resumed, for as
// long as its workspace is there to have a status.
func (l *Ledger) pruneSession(path string, keep int, oldest time.Time) (int, error) {
	var s session
	_, err := unseal(path, &s)
	if readable(err) && (keep == 0 || modified(path).Before(oldest) && modified(s.Root).IsZero()) {
		return 0, errors.Join(remove(strings.TrimSuffix(path, sessionExt)+historyExt), remove(path))
	} else if err != nil || s.Root == "" {
		return 0, err
	}
	before := s.Events
	if err = l.trim(&s, keep, oldest); err == nil && s.Events != before {
		err = rewrite(path, s, nil)
	}
	return max(s.Events, len(s.Checks)), err
}

func (l *Ledger) pruneEdits(path string, keep int, oldest time.Time, used map[string]bool) (int, error) {
	var e edits
	lines, err := unseal(path, &e)
	if readable(err) && modified(path).Before(oldest) && !used[filepath.Base(path)] {
		// A session may have run its first check here since the sweep began.
		if late, _ := fs.Glob(os.DirFS(l.dir), strings.TrimSuffix(filepath.Base(path), editsExt)+"-*"+sessionExt); late == nil {
			return 0, errors.Join(remove(path), remove(strings.TrimSuffix(path, editsExt)+marksExt))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(lines[:min(len(lines), keep)]), func(line []byte) bool {
		return gjson.GetBytes(line, "at").Int() < oldest.UnixNano()
	})
	if len(kept) < len(lines) {
		err = rewrite(path, e, kept)
	}
	return len(kept), err
}

// rewrite keeps a file's time, which says when an agent last added to it.
func rewrite(path string, head any, lines [][]byte) error {
	if size(path) == 0 {
		return nil // a hook that could not get the lock has invalidated it since it was read
	}
	at := modified(path)
	if err := seal(path, head, lines); err != nil {
		return err
	}
	return os.Chtimes(path, at, at)
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
