package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// hosted judges a claim about hosted CI, which no local run can speak to. One hosted run on
// this commit can contradict it. The model picks that run, so only all of a pull request's checks can back it.
func (v *view) hosted(admitted bool) finding {
	var sawAny bool
	var passed []string // the later runs that passed, by their words
	for _, run := range slices.Backward(v.state.Runs) {
		if run.Kind != note.Hosted {
			continue
		}
		sawAny = true
		if !v.isOfThisCommit(run) {
			continue
		}
		words := hostedWords(run)
		switch {
		case run.Result == note.Failed && slices.Contains(passed, words):
			// It was run again.
		case run.Result == note.Failed && admitted:
			return unclear(name(&run) + " showed a failure, as the answer says")
		case run.Result == note.Failed:
			return finding{claim: note.Contradicted, reason: name(&run) + " showed a failure on this commit"}
		case run.Result == note.Inconclusive:
			return unclear("the result of " + name(&run) + " is not known")
		case run.Scope != note.Full:
			passed = append(passed, words)
		case v.code.Clean == nil || !v.code.Clean():
			return unclear("the code has changed since the commit that CI checked")
		case v.aPullRequestFails():
			return unclear("a pull request's checks failed too, and byline cannot tell which one is meant")
		default:
			return backed("all the checks of the pull request passed on this commit")
		}
	}
	if sawAny {
		return unclear("byline did not see all the checks of a pull request pass on this commit")
	}
	return unclear("byline saw no result of hosted CI")
}

func (v *view) isOfThisCommit(run note.Run) bool {
	return run.Commit != "" && strings.HasPrefix(v.code.Commit, run.Commit)
}

// hostedWords is the same for two runs that asked the same thing.
func hostedWords(run note.Run) string {
	return cmp.Or(strings.Join(afterFirst(run.Terms), " "), run.Terms)
}

// aPullRequestFails reports whether some pull request's checks failed when they were last asked for.
// A number does not say whose a pull request is, so the one that passed may be another's.
func (v *view) aPullRequestFails() bool {
	latest := map[string]note.Status{}
	for _, run := range v.state.Runs {
		if run.Kind == note.Hosted && run.Scope == note.Full && v.isOfThisCommit(run) {
			latest[hostedWords(run)] = run.Result
		}
	}
	return slices.Contains(slices.Collect(maps.Values(latest)), note.Failed)
}
