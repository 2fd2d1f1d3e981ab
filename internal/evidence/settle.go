package evidence

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// Settles reports whether a later run leaves nothing of a failure standing.
func Settles(later, failure note.Run) bool {
	for _, failed := range failedParts(&failure) {
		if answers(&later, failed) != yes {
			return false
		}
	}
	return failure.Result == note.Failed
}

func failedParts(run *note.Run) []part {
	return slices.DeleteFunc(partsOf(run), func(p part) bool { return p.Result != note.Failed })
}

// sameCheck reports whether two runs were of the same command, with the same reach, variables and tags.
func sameCheck(a, b note.Run) bool {
	if a.Kind != b.Kind || a.Command != b.Command {
		return false
	}
	if a.Module != b.Module || !slices.Equal(a.Paths, b.Paths) {
		return false
	}
	return a.Filter == b.Filter && a.Variant == b.Variant && slices.Equal(a.Extras, b.Extras)
}

// sameCode reports whether two runs are known to have had the same code.
func sameCode(a, b *note.Run) bool {
	if a.Tree != "" && b.Tree != "" {
		return a.Tree == b.Tree
	}
	return a.Freshness == note.Fresh && b.Freshness == note.Fresh
}

// answers reports whether a later run passed what had failed.
func answers(later *note.Run, failed part) certainty {
	edited := !sameCode(later, failed.run)
	if !edited && !isRealRerun(later, failed.run) {
		return no
	}
	best := no
	if later.Result == note.Passed && later.Command == failed.run.Command {
		// A script that is run in the same way answers for itself, even if its lines have changed.
		again := whole(failed.run)
		again.Implied = nil
		best = covers(whole(later), again, edited)
	}
	for _, passed := range partsOf(later) {
		if passed.Result == note.Passed {
			best = max(best, covers(passed, failed, edited))
		}
	}
	return best
}

// isRealRerun reports whether a run on the same code can show that a failure was a flake.
func isRealRerun(later, failure *note.Run) bool {
	if later.Cached || later.Updates {
		return false
	}
	if slices.ContainsFunc(failure.FailingIn, func(place string) bool { return slices.Contains(later.Replayed, place) }) {
		return false
	}
	return later.Counts == nil || failure.Counts == nil || later.Counts.Skipped <= failure.Counts.Skipped
}

// covers reports whether one part checked all that another did. edited says that they ran on different code.
func covers(passed, failed part, edited bool) certainty {
	if differ(passed.Family, failed.Family) {
		return no
	}
	if passed.SkipsMoreThan(failed.Reach) {
		return no
	}
	looked := min(checksTheSame(passed, failed), looksAtAll(passed, failed))
	if edited {
		looked = max(looked, ranWhatFailed(passed, failed))
		if failed.Result == note.Failed && !isAsStrict(passed, failed) {
			looked = min(looked, maybe)
		}
		return min(looked, hasSettings(passed, failed))
	}

	// On the same code, only the same check shows a flake.
	switch {
	case !isAsStrict(passed, failed):
		return no
	case looked != yes:
		return min(maybe, ranWhatFailed(passed, failed), hasSettings(passed, failed))
	case failed.Result == note.Failed && !failed.Has(passed.Extras):
		return min(maybe, hasSettings(passed, failed)) // a new tag or variable may turn tests off
	}
	return hasSettings(passed, failed)
}

// isAsStrict reports whether a part had the options, such as -race, that made another stricter.
func isAsStrict(p, other part) bool { return other.Variant == "" || other.Variant == p.Variant }

// hasSettings reports whether a part had another's tags, features and switches. Without them it may
// have left tests out. Without a variable's value, such as a port, it may have run the same tests or not.
func hasSettings(passed, failed part) certainty {
	has := yes
	for _, setting := range slices.Concat(failed.Extras, failed.Implied) {
		switch {
		case passed.Has([]string{setting}):
		case strings.HasPrefix(setting, "-"), !strings.Contains(setting, "="):
			return no
		default:
			has = maybe
		}
	}
	return has
}

