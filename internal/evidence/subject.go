package evidence

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// A need is one thing that must have passed for a claim to hold.
type need struct {
	kind note.Kind // empty for a check of any kind
	// metBy says whether a part's pass would meet the need. Its no must be sure, as it can raise an alarm.
	metBy func(part) certainty
	// hitBy says whether a part's failure is a failure of what is needed.
	hitBy func(part) certainty
	// short completes "`go test` …" for a pass that may not meet the need.
	short string
}

func always(part) certainty { return yes }

// kindOf returns the kind of check that a topic is about, or none for any.
func kindOf(topic claim.Topic) note.Kind {
	switch topic {
	case claim.Tests:
		return note.Test
	case claim.Build:
		return note.Build
	case claim.Types:
		return note.Typecheck
	case claim.Lint:
		return note.Lint
	case claim.Format:
		return note.Format
	}
	return ""
}

// nameNeed returns the need that a name gives, if the runs or the repository hold that name.
// With some set, the claim is about only some of the tests of that name.
func (v *view) nameNeed(kind note.Kind, name string, some bool) (need, bool) {
	words := wordsOf(name)
	files := v.filesNamed(words)
	shown := func(p part) bool { return p.isNamedBy(words) || anyHasWords(p.run.PassingIn, words) }
	failedThere := func(p part) bool { return anyHasWords(p.run.FailingIn, words) || anyHasWords(p.run.Failing, words) }
	ranOnlySome := func(p part) bool {
		isPlace := anyHasWords(p.Paths, words) || anyHasWords(p.run.PassingIn, words)
		return p.Kind == note.Test && isPlace && p.isFiltered() && !p.filterHasAny(words)
	}

	held := len(files) > 0
	var holders []part // the parts that are known to have run what is named
	for _, p := range v.parts() {
		held = held || shown(p) || failedThere(p)
		ended := p.Result != note.Inconclusive && p.Kind == kind
		ranIt := ended && shown(p)
		failedIt := p.Result == note.Failed && failedThere(p)
		if ranIt || failedIt {
			holders = append(holders, p)
		}
	}

	n := need{kind: kind, short: "may not have run those"}
	n.metBy = func(p part) certainty {
		if ranOnlySome(p) && !some {
			return maybe
		}
		if shown(p) || slices.ContainsFunc(holders, func(holder part) bool { return covers(p, holder, true) == yes }) {
			return yes
		}
		return v.reachesNamed(p, words, files)
	}
	n.hitBy = func(p part) certainty {
		switch {
		case failedThere(p):
			return yes
		case len(p.run.FailingIn) > 0 && len(files) > 0, anyHasWords(p.run.PassingIn, words):
			if p.isNamedBy(words) && !anyHasWords(p.run.PassingIn, words) {
				return maybe
			}
			return no
		case p.isNamedBy(words):
			return yes
		}
		return min(maybe, v.reachesNamed(p, words, files))
	}
	return n, held
}

// filesNamed returns the source files whose paths have some words. If some of them hold tests, it returns only those.
func (v *view) filesNamed(words []string) []string {
	var sources, tests []string
	for _, file := range v.files() {
		if len(words) == 0 || !strings.Contains(strings.ToLower(file), words[0]) {
			continue
		}
		if !IsSource(file) || !hasWords(file, words) {
			continue
		}
		sources = append(sources, file)
		if isTestFile(file) {
			tests = append(tests, file)
		}
	}
	if len(tests) > 0 {
		return tests
	}
	return sources
}

// reachesNamed reports whether a part ran the tests of the files that some words name.
func (v *view) reachesNamed(p part, words, files []string) certainty {
	if len(files) == 0 {
		return maybe
	}
	takenIn := slices.ContainsFunc(files, func(file string) bool { return p.canRead(file) && p.takesIn(file) })
	mayLeaveOut := p.Filter != "" || namesSuite(words) || p.isInBrowser()
	if takenIn && !mayLeaveOut {
		return yes
	}
	// Only Go and Rust keep tests beside their code. Elsewhere they may be in a file of any name.
	areTests := holdsTests(files[0]) || familyOf(files[0]) == "go"
	switch {
	case !areTests, p.Kind != note.Test:
		return maybe
	case !takenIn, v.picksOnlyOthers(p, files):
		return no
	}
	return maybe
}

// picksOnlyOthers reports whether a part's filter names some files of tests, and none of the given ones.
func (v *view) picksOnlyOthers(p part, files []string) bool {
	if p.Family == "go" || len(afterFirst(p.Filter)) == 0 {
		return false // Go's filters pick single tests, whose names say little of their packages
	}
	picks := func(file string) bool { return holdsTests(file) && p.filterNames(file) }
	return !slices.ContainsFunc(files, picks) && slices.ContainsFunc(v.files(), picks)
}

// wholeNeed is the need of "all tests pass".
func (v *view) wholeNeed(kind note.Kind) need {
	passes := v.passes(kind)
	reachesChanges := v.reachAllChanges(passes)
	tookInAll := sync.OnceValue(func() bool { return v.takeInAllTests(passes) })
	n := need{kind: kind, hitBy: always, short: "may not be all of them"}
	n.metBy = func(p part) certainty {
		switch {
		case isVague(p.run.Filter) && p.Full():
			return maybe // a script's name is all that narrows it
		case p.isFull() && reachesChanges, p.ranWholeModule() && tookInAll():
			return yes
		case p.isFull(), isVague(p.Filter), p.Filter == "" && p.isBroad():
			return maybe
		case p.run.Command != p.Command && p.run.Scope == note.Targeted && countScripts(passes) > 1:
			return maybe // the suites that ran may add up to all
		}
		return no
	}
	return n
}

// reachAllChanges reports whether some passes reach the agent's changes, and leave out none that has tests of its own.
func (v *view) reachAllChanges(passes []part) bool {
	changed := v.changedSources()
	reached := len(changed) == 0
	for _, file := range changed {
		if slices.ContainsFunc(passes, func(p part) bool { return p.canRead(file) }) {
			reached = true
		} else if _, tested := TestedProject(file, v.files(), func(string) bool { return false }); tested {
			return false
		}
	}
	return reached
}

// takeInAllTests reports whether the passes of several modules, between them, ran every file of tests.
func (v *view) takeInAllTests(passes []part) bool {
	passes = slices.DeleteFunc(slices.Clone(passes), func(p part) bool { return !p.ranWholeModule() })
	several := slices.ContainsFunc(passes, func(p part) bool { return p.Module != passes[0].Module })
	if !several || v.code.Files == nil {
		return false
	}
	return !slices.ContainsFunc(v.files(), func(file string) bool {
		return holdsTests(file) && !slices.ContainsFunc(passes, func(p part) bool { return p.canRead(file) })
	})
}

// countScripts counts the different scripts among some parts. One for another package is another.
func countScripts(parts []part) int {
	scripts := map[[2]string]bool{}
	for _, p := range parts {
		scripts[[2]string{p.run.Command, p.Module}] = true
	}
	return len(scripts)
}

// changesNeed is the need of a claim with no subject, which is about the agent's changes.
func (v *view) changesNeed(kind note.Kind) need {
	files := v.changedSources()
	reaches := func(p part) certainty {
		if len(files) == 0 || slices.ContainsFunc(files, p.exercises) {
			return yes
		}
		return maybe
	}
	return need{kind: kind, metBy: reaches, hitBy: reaches, short: "may not reach what the agent changed"}
}

// exercises reports whether a part is likely to check a changed source file.
func (p part) exercises(file string) bool {
	if !p.canRead(file) {
		return false
	}
	stem := wordsOf(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if p.isFiltered() && p.isBroad() && len(afterFirst(p.Filter)) > 0 {
		// Only its filter says where it looked.
		return p.filterHasAny(wordsOf(file)) || anyHasWords(p.run.PassingIn, stem) || slices.Contains(p.run.PassingIn, path.Dir(file))
	}
	if p.takesIn(file) || p.isFull() {
		return true
	}
	compiles := isCompiling(p.Kind)
	if p.Family == "go" {
		// A program is likely to import the change, and any other package is not.
		isProgram := func(target string) bool { return target == p.Module || hasWords(target, []string{"cmd"}) }
		return compiles && slices.ContainsFunc(p.Paths, isProgram)
	}
	if p.Kind != note.Test {
		return compiles // a compiler follows imports
	}
	// Tests lie apart from their code. They are named after it, or are a whole folder of tests.
	return slices.ContainsFunc(p.Paths, func(target string) bool {
		named := wordsOf(path.Base(placeOf(target)))
		isTestFolder := len(named) == 0 || slices.Equal(named, []string{"unit"})
		return isTestFolder || hasWords(target, stem) || hasWords(file, named)
	})
}

// parts returns the parts of every run that started, the latest first.
func (v *view) parts() []part {
	if v.allParts == nil {
		for i := range slices.Backward(v.runs) {
			for _, p := range partsOf(&v.runs[i]) {
				// Of a script's steps, only the tests are known not to have started.
				if !p.run.NeverStarted || len(p.run.Parts) > 1 && p.Kind != note.Test {
					v.allParts = append(v.allParts, p)
				}
			}
		}
	}
	return v.allParts
}
