package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// certainty is an answer that may be in doubt. The larger of two is the more favourable.
type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// part is one runner's share of a run. A runner that was called directly is its run's only part.
type part struct {
	note.Part
	run *note.Run
}

// whole returns a run as one part, whatever it resolves to.
func whole(run *note.Run) part {
	return part{run: run, Part: note.Part{Kind: run.Kind, Command: run.Command, Reach: run.Reach, Result: run.Result}}
}

// partsOf returns what a run checked, each with its own result.
func partsOf(run *note.Run) []part {
	var parts []part
	for _, p := range run.Parts {
		if !isVague(run.Filter) && p.Filter == "" {
			p.Filter = run.Filter
		}
		p.Extras = slices.Concat(p.Extras, run.Extras)
		if p.Result == "" {
			p.Result = note.Inconclusive
		}
		parts = append(parts, part{run: run, Part: p})
	}
	shows := func(kind note.Kind) bool {
		return slices.ContainsFunc(parts, func(p part) bool {
			return p.Result == run.Result && (p.Kind == kind || kind == note.General)
		})
	}
	own := whole(run)
	if run.Kind == note.General && run.Tests == note.WithTests && !shows(note.Test) {
		testsFailed := len(run.Failing) > 0 || run.Counts != nil && run.Counts.Failed > 0
		if run.Result == note.Passed || testsFailed {
			tests := own
			tests.Kind = note.Test
			parts = append(parts, tests)
		}
	}
	// A script's name can say more than its parts: `build` may be only `tsc`, and may fail in a step that is no check.
	if !shows(run.Kind) {
		parts = append(parts, own)
	}
	return parts
}

// isFull reports whether a part is all that the project has of its kind, as far as byline knows.
func (p part) isFull() bool {
	return p.Full() || p.run.Scope == note.Full && p.run.Kind == p.Kind
}

// isWholeModule reports whether a part's paths are all of its module.
func (p part) isWholeModule() bool {
	return slices.Equal(p.Paths, []string{path.Join(p.Module, "...")})
}

// isBroad reports whether a part's paths single nothing out: they are its module, or folders such as tests/ and src/.
func (p part) isBroad() bool {
	singlesOut := func(target string) bool { return len(wordsOf(strings.TrimPrefix(target, p.Module+"/"))) > 0 }
	return p.isWholeModule() || p.Family != "go" && !slices.ContainsFunc(p.Paths, singlesOut)
}

// ranWholeModule reports whether nothing is known to narrow a part within its module.
func (p part) ranWholeModule() bool {
	return p.isWholeModule() && !p.isFiltered() && !isVague(p.Filter) && !isVague(p.run.Filter)
}

// shows reports whether a part's pass shows that a check of some kind would pass.
func (p part) shows(kind note.Kind) bool {
	if p.Kind == kind {
		return true
	}
	if !isCompiling(kind) {
		return false
	}
	if p.Command == "dart analyze" || p.Command == "flutter analyze" {
		return kind == note.Typecheck
	}
	// These tools compile what they check, and their compiler is the type check.
	compiled := slices.Contains([]string{"go", "rust", "jvm", "dotnet", "swift"}, p.Family)
	lintCompiles := p.Command == "go vet" || p.Command == "cargo clippy"
	return compiled && (p.Kind == note.Test || isCompiling(p.Kind) || lintCompiles)
}

func isCompiling(kind note.Kind) bool { return kind == note.Build || kind == note.Typecheck }

// takesIn reports whether a part's paths take in a file, a folder or another part's path.
func (p part) takesIn(target string) bool {
	place := placeOf(target)
	if p.leavesOut(place) {
		return false
	}
	for _, own := range p.Paths {
		if own == target || strings.HasSuffix(own, "...") && within(place, placeOf(own)) {
			return true
		}
		if p.Family == "go" && path.Ext(target) == ".go" && path.Dir(target) == own {
			return true
		}
	}
	return false
}

func (p part) leavesOut(place string) bool {
	return slices.ContainsFunc(p.Outside, func(folder string) bool { return within(place, folder) })
}

// placeOf returns the file or folder that one of a run's paths names.
func placeOf(runPath string) string { return path.Clean(strings.TrimSuffix(runPath, "...")) }

// canRead reports whether a source file is of a part's language and module.
func (p part) canRead(file string) bool {
	family := p.Family
	switch family {
	case "deno":
		family = "node"
	case "bazel":
		family = "" // it builds any language
	}
	if differ(family, familyOf(file)) {
		return false
	}
	// A nested Go module is left out whole. Elsewhere only a folder's tests are, and its code may still be imported.
	if p.leavesOut(file) && (familyOf(file) == "go" || isTestFile(file)) {
		return false
	}
	return within(file, p.Module) || p.takesIn(file)
}

// reads reports whether a change to a file can surely change a part's result.
func (p part) reads(file string) bool {
	if !IsSource(file) || !p.canRead(file) {
		return false
	}
	if p.Command == "go build" {
		return !strings.HasSuffix(file, "_test.go")
	}
	return !isTestFile(file) || p.takesIn(file) || p.isFull()
}

// differ reports whether two values are both known, and are not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }
