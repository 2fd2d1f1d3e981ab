package home

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

// An outage records that a server has just failed, so that hooks do not wait for
// it and reconcilers do not pester it.

const (
	outageVersion = 1
	shortWhile    = 15 * time.Second
	// longestLimit caps how long a server can ask to be left alone.
	longestLimit = time.Hour
	// A sync that waits sits out up to maxPauses rate limits of at most shortLimit.
	shortLimit = 5 * time.Second
	maxPauses  = 3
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

func outagePath(dir Dir, server string) string {
	sum := sha256.Sum256([]byte(server))
	return filepath.Join(dir.Outages(), hex.EncodeToString(sum[:8])+".json")
}

// AccountOnServer returns the name under which a limit on one account is kept. It can
// stand for the server in any function about outages.
func AccountOnServer(server, account string) string { return server + " " + account }

func readOutage(dir Dir, server string) (o Outage) {
	data, _ := os.ReadFile(outagePath(dir, server))
	_ = json.Unmarshal(data, &o) // a missing or damaged hint is no hint
	switch {
	case time.Until(o.At) > shortWhile: // the clock has gone back, so how much of a limit is left is unknown
		o.NotBefore = time.Time{}
	case o.NotBefore.Sub(o.At) > longestLimit:
		o.NotBefore = o.At.Add(longestLimit)
	}
	return o
}

// RecentOutage returns the server's last failure, and reports whether that was a short
// while ago or its rate limit still holds.
func RecentOutage(dir Dir, server string) (Outage, bool) {
	o := readOutage(dir, server)
	if o.Version != outageVersion {
		return Outage{}, false
	}
	return o, time.Since(o.At).Abs() <= shortWhile || time.Now().Before(o.NotBefore)
}

// WorthWaiting reports whether a sync should sit out a rate limit, given the
// time that is left of it and how many the sync has sat out already.
func WorthWaiting(left time.Duration, pauses int) bool {
	return left <= shortLimit && pauses < maxPauses
}

// MarkOutage records a failure. Losing the record costs only a wait.
func MarkOutage(dir Dir, server string, o Outage) {
	last := readOutage(dir, server)
	if last.NotBefore.After(o.NotBefore) {
		o.OnlyNew = last.OnlyNew && (o.OnlyNew || o.NotBefore.IsZero())
		o.NotBefore = last.NotBefore
	}
	o.Version = outageVersion
	o.At = time.Now()
	if data, err := json.Marshal(o); err == nil && last.Version <= outageVersion && disk.Mkdir(dir.Outages()) == nil {
		_ = disk.Write(outagePath(dir, server), data)
	}
}

// ClearOutage records that the server has answered.
func ClearOutage(dir Dir, server string) {
	if o := readOutage(dir, server); o.Version == outageVersion && time.Now().After(o.NotBefore) {
		os.Remove(outagePath(dir, server))
	}
}

// SweepOutages removes the failures that no longer matter.
func SweepOutages(dir Dir) {
	disk.SweepTemp(dir.Outages())
	names, _ := os.ReadDir(dir.Outages())
	for _, name := range names {
		file := filepath.Join(dir.Outages(), name.Name())
		data, _ := os.ReadFile(file)
		var o Outage
		if filepath.Ext(file) != ".json" || json.Unmarshal(data, &o) != nil {
			continue
		}
		if o.Version == outageVersion && time.Since(o.At) > longestLimit {
			os.Remove(file)
		}
	}
	dropRefusals(dir, func(r refusal) bool { return !r.stands(dir) })
}
