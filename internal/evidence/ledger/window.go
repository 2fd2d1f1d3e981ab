package ledger

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/note"
)

// Why a run has no tree, although its workspace has one.
const (
	changedMeanwhile = "the code changed while it ran"
	changedAround    = "commands before and after it may have changed the code"
	startUnseen      = "byline did not see the code before it ran"
	ignoredFolder    = "it ran in a folder that git ignores"
	partlyStaged     = "a git hook put some changes aside for it"
)

// window is what happened in one workspace while a line with checks ran. It
// decides which code each of them ran on.
type window struct {
	*checkout
	state evidence.State // the repository's, before the line

	began   time.Time
	started bool   // Begin saw this workspace
	before  string // the tree at the line's start, if there was one
	after   string // at its end, without the line's byproducts

	own, others []evidence.Edit // the line's edits, and those of other calls meanwhile
	changes     []tree.Change   // between the two trees, without byproducts
	left        string          // a tree of the byproducts that are in the workspace now
}

func (r *Reader) openWindow(root string, start call, line []evidence.Event) (*window, error) {
	state, err := r.repository(root)
	if err != nil {
		return nil, err
	}
	w := &window{checkout: r.checkout(root), state: state, began: start.Began}
	w.before, w.started = start.Trees[root]
	updates := false
	needsTree := false
	for _, event := range line {
		if event.Edit != nil && event.Edit.Root == root {
			w.own = append(w.own, *event.Edit)
		}
		if event.Run != nil && event.Run.Root == root {
			updates = updates || event.Run.Updates
			needsTree = needsTree || event.Run.Kind != note.Hosted
		}
	}
	for _, edit := range state.Edits {
		isOwn := slices.ContainsFunc(w.own, func(own evidence.Edit) bool { return own.ID == edit.ID })
		if edit.Root == root && edit.At.After(start.Began.Add(time.Nanosecond)) && !isOwn {
			w.others = append(w.others, edit)
		}
	}
	w.left = byproductsOf(state, root)
	if needsTree {
		if err := w.compare(updates); err != nil {
			w.after = ""
			w.unseen = err.Error()
		}
	}
	return w, nil
}

// compare finds what changed during the line, and sets its byproducts apart. A run that updates snapshots has none but reports.
func (w *window) compare(updates bool) error {
	w.after = w.tree().ID
	if w.after == "" || w.before == "" {
		return nil
	}
	changes, err := w.trees.Changes(w.ctx, w.root, w.before, w.after)
	if err != nil {
		return err
	}
	earlier := w.contents(w.left)
	var made, omitted []tree.Change
	for _, change := range changes {
		if w.isByproduct(change, earlier) && (!updates || evidence.IsOutput(change.Path)) {
			made = append(made, change)
			omitted = append(omitted, tree.Change{Path: change.Path})
		} else {
			w.changes = append(w.changes, change)
		}
	}
	for file := range earlier {
		writtenAgain := modified(filepath.Join(w.root, file)).After(w.began)
		if w.tree().Untracked(file) && (evidence.IsOutput(file) || writtenAgain) && !mayHaveWritten(w.own, file) {
			omitted = append(omitted, tree.Change{Path: file})
		}
	}
	if len(made) > 0 {
		if w.left, err = w.trees.Edit(w.ctx, w.root, w.left, made); err != nil {
			return err
		}
	}
	if len(omitted) > 0 {
		w.after, err = w.trees.Edit(w.ctx, w.root, w.after, omitted)
	}
	return err
}

// isByproduct reports whether a change is a check's output, and no part of the code.
func (w *window) isByproduct(c tree.Change, earlier map[string]string) bool {
	wasByproduct := c.From != "" && earlier[c.Path] == c.From
	switch {
	case c.To == "":
		return wasByproduct && !mayHaveWritten(w.own, c.Path)
	case !w.tree().Untracked(c.Path):
		return false
	case evidence.IsOutput(c.Path):
		return true
	case mayHaveWritten(w.own, c.Path), mayHaveWritten(w.others, c.Path):
		return false
	}
	return wasByproduct || c.From == "" && !w.joinsSources(c.Path)
}

func mayHaveWritten(edits []evidence.Edit, file string) bool {
	return slices.ContainsFunc(edits, func(e evidence.Edit) bool {
		return e.Guess || e.Path == "." || strings.HasPrefix(file+"/", e.Path+"/") || strings.HasPrefix(e.Path, file+"/")
	})
}

// joinsSources reports whether a new file is source code beside tracked files of its
// language. A person is more likely to have written that than a check.
func (w *window) joinsSources(file string) bool {
	if !evidence.IsSource(file) {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(w.root, filepath.FromSlash(path.Dir(file))))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		sibling := path.Join(path.Dir(file), e.Name())
		return path.Ext(sibling) == path.Ext(file) && !w.tree().Untracked(sibling)
	})
}

