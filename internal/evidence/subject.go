package evidence

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/byline-dev/byline/internal/evidence/workspace"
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

// commandNeeds reads a claimed command as if it had run, and needs each of its checks. It also returns the
// command's canonical name. harmless is true of one such as `git diff --check`, which is no check and claims nothing.
func (v *view) commandNeeds(command string) (needs []need, canonical string, harmless bool) {
	wanted, harmless := v.readClaimed(command, v.code.Root)
	words := wordsOf(command)
	for _, p := range v.parts() {
		if len(wanted) == 0 && !harmless && p.Command == command {
			return []need{v.toolNeed(&note.Run{Kind: p.Kind, Command: p.Command})}, p.Command, false
		}
		if !isAimedAt(p.run, words) {
			continue
		}
		// The agent may have run it in a folder of its own, or with more words.
		if there, _ := v.readClaimed(command, filepath.Join(v.code.Root, p.run.Module)); len(there) > 0 {
			wanted = there
		} else if len(wanted) == 0 && !harmless {
			return []need{v.toolNeed(p.run)}, p.run.Command, false
		}
		break
	}
	for i := range wanted {
		if namesOnlyATool(command, &wanted[i]) {
			needs = append(needs, v.toolNeed(&wanted[i]))
		} else {
			needs = append(needs, needOfRun(&wanted[i]))
		}
		canonical = cmp.Or(canonical, wanted[i].Command)
	}
	return needs, canonical, harmless
}

// namesOnlyATool reports whether a command is a tool with nothing to work on, as in "`go vet` is clean".
// Most test runners then run every test, so they say more.
func namesOnlyATool(command string, run *note.Run) bool {
	if run.Kind == note.Test && run.Command != "go test" {
		return false
	}
	operands := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return strings.HasPrefix(word, "-") })
	return len(operands) <= len(strings.Fields(run.Command))
}

// toolNeed is the need of a claim that names a tool, and so is about the agent's changes.
func (v *view) toolNeed(wanted *note.Run) need {
	changes := v.changesNeed(wanted.Kind)
	usesTool := func(p part) certainty {
		if !isAsStrict(p, whole(wanted)) || !p.Has(wanted.Extras) {
			return maybe
		}
		same := p.Command == wanted.Command || p.run.Command == wanted.Command
		if same || len(wanted.Parts) == 1 && p.Command == wanted.Parts[0].Command {
			return yes
		}
		return maybe
	}
	n := need{kind: wanted.Kind, short: "may not be that check of what the agent changed"}
	if wanted.Kind == note.General {
		n.kind = ""
	}
	n.metBy = func(p part) certainty { return min(usesTool(p), changes.metBy(p)) }
	n.hitBy = func(p part) certainty { return min(usesTool(p), changes.hitBy(p)) }
	return n
}

func (v *view) readClaimed(command, dir string) (runs []note.Run, harmless bool) {
	projects := v.code.Projects
	if projects == nil {
		projects = workspace.Absent(v.code.Root)
	}
	harmless = true
	for _, event := range Read(Command{Line: command, Dir: dir, Declared: v.code.Declared, Exit: new(0)}, projects) {
		harmless = false
		if event.Run != nil && event.Run.Kind != note.AdHoc {
			runs = append(runs, *event.Run)
		}
	}
	return runs, harmless
}

func needOfRun(wanted *note.Run) need {
	wantedParts := partsOf(wanted)
	isTheSame := func(p part) bool { return wereTypedAlike(wanted, p.run) && p.run.Has(wanted.Extras) }
	n := need{kind: wanted.Kind, short: "may not be that command"}
	if wanted.Kind == note.General {
		n.kind = ""
	}
	n.metBy = func(p part) certainty {
		if p.run.Result == note.Passed && (isTheSame(p) || sameCheck(*p.run, *wanted)) {
			return yes
		}
		met := yes
		for _, w := range wantedParts {
			met = min(met, covers(p, w, true))
			if !isAsStrict(p, w) {
				met = min(met, maybe)
			}
		}
		// An answer may shorten a command, or leave out its folder. Only narrower paths show a gap.
		narrower := len(wantedParts) == 1 && p.Module == wantedParts[0].Module && (!p.isFull() || differ(p.Family, wanted.Family))
		if met == no && (!narrower || hasFoldersOf(p, wantedParts[0])) {
			return maybe
		}
		return met
	}
	n.hitBy = func(p part) certainty {
		if isTheSame(p) {
			return yes
		}
		hit := no
		for _, w := range wantedParts {
			hit = max(hit, covers(w, p, false), failedWithin(w, p))
		}
		return hit
	}
	return n
}

// hasFoldersOf reports whether a part ran each folder of another, if not what lies below: ./cart for ./cart/...
func hasFoldersOf(p, wanted part) bool {
	lacks := func(target string) bool {
		return placeOf(target) == p.Module || !slices.Contains(p.Paths, placeOf(target))
	}
	return p.Filter == wanted.Filter && !slices.ContainsFunc(wanted.Paths, lacks)
}

// failedWithin reports whether a wider run's failure lies within a part's paths.
func failedWithin(wanted, failed part) certainty {
	if wanted.Filter != "" || checksTheSame(wanted, failed) != yes || hasSettings(wanted, failed) != yes {
		return no
	}
	if slices.ContainsFunc(failed.run.FailingIn, wanted.takesIn) {
		return yes
	}
	return no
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
		if p.Result == note.Failed && failedThere(p) || p.Result != note.Inconclusive && p.Kind == kind && shown(p) {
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
	if takenIn && p.Filter == "" && !namesSuite(words) && !p.isInBrowser() {
		return yes
	}
	if !holdsTests(files[0]) && path.Ext(files[0]) != ".go" || p.Kind != note.Test {
		return maybe // the tests of that code may be in a file of any name
	}
	// Go's filters pick single tests, whose names say little of their packages.
	picks := func(file string) bool { return p.Family != "go" && holdsTests(file) && p.filterNames(file) }
	if takenIn && (len(afterFirst(p.Filter)) == 0 || slices.ContainsFunc(files, picks) || !slices.ContainsFunc(v.files(), picks)) {
		return maybe
	}
	return no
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
	if p.Kind == note.Test && p.isFiltered() && p.isBroad() && len(afterFirst(p.Filter)) > 0 {
		// Only its filter says where it looked.
		return p.filterHasAny(wordsOf(file)) || anyHasWords(p.run.PassingIn, stem) || slices.Contains(p.run.PassingIn, path.Dir(file))
	}
	if p.takesIn(file) || p.isFull() {
		return true
	}
	if p.Kind != note.Test {
		return p.Kind == note.Build || p.Kind == note.Typecheck // a compiler follows imports
	}
	if p.Family == "go" {
		return false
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
