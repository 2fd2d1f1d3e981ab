// Package process identifies a harness process, so that another process can
// tell later whether it is still running.
package process

import (
	"errors"
	"hash/fnv"
	"os"
	"strconv"
	"sync"
)

// errGone means that no process has the pid.
var errGone = errors.New("no such process")

// ID is one process for all time: a reused pid has another Start. The zero ID
// is a harness that did not say who it is.
type ID struct {
	Realm string `json:"realm,omitempty"` // the host and pid namespace
	PID   int    `json:"pid,omitempty"`
	Start string `json:"start,omitempty"` // empty if the process could not be seen
}

var ownRealm = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return host + namespace()
})

// Of returns the process that now has a pid, or the zero ID for zero.
func Of(pid int) ID {
	if pid == 0 {
		return ID{}
	}
	start, _ := started(pid)
	return ID{Realm: ownRealm(), PID: pid, Start: start}
}

// Is reports whether two ids are one process. A laptop's host name changes with
// its network, so the realm counts only where there is no start to go by.
func (id ID) Is(other ID) bool {
	if id.PID != other.PID || id.Start != other.Start {
		return false
	}
	return id.Start != "" || id.Realm == other.Realm
}

// Alive reports whether the process is running, if that can be known from here.
func (id ID) Alive() (alive, known bool) {
	if id.Start == "" {
		return false, false
	}
	start, err := started(id.PID)
	if start == id.Start {
		return true, true
	}
	return false, id.Realm == ownRealm() && (err == nil || errors.Is(err, errGone))
}

// Tag is a short form of id that is safe in a file name.
func (id ID) Tag() string {
	h := fnv.New32a()
	h.Write([]byte(strconv.Itoa(id.PID) + " " + id.Start))
	return strconv.FormatUint(uint64(h.Sum32()), 36)
}
