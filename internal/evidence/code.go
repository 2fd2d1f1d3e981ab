package evidence

import (
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// maxCompared is how many earlier trees are compared with the code. Any other is taken to differ.
const maxCompared = 3

// Code is one workspace as it is now. Every field but Root may be empty.
type Code struct {
	Root   string
	Tree   string // its git tree id
	Bare   string // that tree without the files that checks have left behind
	Unseen string // why it has no tree
	Branch string
	Commit string // HEAD

	// Projects and Declared are for reading a command that a claim names.
	Projects workspace.Projects
	Declared []note.DeclaredCheck
	// Since lists the files in which the code differs from an earlier tree, if that is known.
	Since func(tree string) ([]Difference, bool)
	// Files lists its paths.
	Files func() []string
	// Clean reports whether the code is its commit's.
	Clean func() bool
	// WrittenSince lists the uncommitted files that were last written after some time.
	WrittenSince func(time.Time) []string
}

// Difference is a file in which two trees differ.
type Difference struct {
	Path  string
	Prose bool // it is a document that no code is known to read, or the project lets it differ
	// Scratch marks a file that is gone now, and that the commit does not have either.
	Scratch bool
}

// Treeless is the look that CodeOf takes when the code cannot be seen.
func Treeless(root string) (Code, bool) { return Code{Root: root}, true }

func (c Code) is(tree string) bool { return tree != "" && (tree == c.Tree || tree == c.Bare) }

func (c Code) since(tree string) ([]Difference, bool) {
	if c.Since == nil || c.Tree == "" {
		return nil, false
	}
	return c.Since(tree)
}

// view is the runs that bear on one workspace, as one agent stands to them.
type view struct {
	state *State
	who   note.Actor
	code  Code
	runs  []note.Run // oldest first, each with its Freshness

	allParts   []part    // see parts
	allSources *[]string // see changedSources
}

func (s *State) view(who note.Actor, code Code) *view {
	v := &view{state: s, who: who, code: code}
	compared := map[string]bool{}
	for _, run := range slices.Backward(s.Runs) {
		if run.OtherCode || run.Kind == note.Hosted {
			continue
		}
		if run.Root != code.Root && !code.is(run.Tree) {
			continue
		}
		run.Freshness = v.freshness(run, compared)
		// Another session's run counts only where a tree shows that it ran on this code.
		ranOnThisCode := run.Tree != "" && isCurrent(run) || v.isNear(run)
		if ranOnThisCode || v.isOfSession(run) {
			v.runs = append(v.runs, s.believed(run))
		}
	}
	slices.Reverse(v.runs)
	v.dropFailuresOfOtherCode()
	return v
}

// believed takes back a pass that a lost event may have overruled.
func (s *State) believed(run note.Run) note.Run {
	if run.Result == note.Passed && !run.Ended.After(s.LostAt) && !s.LostAt.IsZero() {
		run.Result = note.Inconclusive
		run.Basis = ""
		run.Reason = "the record of later checks is damaged"
		run.Parts = nil
	}
	return run
}

func (v *view) isOfSession(run note.Run) bool { return run.Session == v.who.Session || run.Is(v.who) }

// isNear reports whether a run may have been on this code, with commands around it that byline does not know.
func (v *view) isNear(run note.Run) bool { return v.code.is(run.Near) }

func (v *view) mayBeThisCode(run note.Run) bool { return isCurrent(run) || v.isNear(run) }

func isCurrent(run note.Run) bool {
	return run.Freshness == note.Fresh || run.Freshness == note.ProseOnly
}

// freshness is called from the latest run back. compared holds the trees that have been compared so far.
func (v *view) freshness(run note.Run, compared map[string]bool) note.Freshness {
	if v.code.is(run.Tree) {
		return note.Fresh
	}
	if run.Freshness == note.Outdated || run.Near != "" {
		return note.Outdated
	}
	if run.Tree != "" && !compared[run.Tree] {
		repeated := slices.ContainsFunc(v.runs, func(later note.Run) bool { return isCurrent(later) && sameCheck(later, run) })
		if repeated || len(compared) == maxCompared {
			return note.Outdated
		}
		compared[run.Tree] = true
	}
	differences, known := v.differencesSince(run)
	switch {
	case !known:
		return note.Outdated
	case len(differences) == 0:
		return note.Fresh
	case run.ReadsProse, slices.ContainsFunc(differences, func(d Difference) bool { return !d.Prose }):
		return note.Outdated
	}
	return note.ProseOnly
}

// differencesSince returns what has changed since a run. With no tree, that is what agents may have edited.
func (v *view) differencesSince(run note.Run) ([]Difference, bool) {
	if run.Tree != "" {
		return v.code.since(run.Tree)
	}
	return v.editedSince(run), true
}

// editedSince returns the paths that agents may have edited since a run began, the latest first.
func (v *view) editedSince(run note.Run) []Difference {
	var differences []Difference
	for _, edit := range slices.Backward(v.state.Edits) {
		difference := Difference{Path: edit.Path, Prose: !edit.Guess && IsProse(edit.Path)}
		if edit.follows(run) && !slices.Contains(differences, difference) {
			differences = append(differences, difference)
		}
	}
	return differences
}

// dropFailuresOfOtherCode leaves out the failures of a baseline or of another
// branch, which the workspace has since left for this code.
func (v *view) dropFailuresOfOtherCode() {
	all := v.runs
	v.runs = nil
	seenBefore := false
	for _, run := range all {
		seenBefore = seenBefore || run.Tree != "" && isCurrent(run)
		elsewhere := run.Result == note.Failed && run.Tree != "" && !isCurrent(run)
		if elsewhere && (seenBefore || v.leftBranchOf(run)) {
			continue
		}
		v.runs = append(v.runs, run)
	}
}

// leftBranchOf reports whether the workspace has gone to another branch since a run, with no edit.
func (v *view) leftBranchOf(run note.Run) bool {
	if run.Branch == v.code.Branch || run.Commit == v.code.Commit {
		return false
	}
	return !slices.ContainsFunc(v.state.Edits, func(edit Edit) bool { return !edit.Guess && edit.follows(run) })
}

// changes returns the agent's changes to this workspace: those of its turn, or else those before it.
func (v *view) changes() []Edit {
	elsewhere := func(edit Edit) bool { return edit.Root != v.code.Root }
	if inTurn := slices.DeleteFunc(v.state.changesInTurn(v.who), elsewhere); len(inTurn) > 0 {
		return inTurn
	}
	return slices.DeleteFunc(v.state.changesBy(v.who), elsewhere)
}
