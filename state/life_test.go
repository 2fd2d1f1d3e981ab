package state

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/byline-dev/byline/internal/base/process"
)

func TestLifecycleRule(t *testing.T) {
	one, two, nobody := process.ID{PID: 1}, process.ID{PID: 2}, process.ID{}
	on := func(kind Kind, p process.ID) Event { return Event{Kind: kind, Process: p} }
	for name, c := range map[string]struct {
		events         []Event
		running, needs bool
	}{
		"a start":                           {[]Event{on(Ran, one), on(Asked, one)}, true, true},
		"an account":                        {[]Event{on(Ran, one), on(Asked, one), on(Provisioned, nobody)}, true, false},
		"an end before the account":         {[]Event{on(Ran, one), on(Asked, one), on(Ended, one)}, false, false},
		"a resume":                          {[]Event{on(Ran, one), on(Stopped, one), on(Ran, two)}, true, false},
		"one of two terminals ends":         {[]Event{on(Ran, one), on(Ran, two), on(Ended, one)}, true, false},
		"an end under a new host name":      {[]Event{on(Ran, process.ID{Realm: "a", PID: 1, Start: "x"}), on(Ended, process.ID{Realm: "b", PID: 1, Start: "x"})}, false, false},
		"a stranger ends":                   {[]Event{on(Ran, one), on(Ended, two)}, true, false},
		"an unnamed harness ends":           {[]Event{on(Ran, one), on(Ran, two), on(Ended, nobody)}, false, false},
		"an unnamed owner is ended":         {[]Event{on(Ran, nobody), on(Ended, one)}, false, false},
		"an unnamed owner falls silent":     {[]Event{on(Ran, nobody), on(Ran, one), on(Died, nobody)}, true, false},
		"being heard opens nothing":         {[]Event{on(Heard, one)}, false, false},
		"a stopped ancestor is still asked": {[]Event{on(Asked, nobody), on(Ended, one)}, false, true},
	} {
		var l Life
		for _, e := range c.events {
			l = l.Next(e)
		}
		if l.Running() != c.running || l.NeedsAccount != c.needs {
			t.Errorf("%s: got %+v", name, l)
		}
	}
}

func TestLifecycleProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l Life
		now, owners := time.Unix(0, 0), map[int]bool{}
		for range rapid.IntRange(1, 30).Draw(t, "events") {
			now = now.Add(time.Duration(rapid.IntRange(0, 15).Draw(t, "minutes")) * time.Minute)
			e := Event{Kind(rapid.IntRange(int(Ran), int(Died)).Draw(t, "kind")), process.ID{PID: rapid.IntRange(1, 3).Draw(t, "pid")}, now}
			switch e.Kind {
			case Ran:
				owners[e.Process.PID] = true
			case Ended, Died:
				delete(owners, e.Process.PID)
			case Stopped:
				clear(owners)
			}
			before := slices.Clone(l.Owners)
			next := l.Next(e)
			if !slices.Equal(before, l.Owners) || !reflect.DeepEqual(next, next.Next(e)) {
				t.Fatalf("%+v changed its receiver, or is not idempotent", e)
			}
			got := map[int]bool{}
			for _, o := range next.Owners {
				got[o.Process.PID] = true
			}
			if l = next; !maps.Equal(got, owners) || len(l.Owners) != len(owners) {
				t.Fatalf("the owners are %v, want %v", l.Owners, owners)
			}
		}
	})
}

func TestReap(t *testing.T) {
	self := process.Of(os.Getpid())
	reused, renamed, foreign := self, self, process.ID{Realm: "another host", PID: self.PID, Start: "another boot"}
	reused.Start, renamed.Realm = "an earlier process", "this host's old name"
	for name, c := range map[string]struct {
		process process.ID
		quiet   time.Duration
		running bool
	}{
		"alive and quiet":        {self, 100 * time.Hour, true},
		"its host was renamed":   {renamed, 100 * time.Hour, true},
		"its pid was reused":     {reused, 0, false},
		"unknown, under a day":   {foreign, 23 * time.Hour, true},
		"unknown, more than one": {foreign, 25 * time.Hour, false},
	} {
		now := time.Now()
		if l := (Life{}).Next(Event{Ran, c.process, now}).Reap(now.Add(c.quiet)); l.Running() != c.running {
			t.Errorf("%s: running is %v", name, l.Running())
		}
	}
}
