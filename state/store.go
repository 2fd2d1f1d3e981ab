package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
)

const (
	fileVersion = 1
	maxFile     = 1 << 20
	lockWait    = 2 * time.Second
)

// ErrDamaged marks an agent file that cannot be decoded. Update replaces it.
var ErrDamaged = errors.New("damaged state file")

// Store is a folder of agent files:
//
//	sessions/SESSION.json         a main agent
//	subagents/AGENT/SESSION.json  a subagent, found by its id after /clear
//	live/                         a mark for each agent that is running or has changed
type Store struct{ dir string }

// Open returns the store in dir, whose parent must exist. It touches nothing.
func Open(dir string) *Store { return &Store{dir} }

type file struct {
	Version int `json:"v"`
	Agent
}

// isWhole reports whether f has what every file of the agent k has.
func (f *file) isWhole(k Key) bool {
	if f.Version < 1 || f.Revision == 0 {
		return false
	}
	return f.Key == k && !f.Session.IsZero()
}

// path returns an agent's file name, less its extension.
func (s *Store) path(k Key) string {
	if k.agent == "" {
		return filepath.Join(s.dir, "sessions", k.session)
	}
	return filepath.Join(s.dir, "subagents", k.agent, k.session)
}

// Get reads an agent. For one that is not on file, or is damaged, it returns
// an Agent with only a Key.
func (s *Store) Get(k Key) (Agent, error) {
	blank := Agent{Key: k}
	path := s.path(k) + ".json"
	data, err := disk.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return blank, nil
	} else if err != nil {
		return blank, err
	}
	// The version is read apart, since a newer file may not decode.
	if err := disk.CheckFormat(path, int(gjson.GetBytes(data, "v").Int()), fileVersion); err != nil {
		return blank, err
	}
	var stored file
	if json.Unmarshal(data, &stored) != nil || !stored.isWhole(k) {
		return blank, fmt.Errorf("%w %s", ErrDamaged, path)
	}
	return stored.Agent, nil
}

// Find is Get for ids as the harness process gives them now: it also finds a
// subagent that began under another session id.
func (s *Store) Find(k Key, harness Process) (Agent, error) {
	a, err := s.Get(k)
	if a.Revision != 0 || err != nil || k.agent == "" {
		return a, err
	}
	for _, name := range names(filepath.Dir(s.path(k))) {
		session, ok := strings.CutSuffix(name, ".json")
		if !ok || !validID(session) {
			continue
		}
		other, err := s.Get(Key{session, k.agent})
		if err != nil {
			continue
		}
		sameProcess := harness.PID != 0 && other.Process.Is(harness)
		if other.Session == k.Main() || sameProcess {
			return other, nil
		}
	}
	return a, nil
}

func names(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	all, _ := f.Readdirnames(0)
	return all
}

// Update applies change to an agent under its lock, and writes the result if
// it differs. change must be quick: no network call and no wait for a child.
func (s *Store) Update(k Key, change func(*Agent)) (after Agent, err error) {
	err = s.locked(k, func() error {
		before, err := s.Get(k)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		after = before
		change(&after)
		if reflect.DeepEqual(before, after) {
			return nil
		}
		after.Revision = max(before.Revision+1, time.Now().UnixMicro())
		data, err := json.Marshal(file{Version: fileVersion, Agent: after})
		if err != nil {
			return err
		}
		// The mark goes first, so that no change is ever on file without one.
		if err := s.mark(&after); err != nil {
			return err
		}
		defer s.touch()
		return disk.Write(s.path(k)+".json", data)
	})
	return after, err
}

func (s *Store) locked(k Key, fn func() error) error {
	lock, err := s.lock(k)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	return fn()
}

func (s *Store) lock(k Key) (*disk.Lock, error) {
	return disk.AcquireLock(s.path(k)+".lock", lockWait, func() error {
		if err := disk.Mkdir(s.dir); err != nil {
			return err
		}
		return s.mkdirs(k)
	})
}

func (s *Store) mkdirs(k Key) error {
	dir := filepath.Dir(s.path(k))
	if err := disk.Mkdir(filepath.Dir(dir)); err != nil {
		return err
	}
	return disk.Mkdir(dir)
}

// Forget removes an agent's files unless it wants anything, and reports whether it did.
func (s *Store) Forget(k Key) (forgot bool, err error) {
	lock, err := s.lock(k)
	if err != nil {
		return false, err
	}
	defer lock.Unlock()
	a, err := s.Get(k)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return false, err
	}
	if a.Life.Running() || a.Life.NeedsAccount {
		return false, nil
	}
	if err := os.RemoveAll(s.path(k) + ".json"); err != nil {
		return false, err
	}
	err = s.unmark(a)
	lock.Remove()
	if dir := filepath.Dir(s.path(k)); k.agent != "" {
		disk.SweepTemp(dir)
		os.Remove(dir) // only if no other session has a subagent of this id
	}
	return true, err
}
