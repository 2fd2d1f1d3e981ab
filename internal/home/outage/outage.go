// Package outage remembers that a server has just failed, so that hooks do not
// wait for it and reconcilers respect its rate limit.
package outage

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/home"
)

const (
	fileVersion = 1
	shortWhile  = 15 * time.Second
)

// Outage is a server's latest failure.
type Outage struct {
	Version int       `json:"v"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason"`
	// Slow means only that a start outwaited it; a note may still wait longer.
	Slow bool `json:"slow,omitempty"`
	// NotBefore is when the server said that it may be asked again.
	NotBefore time.Time `json:"not_before,omitzero"`
	// OnlyNew means that NotBefore is a limit on creating accounts alone.
	OnlyNew bool `json:"only_new,omitempty"`
}

func path(dir home.Dir, server string) string {
	sum := sha256.Sum256([]byte(server))
	return filepath.Join(dir.Outages(), hex.EncodeToString(sum[:8])+".json")
}

func read(dir home.Dir, server string) (o Outage) {
	data, _ := os.ReadFile(path(dir, server))
	_ = json.Unmarshal(data, &o) // a missing or damaged hint is no hint
	return o
}

// Recent returns the server's failure, if it was a short while ago or its rate
// limit still holds.
func Recent(dir home.Dir, server string) (Outage, bool) {
	o := read(dir, server)
	if age := time.Since(o.At); o.Version != fileVersion || age.Abs() > shortWhile && time.Now().After(o.NotBefore) {
		return Outage{}, false
	}
	return o, true
}

// Mark records a failure. Losing the record costs only a wait.
func Mark(dir home.Dir, server string, o Outage) {
	last := read(dir, server)
	if last.NotBefore.After(o.NotBefore) {
		o.NotBefore, o.OnlyNew = last.NotBefore, last.OnlyNew && (o.OnlyNew || o.NotBefore.IsZero())
	}
	o.Version, o.At = fileVersion, time.Now()
	if data, err := json.Marshal(o); err == nil && last.Version <= fileVersion && home.Mkdir(dir.Outages()) == nil {
		_ = atomicfile.Write(path(dir, server), data)
	}
}

// Clear records that the server has answered.
func Clear(dir home.Dir, server string) {
	if o := read(dir, server); o.Version == fileVersion && time.Now().After(o.NotBefore) {
		os.Remove(path(dir, server))
	}
}
