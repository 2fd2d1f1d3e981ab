package accounts

import (
	"iter"
	"reflect"
	"testing"

	"github.com/byline-dev/byline/internal/journal"
)

// everyFacts yields each combination of facts that an account can have.
func everyFacts() iter.Seq[facts] {
	return func(yield func(facts) bool) {
		var f facts
		flags := []*bool{
			&f.mayHaveMoved, &f.needed, &f.wantOpen, &f.stateBehind, &f.profileBehind, &f.unassigned,
			&f.unvouched, &f.operatorBehind, &f.takenDown, &f.queued, &f.withdrawing, &f.expired,
		}
		if len(flags) != reflect.TypeFor[facts]().NumField()-2 {
			panic("a fact is missing from this list")
		}
		for _, f.status = range []journal.AccountStatus{"", journal.Pending, journal.Opened, journal.Closed} {
			for _, f.doing = range []journal.Request{"", journal.Opening, journal.Closing, journal.Deleting} {
				for bits := range 1 << len(flags) {
					for i, flag := range flags {
						*flag = bits>>i&1 == 1
					}
					exists := f.status == journal.Opened || f.status == journal.Closed
					needsOne := f.doing != "" || f.queued || f.withdrawing || f.takenDown || f.unvouched || f.operatorBehind
					possible := (exists || !needsOne) && (f.doing != journal.Deleting || f.status == journal.Closed) && (!f.operatorBehind || f.profileBehind)
					if possible && !yield(f) {
						return
					}
				}
			}
		}
	}
}

// after returns the facts once a step has succeeded.
func after(f facts, s step) facts {
	switch s {
	case locate:
		f.mayHaveMoved = false
	case create:
		f.status, f.stateBehind = journal.Opened, true
	case updateState:
		f.stateBehind, f.needed = false, f.needed && f.status == ""
	case assign:
		f.unassigned, f.queued = false, true
	case vouch:
		f.unvouched, f.operatorBehind, f.profileBehind = false, true, true
	case reopen:
		f.status, f.doing, f.takenDown = journal.Opened, "", false
	case describe:
		f.profileBehind, f.operatorBehind = false, false
	case publish:
		f.queued = false
	case withdraw:
		f.withdrawing = false
	case closeUp:
		f.status, f.doing, f.takenDown = journal.Closed, "", false
	case remove:
		return facts{needed: f.needed, wantOpen: f.wantOpen, stateBehind: true}
	}
	return f
}

func TestTheRuleComesToRestWithNothingOwed(t *testing.T) {
	for start := range everyFacts() {
		f := start
		for n := 0; next(f) != idle; n++ {
			if f = after(f, next(f)); n == 20 {
				t.Fatalf("from %+v it never rests", start)
			}
		}
		owed := f.queued || f.withdrawing || f.stateBehind || f.status == journal.Pending || f.status == "" && f.needed
		if f.status != "" && !f.takenDown {
			owed = owed || f.unassigned || f.unvouched || f.operatorBehind || f.doing != "" || f.wantOpen != (f.status == journal.Opened)
		}
		if owed {
			t.Fatalf("from %+v it rests at %+v", start, f)
		}
	}
}

func TestTheRuleTakesNoUnsafeStep(t *testing.T) {
	for f := range everyFacts() {
		open, inUse := f.status == journal.Opened && f.doing == "", f.wantOpen || f.queued || f.withdrawing || f.unassigned
		safe := true
		switch s := next(f); s {
		case remove:
			safe = f.doing == journal.Deleting || f.expired && !inUse && !f.takenDown && f.status == journal.Closed
		case closeUp:
			safe = !inUse
		case create:
			safe = !f.mayHaveMoved && f.status != journal.Opened && f.status != journal.Closed
		case publish: // earlier notes go first, and a reader learns whose they are before it sees them
			safe = open && !f.unassigned && !f.profileBehind && !f.unvouched
		case describe, withdraw:
			safe = open
		}
		if !safe {
			t.Fatalf("with %+v it would %s", f, next(f))
		}
	}
}