// checksTheSame reports whether one part's tool finds what another's does.
func checksTheSame(passed, failed part) certainty {
	switch {
	case passed.Kind == failed.Kind && passed.Command == failed.Command:
		return yes
	case passed.Kind == note.General && passed.run.Tests == note.WithoutTests && failed.Kind == note.Test:
		return no
	case passed.Kind == note.General, failed.Kind == note.General && passed.Kind == note.Test:
		return maybe
	case !passed.shows(failed.Kind):
		return no
	case passed.Family != failed.Family:
		return maybe
	case failed.Kind == note.Lint, failed.Kind == note.Format:
		return maybe
	case passed.Family == "go", passed.Family == "rust", passed.Family == "jvm":
		return yes // every runner of these goes through the one compiler and test harness
	}
	return maybe
}

// looksAtAll reports whether a part's paths and filter take in all of another's.
func looksAtAll(passed, failed part) certainty {
	if passed.Family == "go" && passed.Module != failed.Module {
		return no // Go's tools stop at a nested module
	}
	for _, target := range failed.Paths {
		if !passed.takesIn(target) {
			return no
		}
	}
	switch {
	case slices.ContainsFunc(failed.run.FailingIn, passed.leavesOut):
		return no
	case passed.Filter == "", passed.Filter == failed.Filter:
		return yes
	case isVague(passed.Filter):
		return maybe
	}
	return no
}

// ranWhatFailed reports whether a narrower run took in every package, file or test that had failed.
func ranWhatFailed(passed, failed part) certainty {
	if failed.Result != note.Failed || passed.Kind != failed.Kind {
		return no
	}
	places := failed.run.FailingIn
	missesPlace := slices.ContainsFunc(places, func(place string) bool {
		sameRunner := checksTheSame(passed, failed) == yes
		return !slices.Contains(passed.run.PassingIn, place) && (!sameRunner || !passed.takesIn(place))
	})
	missesTest := slices.ContainsFunc(failed.run.Failing, func(test string) bool { return !isAimedAt(passed.run, wordsOf(test)) })
	switch {
	case missesPlace:
		return no
	case passed.Filter == "" && len(places) == 0:
		return no
	case passed.Filter != "" && (missesTest || len(failed.run.Failing) == 0):
		return no
	case failed.run.MoreMayFail:
		return maybe
	}
	return yes
}

// failure is a part that failed, and that no later run is known to have settled.
type failure struct {
	part
	answered    certainty // maybe, if a later pass may cover it
	passedSince bool      // something of its kind has passed since
}

// failures returns those that stand, the latest first.
func (v *view) failures() []failure {
	var standing []failure
	for i := range slices.Backward(v.runs) {
		for _, failed := range failedParts(&v.runs[i]) {
			if f := v.follow(failed, v.runs[i+1:]); f.answered != yes {
				standing = append(standing, f)
			}
		}
	}
	return standing
}

// follow finds what later runs made of a failure. One on this code is answered only on this code.
func (v *view) follow(failed part, later []note.Run) failure {
	f := failure{part: failed}
	onThisCode := v.mayBeThisCode(*failed.run)
	for i, run := range later {
		if onThisCode && !isCurrent(run) {
			continue
		}
		if run.Result == note.Failed && sameCheck(run, *failed.run) {
			f.answered = yes // the later failure speaks for both
		}
		f.answered = max(f.answered, answers(&later[i], failed))
		f.passedSince = f.passedSince || slices.ContainsFunc(partsOf(&later[i]), func(p part) bool {
			return p.Result == note.Passed && (p.shows(failed.Kind) || failed.Kind == note.General)
		})
	}
	if !onThisCode && f.answered != yes && v.passedStepByStep(failed) {
		f.answered = yes
	}
	return f
}

// passedStepByStep reports whether a script failed in a step that is not known, and each of its steps has passed on this code.
func (v *view) passedStepByStep(failed part) bool {
	if len(failed.run.Parts) < 2 || failed.Command != failed.run.Command {
		return false
	}
	for _, step := range partsOf(failed.run) {
		passed := slices.ContainsFunc(v.passes(step.Kind), func(p part) bool { return covers(p, step, true) == yes })
		if step.Result == note.Inconclusive && !passed {
			return false
		}
	}
	return true
}
