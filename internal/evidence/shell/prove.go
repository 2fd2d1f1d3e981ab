package shell

import "slices"

// maxFuel bounds the work of all proofs about one script. Past it, nothing is proved.
const maxFuel = 200_000

// Outcome is what is known of one step.
type Outcome int

// The outcomes.
const (
	Skipped Outcome = iota
	Succeeded
	Failed
	Unproved
)

// Ending is what was seen after a script had run.
type Ending struct {
	OK        bool                   // the exit status was 0
	AnyStatus bool                   // the exit status is unknown, and OK means nothing
	AtEnd     bool                   // Exists counts on the shell having reached Script.End
	Exists    func(path string) bool // takes the form of Step.Dir, with a last "/" for what must be a folder
	Facts     []Fact                 // what the output showed
	Open      *Sink                  // a pipe that is known to have been read to its end

	anyDir bool // a step counts in whichever folder it runs
}

// Tainted reports whether the script may redefine commands or its own exit status.
func (s *Script) Tainted() bool { return s.tainted }

// Prove returns what the ending shows of step. It follows every way in which
// the script could have run, and answers only if all that end so agree.
func (s *Script) Prove(step *Step, end Ending) Outcome {
	if step.Hidden || s.tainted && !end.AnyStatus {
		return Unproved
	}
	outcome := s.agreed(step, end)
	// A line can end badly for reasons of its own, such as a signal. So a bad
	// status alone proves no success, and for symmetry a good one no failure.
	surprising := outcome == Succeeded && !end.OK || outcome == Failed && end.OK
	if surprising && !end.AnyStatus {
		end.AnyStatus = true
		return s.agreed(step, end)
	}
	return outcome
}

func (s *Script) agreed(step *Step, end Ending) Outcome {
	worlds := s.worlds([]*Step{step}, end)
	if len(worlds) == 0 {
		return Unproved
	}
	for _, w := range worlds {
		if w.outcome != worlds[0].outcome || end.AtEnd && w.dir != s.End {
			return Unproved
		}
	}
	return worlds[0].outcome
}

// Possible reports whether the script can have ended so.
func (s *Script) Possible(end Ending) bool { return len(s.worlds(nil, end)) > 0 }

// MustRun reports whether the script can have ended so, and only by running step.
func (s *Script) MustRun(step *Step, end Ending) bool {
	worlds := s.worlds([]*Step{step}, end)
	return len(worlds) > 0 && !slices.ContainsFunc(worlds, func(w world) bool { return w.outcome == Skipped || w.outcome == Unproved })
}

// worlds returns the ways to reach an ending, or none if there are too many to follow.
func (s *Script) worlds(targets []*Step, end Ending) []world {
	end.Facts = usable(end.Facts)
	p := prover{Script: s, targets: targets, Ending: end}
	worlds := p.run(s.root, world{ok: true, dir: "."}, false)
	if s.fuel < 0 {
		return nil
	}
	needed := p.needed()
	return slices.DeleteFunc(worlds, func(w world) bool { return w.met != needed || !end.AnyStatus && w.ok != end.OK })
}

// Outcomes returns what may have become of a group of steps in a script that
// exits with 0: Failed if any of them failed, and Skipped if none ran. It
// returns none if the script cannot exit so, or is too intricate to follow.
func (s *Script) Outcomes(steps ...*Step) (outcomes []Outcome) {
	if s.masked || slices.ContainsFunc(steps, isHidden) {
		return []Outcome{Succeeded, Failed}
	}
	for _, w := range s.worlds(steps, Ending{OK: true, Exists: always, anyDir: true}) {
		if !slices.Contains(outcomes, w.outcome) {
			outcomes = append(outcomes, w.outcome)
		}
	}
	return outcomes
}

// StopsAtFailure reports whether the last of steps can succeed only if none of them has failed.
func (s *Script) StopsAtFailure(steps ...*Step) bool {
	if slices.ContainsFunc(steps, isHidden) {
		return false
	}
	last := Fact{Steps: steps[len(steps)-1:], Shows: DidSucceed}
	worlds := s.worlds(steps, Ending{AnyStatus: true, Exists: always, anyDir: true, Facts: []Fact{last}})
	return len(worlds) > 0 && !slices.ContainsFunc(worlds, func(w world) bool { return w.outcome == Failed })
}

// FailsByItself reports whether the script can fail though each of its commands succeeds, as with `exit 1`.
func (s *Script) FailsByItself() bool {
	shown := slices.DeleteFunc(slices.Clone(s.Steps), isHidden)
	return s.Possible(Ending{Exists: always, Facts: []Fact{{Steps: shown, Shows: DidNotFail}}})
}

func isHidden(step *Step) bool { return step.Hidden }

func always(string) bool { return true }
