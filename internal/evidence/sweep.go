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

	"github.com/byline-dev/byline/internal/atomicfile"
	"github.com/byline-dev/byline/internal/format"
)

const sweepEvery = time.Hour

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
	atomicfile.Sweep(l.dir)
	files, err := l.files()
	if err != nil {
		return err
	}
	var errs []error
	counts, total := make([]int, len(files)), 0
	pass := func(keep int, more func() bool) {
		for i, path := range files {
			if more() {
				// The lock is taken for each file, so that no hook waits for the whole sweep.
				errs = append(errs, l.locked(func() error {
					count, err := l.prune(path, keep, now.Add(-maxAge))
					counts[i], total = count, total+count-counts[i]
					return err
				}))
			}
		}
	}
	pass(maxPaths, func() bool { return true })
	if total > maxTotal {
		// From the oldest: first what no status rests on, then whole sessions.
		crowded := func() bool { return total > maxTotal*9/10 }
		if pass(1, crowded); total > maxTotal {
			pass(0, crowded)
		}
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

// prune cuts one file to keep events, or to those that a status rests on, and
// returns how many are left. With keep 0 it removes a session.
func (l *Ledger) prune(path string, keep int, oldest time.Time) (int, error) {
	ext := filepath.Ext(path)
	stem, expired := strings.TrimSuffix(path, ext), modified(path).Before(oldest)
	if ext == historyExt {
		if modified(stem + sessionExt).IsZero() {
			return 0, remove(path)
		}
		return 0, nil
	}
	var s session
	var e edits
	head := any(&s)
	if ext == editsExt {
		head = &e
	}
	lines, err := unseal(path, head)
	switch {
	case errors.Is(err, format.ErrNewer):
		return 0, nil
	case err != nil && !errors.Is(err, errDamaged):
		return 0, err
	case ext == editsExt && expired && !l.inUse(stem, oldest):
		return 0, remove(path)
	case ext == editsExt && err == nil:
		kept := slices.DeleteFunc(slices.Clone(lines[:min(len(lines), max(keep, 1))]), func(line []byte) bool {
			return gjson.GetBytes(line, "at").Int() < oldest.UnixNano()
		})
		if len(kept) < len(lines) {
			err = rewrite(path, e, kept)
		}
		return len(kept), err
	case ext == editsExt:
		return 0, nil
	case expired, keep == 0 && ext == sessionExt:
		return 0, errors.Join(remove(stem+historyExt), remove(path))
	case err != nil || s.Root == "":
		return 0, nil
	}
	before := s.Events
	if err = l.trim(&s, keep, oldest); err == nil && s.Events != before {
		err = rewrite(path, s, nil)
	}
	return s.Events, err
}

// inUse reports whether a session has checked a workspace since oldest.
func (l *Ledger) inUse(stem string, oldest time.Time) bool {
	entries, _ := os.ReadDir(l.dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), filepath.Base(stem)+"-") && strings.HasSuffix(e.Name(), sessionExt) && !modified(l.path(e.Name())).Before(oldest)
	})
}

// rewrite keeps a file's time, which says when an agent last added to it.
func rewrite(path string, head any, lines [][]byte) error {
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
