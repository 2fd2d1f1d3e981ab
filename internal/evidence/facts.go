package evidence

import (
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

// This file answers plain questions about the runs and edits in a view.

// files lists the paths of the code or, if it cannot be seen, those that the agent changed.
func (v *view) files() []string {
	if v.code.Files != nil {
		return v.code.Files()
	}
	return v.changedFiles()
}

func (v *view) changedFiles() []string {
	var files []string
	for _, edit := range v.changes() {
		files = append(files, edit.Path)
	}
	return files
}

// writtenInTurn returns the uncommitted source files that were written during a turn in which the
// agent edited or ran unknown commands, and that no edit names. A script of its is the likely cause.
func (v *view) writtenInTurn() []string {
	began := v.state.knownAgent(v.who).TurnBegan
	active := slices.ContainsFunc(v.state.Edits, func(edit Edit) bool {
		return edit.Root == v.code.Root && edit.At.After(began) && v.state.answersFor(v.who, edit.Actor)
	})
	if began.IsZero() || !active || v.code.WrittenSince == nil {
		return nil
	}
	return slices.DeleteFunc(v.code.WrittenSince(began), func(file string) bool {
		named := slices.ContainsFunc(v.state.Edits, func(edit Edit) bool { return edit.Path == file && edit.At.After(began) })
		return named || !IsSource(file)
	})
}

// changedSources returns the source files that the agent changed, or else some that stand for its other changes.
// It looks only once, since each claim asks and the answer needs a look at every uncommitted file.
func (v *view) changedSources() []string {
	if v.allSources == nil {
		v.allSources = new(v.findChangedSources())
	}
	return *v.allSources
}

func (v *view) findChangedSources() []string {
	changed := append(v.changedFiles(), v.writtenInTurn()...)
	sources := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !IsSource(file) })
	if len(sources) == 0 && len(changed) > 0 {
		return AsSources(changed, v.files())
	}
	return sources
}

// passes returns the parts of some kind that have passed on this code.
func (v *view) passes(kind note.Kind) []part {
	return slices.DeleteFunc(slices.Clone(v.parts()), func(p part) bool {
		return p.Kind != kind || p.Result != note.Passed || !isCurrent(*p.run)
	})
}

func (v *view) hasAnyPass() bool {
	return slices.ContainsFunc(v.parts(), func(p part) bool { return p.Result == note.Passed && isCurrent(*p.run) })
}

func (v *view) ranTests() bool {
	return slices.ContainsFunc(v.parts(), func(p part) bool { return p.Kind == note.Test })
}

// hasOwnPass reports whether the agent or a subagent of its has passed a kind of check on this code.
func (v *view) hasOwnPass(kind note.Kind) bool {
	return slices.ContainsFunc(v.parts(), func(p part) bool {
		passed := p.Result == note.Passed && isCurrent(*p.run) && (p.shows(kind) || kind == note.General)
		return passed && v.state.answersFor(v.who, p.run.Actor)
	})
}

// hasUncountedTests reports whether tests may have run on this code that no count takes in.
// Of a script with several runners, the count may be only one's.
func (v *view) hasUncountedTests() bool {
	counted := map[*note.Run]bool{}
	for _, p := range v.parts() {
		if speaksTo(p, note.Test) == no || !isCurrent(*p.run) {
			continue
		}
		if p.run.Counts == nil || counted[p.run] {
			return true
		}
		counted[p.run] = true
	}
	return false
}

func (v *view) ranUnknownCommand() bool {
	return slices.ContainsFunc(v.state.Edits, func(edit Edit) bool { return edit.Guess && v.state.answersFor(v.who, edit.Actor) })
}

// wasFormattedAfter reports whether a formatter ran after a run, which is how a failed format check is mended.
func (v *view) wasFormattedAfter(run *note.Run) bool {
	return slices.ContainsFunc(v.state.Edits, func(edit Edit) bool { return edit.Formats && edit.follows(*run) })
}

// wasEditedAfter reports whether an agent of the session may have changed the code after a run.
func (v *view) wasEditedAfter(run *note.Run) bool {
	return slices.ContainsFunc(v.state.Edits, func(edit Edit) bool {
		if edit.Guess && run.Tree == "" {
			return false // nothing shows that the command changed anything
		}
		return edit.follows(*run) && !edit.Formats && (edit.Session == v.who.Session || edit.Is(v.who))
	})
}

// wasSurelyEditedAfter reports whether an agent changed a source file after a run ended.
func (v *view) wasSurelyEditedAfter(run *note.Run) bool {
	return slices.ContainsFunc(v.state.Edits, func(edit Edit) bool {
		return edit.follows(*run) && !edit.Guess && !edit.Formats && IsSource(edit.Path)
	})
}

// ranUnknownAfter reports whether a run that may be of the same kind came later, with no known result.
func (v *view) ranUnknownAfter(failed *note.Run) bool {
	for _, p := range v.parts() {
		if p.run == failed {
			break
		}
		if p.Result == note.Inconclusive && speaksTo(p, failed.Kind) != no {
			return true
		}
	}
	return false
}

// mayHaveLostRuns reports whether the record was damaged after the agent began to work.
func (v *view) mayHaveLostRuns() bool {
	return v.state.LostAt.After(v.state.knownAgent(v.who).FirstEdit)
}
