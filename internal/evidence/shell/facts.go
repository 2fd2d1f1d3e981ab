package shell

import "slices"

// maxFacts bounds a proof, in which each fact can double the number of worlds.
const maxFacts = 10

// Fact is something that a line's output shows about its steps.
type Fact struct {
	Steps []*Step
	Shows Observation
}

// Observation is what a Fact says. For an echo, to succeed or fail means that
// the status which it printed was 0 or was not.
type Observation int

// The observations. The first three hold for at least one of a fact's steps,
// and the others for all of them.
const (
	DidRun Observation = iota
	DidSucceed
	DidFail
	DidNotRun
	DidNotSucceed // it failed or was skipped
	DidNotFail    // it succeeded or was skipped
)

// needsEvent reports whether the fact says that something happened, and so takes a bit of world.met.
func (f Fact) needsEvent() bool { return f.Shows < DidNotRun }

// usable puts the facts that need an event first. It drops those that a proof
// cannot follow, which only makes it prove less.
func usable(facts []Fact) []Fact {
	var events, others []Fact
	for _, f := range facts {
		switch {
		case slices.ContainsFunc(f.Steps, isHidden):
		case !f.needsEvent():
			others = append(others, f)
		case len(events) < maxFacts:
			events = append(events, f)
		}
	}
	return append(events, others...)
}

// needed returns the value of world.met in a world in which all that the facts need has happened.
func (p prover) needed() (bits uint16) {
	for i, f := range p.Facts {
		if f.needsEvent() {
			bits |= 1 << i
		}
	}
	return bits
}

func (p prover) mentions(step *Step) bool {
	return slices.ContainsFunc(p.Facts, func(f Fact) bool { return slices.Contains(f.Steps, step) })
}

// agreeing takes the worlds in which step has just run, and returns those that the facts allow.
func (p prover) agreeing(step *Step, worlds []world) []world {
	for i, f := range p.Facts {
		if !slices.Contains(f.Steps, step) {
			continue
		}
		worlds = slices.DeleteFunc(worlds, func(w world) bool {
			return f.Shows == DidNotRun || f.Shows == DidNotSucceed && w.ok || f.Shows == DidNotFail && !w.ok
		})
		for j, w := range worlds {
			if f.Shows == DidRun || f.Shows == DidSucceed && w.ok || f.Shows == DidFail && !w.ok {
				worlds[j].met |= 1 << i
			}
		}
	}
	return worlds
}