// bind gives a run the tree that it ran on, or the reason that it has none.
func (w *window) bind(run *note.Run) {
	place := git.ReadInfo(w.root)
	run.Left = w.left
	if run.Kind == note.Hosted {
		w.bindHosted(run, place)
		return
	}
	run.Branch = place.Branch
	run.Commit = place.Head
	if run.Before == note.Stashed && run.OtherCode && !w.hasUncommitted(w.before) {
		run.OtherCode = false // there was nothing to put aside
	}

	switch {
	case run.OtherCode:
		run.Unseen = changedAround
	case !w.started && run.InGitHook && run.After == note.Undisturbed && !w.hasUncommitted(w.after):
		run.Tree = w.after // nothing foretold this hook, but the commit holds the code that it saw
	case !w.started && run.Result == note.Failed && run.After == note.Undisturbed && !run.InGitHook:
		run.Tree = w.after
		run.Parts = slices.DeleteFunc(run.Parts, func(p note.Part) bool { return p.Result == note.Passed })
	case !w.started:
		unprove(run, startUnseen)
		run.Near = w.after
	case w.after == "" || w.before == "":
		w.bindWithoutTree(run)
	case w.isIgnored(*run):
		run.Unseen = ignoredFolder
	case run.InGitHook && mentionsStash(run.Output) && w.hasUncommitted(w.after):
		run.Unseen = partlyStaged
		run.Near = w.after
	default:
		w.bindToTree(run)
	}
}

func (w *window) bindToTree(run *note.Run) {
	disturbedAfter := run.After != note.Undisturbed && !run.Updates
	disturbedBefore := run.Before != note.Undisturbed || run.Updates
	onlyProse := !run.ReadsProse && !slices.ContainsFunc(w.changes, func(c tree.Change) bool { return !evidence.IsProse(c.Path) })
	switch {
	case disturbedBefore && disturbedAfter:
		run.Unseen = changedAround
		run.Near = w.after
	case !disturbedBefore && len(w.changes) > 0 && onlyProse && !w.sourceWasEdited():
		run.Tree = w.before
	case w.changedByOthers(*run), len(w.changes) > 0 && !disturbedBefore && !disturbedAfter:
		run.Unseen = changedMeanwhile
		run.Near = w.before
	case len(w.changes) > 0 && disturbedAfter:
		run.Tree = w.before
	default:
		run.Tree = w.after
	}
}

// changedByOthers reports whether the code changed during the line, and not by its own commands.
func (w *window) changedByOthers(run note.Run) bool {
	for _, change := range w.changes {
		explained := mayHaveWritten(w.own, change.Path) || run.Updates
		if !explained || mayHaveWritten(w.others, change.Path) {
			return true
		}
	}
	return w.sourceWasEdited()
}

// sourceWasEdited counts another call's edit even if the file was then changed back.
func (w *window) sourceWasEdited() bool {
	return slices.ContainsFunc(w.others, func(e evidence.Edit) bool { return !e.Guess && evidence.IsSource(e.Path) })
}

// bindWithoutTree leaves a run outside git to be judged by agents' edits. In a checkout that
// git could not read, a person may change the code unseen, so a pass there is never fresh.
func (w *window) bindWithoutTree(run *note.Run) {
	run.Unseen = w.unseen
	if w.inGit && run.Result == note.Passed {
		run.Freshness = note.Outdated
		run.Unseen = cmp.Or(w.unseen, startUnseen)
	}
	if run.Before != note.Undisturbed && run.After != note.Undisturbed {
		run.Unseen = changedAround
	}
}

// unprove makes a pass inconclusive.
func unprove(run *note.Run, reason string) {
	run.Unseen = reason
	for i, part := range run.Parts {
		if part.Result == note.Passed {
			run.Parts[i].Result = ""
		}
	}
	if run.Result == note.Passed {
		run.Result = note.Inconclusive
		run.Basis = ""
		run.Reason = reason
	}
}

// mentionsStash reports whether a hook's output says that it put unstaged changes aside, as pre-commit and lint-staged do.
func mentionsStash(output string) bool {
	output = strings.ToLower(output)
	return strings.Contains(output, "stash") || strings.Contains(output, "unstaged")
}

// hasUncommitted reports whether a tree differs from HEAD's in a file that git tracks.
func (w *window) hasUncommitted(id string) bool {
	return id == "" || slices.ContainsFunc(w.uncommitted(id), func(file string) bool { return !w.tree().Untracked(file) })
}

// isIgnored reports whether a run looked at files that the tree leaves out.
func (w *window) isIgnored(run note.Run) bool {
	var targets []string
	for _, target := range append([]string{run.Module}, run.Paths...) {
		if target = path.Clean(strings.TrimSuffix(target, "...")); target != "." {
			targets = append(targets, target)
		}
	}
	return len(targets) > 0 && w.trees.Ignored(w.ctx, w.root, targets)
}
