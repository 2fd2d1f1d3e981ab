package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

// A mark is an empty file named KEY, or KEY=PROCESS for a carried subagent.
// Marks keep the cost of a sync, or of ending a session, apart from the number
// of agents on file.

func (s *Store) markPath(name string) string { return filepath.Join(s.dir, "live", name) }

func (s *Store) mark(a *Agent) error {
	marks := []string{a.Key.String()}
	if a.Carried {
		marks = append(marks, a.Key.String()+"="+a.Process.Tag())
	}
	for _, name := range marks {
		err := os.WriteFile(s.markPath(name), nil, 0o600)
		if errors.Is(err, fs.ErrNotExist) {
			if err := disk.Mkdir(s.markPath("")); err != nil {
				return err
			}
			err = os.WriteFile(s.markPath(name), nil, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// touch moves the time that Changed gives. It follows a write, so a reader that
// takes that time before it reads misses nothing.
func (s *Store) touch() { _ = os.Chtimes(s.markPath(""), time.Time{}, time.Now()) }

// Changed returns a time that moves with each change to any agent.
func (s *Store) Changed() time.Time {
	marks, err := os.Stat(s.markPath(""))
	if err != nil {
		return time.Time{}
	}
	return marks.ModTime()
}

func (s *Store) marked(want func(k Key, carrier string) bool) []Key {
	var keys []Key
	for _, name := range names(s.markPath("")) {
		name, carrier, _ := strings.Cut(name, "=")
		if k, err := ParseKey(name); err == nil && want(k, carrier) {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, func(a, b Key) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(keys)
}

// Live lists the agents that are running or have changed since Settle.
func (s *Store) Live() []Key { return s.marked(func(Key, string) bool { return true }) }

// Subagents lists the live subagents that began in a session, and those that
// the harness process carried over from an earlier one.
func (s *Store) Subagents(session Key, harness Process) []Key {
	tag := harness.Tag()
	return s.marked(func(k Key, carrier string) bool {
		return k.agent != "" && (k.Main() == session || carrier == tag)
	})
}

// Settle takes an agent off the live list, if it wants nothing and has not
// changed since seen was read.
func (s *Store) Settle(seen Agent) error {
	if seen.Life.Running() || seen.Life.NeedsAccount {
		return nil
	}
	return s.locked(seen.Key, func() error {
		now, err := s.Get(seen.Key)
		if err != nil && !errors.Is(err, ErrDamaged) || now.Revision != seen.Revision {
			return err
		}
		return s.unmark(seen)
	})
}

func (s *Store) unmark(a Agent) error {
	if a.Carried {
		for _, name := range names(s.markPath("")) {
			if strings.HasPrefix(name, a.Key.String()+"=") {
				os.Remove(s.markPath(name))
			}
		}
	}
	return os.RemoveAll(s.markPath(a.Key.String()))
}
