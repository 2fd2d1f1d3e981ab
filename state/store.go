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
	"github.com/byline-dev/byline/internal/base/jsontext"
)

const (
	maxFile  = 1 << 20
	lockWait = 2 * time.Second
)

// upgrades is empty while the format is at version 1. A member can be added
// without a new version, since Update keeps those that it does not know.
var upgrades disk.Upgrades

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
	a, _, err := s.read(k)
	return a, err
}

// read is Get, and also returns the file's content if it is whole.
func (s *Store) read(k Key) (Agent, []byte, error) {
	blank, path := Agent{Key: k}, s.path(k)+".json"
	data, err := disk.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return blank, nil, nil
	} else if err != nil {
		return blank, nil, err
	}
	version := int(gjson.GetBytes(data, "v").Int())
	if data, err = upgrades.Apply(path, version, data); err != nil {
		return blank, nil, err
	}
	a, err := decode(gjson.ParseBytes(data))
	if err != nil || !gjson.ValidBytes(data) || version < 1 || a.Key != k || a.Revision == 0 {
		return blank, nil, fmt.Errorf("%w %s", ErrDamaged, path)
	}
	return a, data, nil
}

// encode returns the file for after. It keeps what before, which was read from
// stored, could not hold.
func encode(stored []byte, before, after Agent) ([]byte, error) {
	changed, err := json.Marshal(file{upgrades.Version(), after})
	if err != nil || stored == nil {
		return changed, err
	}
	understood, err := json.Marshal(file{upgrades.Version(), before})
	if err != nil {
		return nil, err
	}
	return []byte(jsontext.KeepUnknown(string(stored), string(understood), string(changed))), nil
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
		if err == nil && (other.Session == k.Main() || harness.PID != 0 && other.Process.Is(harness)) {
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
		before, stored, err := s.read(k)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		after = before
		change(&after)
		if reflect.DeepEqual(before, after) {
			return nil
		}
		after.Revision = max(before.Revision+1, time.Now().UnixMicro())
		data, err := encode(stored, before, after)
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
	if err != nil && !errors.Is(err, ErrDamaged) || a.Life.Running() || a.Life.NeedsAccount {
		return false, err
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
