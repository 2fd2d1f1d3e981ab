package evidence

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/note"
)

// Why a check has no tree, although its workspace has one.
const (
	changedMeanwhile = "the code changed while it ran"
	changedAround    = "commands before and after it may have changed the code"
	startUnseen      = "a command after it may have changed the code, which byline did not see beforehand"
	ignoredFolder    = "it ran in a folder that git ignores"
)

// window is what happened in one workspace while a line with checks ran. It
// decides which code each of them ran on.
type window struct {
	*looker
	*effect
	start start

	before  string        // the tree at the line's start, or "" if it was not taken
	after   *tree.Tree    // at its end
	unseen  string        // why after is nil
	changes []tree.Change // between the two; without before, only their paths

	// compareWithEdits sets the rest.
	seq        int64           // the last edit before the line
	overlapped bool            // another call may have edited the workspace meanwhile
	byproducts map[string]bool // the untracked files that the checks wrote
	foreign    bool            // the code changed, and not by the line's own commands
}

func (k *looker) openWindow(e *effect, s start) *window {
	began, _ := s.in(e.root)
	w := &window{looker: k, effect: e, start: s, before: began.Tree}
	w.after, w.unseen = k.take(e.root)
	if w.after == nil {
		return w
	}
	if err := w.findChanges(); err != nil {
		w.after, w.unseen = nil, err.Error()
	}
	return w
}

func (w *window) findChanges() error {
	if w.before == "" {
		for _, path := range w.writtenAfter(w.root, w.after, w.start.At) {
			w.changes = append(w.changes, tree.Change{Path: path})
		}
		return nil
	}
	var err error
	w.changes, err = w.trees.Changes(w.ctx, w.root, w.before, w.after.ID)
	return err
}

func writtenAt(root, path string) (time.Time, bool) {
	info, err := os.Lstat(filepath.Join(root, path))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

func (k *looker) writtenAfter(root string, t *tree.Tree, at time.Time) []string {
	paths, _ := k.trees.Files(k.ctx, root, t.ID)
	return slices.DeleteFunc(paths, func(path string) bool {
		written, _ := writtenAt(root, path)
		return !written.After(at)
	})
}

func (w *window) without(omit func(tree.Change) bool) string {
	all, _ := w.trees.Changes(w.ctx, w.root, w.after.ID, "")
	id, _ := w.trees.Edit(w.ctx, w.root, w.after.ID, slices.DeleteFunc(all, func(c tree.Change) bool { return !omit(c) }))
	return id
}

// compareWithEdits works out who made each change. It is given the workspace's edits
// before the line's own are added, and notes in them the byproducts that it finds.
func (w *window) compareWithEdits(edits *edits, ended time.Time) {
	began, known := w.start.in(w.root)
	w.seq = began.Seq
	if !known {
		w.seq = edits.seqAt(w.start.At, ended)
	}
	w.overlapped = w.seq != edits.Seq
	edits.startIfNew()
	if !w.overlapped {
		w.seq = edits.Seq
	}
	if w.after == nil {
		return
	}
	written := w.writtenAfter(w.root, w.after, w.start.At)
	if len(w.changes) == 0 && len(written) == 0 {
		return
	}
	others := edits.since(w.seq)
	earlier := w.loadByproducts(w.root, edits.Byproducts)
	w.byproducts = map[string]bool{}
	for _, path := range written {
		w.byproducts[path] = earlier[path] != "" && w.after.Untracked(path) // written again with the same bytes
	}
	for _, change := range w.changes {
		w.byproducts[change.Path] = w.isByproduct(change, earlier, others)
		written = append(written, change.Path)
		w.foreign = w.foreign || !w.byproducts[change.Path] && !mayHaveWritten(w.edits, change.Path)
	}
	// Another agent's edit counts even if the file was then changed back.
	w.foreign = w.foreign || slices.ContainsFunc(written, func(path string) bool { return !w.byproducts[path] && mayHaveWritten(others, path) })
	w.noteByproducts(edits, earlier)
}

func mayHaveWritten(edits []edit, path string) bool {
	return slices.ContainsFunc(edits, func(e edit) bool { return e.Guess || within(path, e.Path) || within(e.Path, path) })
}

// isByproduct reports whether a change is a check's output, and no part of the code.
func (w *window) isByproduct(c tree.Change, earlier map[string]string, others []edit) bool {
	wasByproduct := c.From != "" && earlier[c.Path] == c.From
	_, exists := writtenAt(w.root, c.Path)
	switch {
	case !exists:
		return wasByproduct && !mayHaveWritten(w.edits, c.Path)
	case !w.after.Untracked(c.Path):
		return false
	case isOutput(c.Path):
		return true
	case mayHaveWritten(w.edits, c.Path), mayHaveWritten(others, c.Path):
		return false
	}
	isNew := w.before != "" && c.From == ""
	return wasByproduct || isNew && !w.joinsSources(c.Path)
}

// joinsSources reports whether a new file is source code beside tracked files of its
// language. A person is more likely to have written that than a check.
func (w *window) joinsSources(file string) bool {
	if !isSource(file) {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(w.root, filepath.FromSlash(path.Dir(file))))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		sibling := path.Join(path.Dir(file), e.Name())
		_, listed := writtenAt(w.root, sibling)
		return path.Ext(sibling) == path.Ext(file) && listed && !w.after.Untracked(sibling)
	})
}

// loadByproducts returns the content that each byproduct was left with. One that
// cannot be listed any more is missing, and so counts as code.
func (k *looker) loadByproducts(root, id string) map[string]string {
	contents := map[string]string{}
	changes, _ := k.trees.Changes(k.ctx, root, "", id)
	for _, change := range changes {
		contents[change.Path] = change.To
	}
	return contents
}

// noteByproducts keeps this line's byproducts, and the earlier ones that nothing has changed.
func (w *window) noteByproducts(edits *edits, earlier map[string]string) {
	if !w.hasByproducts() {
		return
	}
	edits.Byproducts = w.without(func(c tree.Change) bool {
		return !w.byproducts[c.Path] && earlier[c.Path] != c.From
	})
	edits.unsaved = true
}

func (w *window) hasByproducts() bool {
	for _, is := range w.byproducts {
		if is {
			return true
		}
	}
	return false
}

// seqFor returns the edit that a check came after, once the line's own are recorded.
func (w *window) seqFor(followsOwnEdits bool, edits *edits) int64 {
	if followsOwnEdits && !w.overlapped {
		return edits.Seq
	}
	return w.seq
}

// bind gives a check the tree that it ran on, or the reason that it has none.
func (w *window) bind(e *entry, c note.Run) {
	changed := slices.ContainsFunc(w.changes, func(change tree.Change) bool { return !w.byproducts[change.Path] })
	void := func(why string) { e.Void, e.Unseen, e.Before = true, why, w.before }
	switch {
	case c.Before != note.Undisturbed && c.After != note.Undisturbed:
		void(changedAround)
	case w.after == nil:
		e.Unseen = w.unseen
	case w.foreign, changed && c.Before == note.Undisturbed && c.After == note.Undisturbed:
		void(changedMeanwhile)
	case w.isIgnored(c):
		e.Unseen = ignoredFolder
	case c.After != note.Undisturbed && w.before == "":
		void(startUnseen)
	case c.After != note.Undisturbed && changed:
		e.Tree = w.before
	case w.hasByproducts():
		e.Tree = w.without(func(c tree.Change) bool { return w.byproducts[c.Path] })
	default:
		e.Tree = w.after.ID
	}
}

// isIgnored reports whether a check looked at files that the tree leaves out.
func (w *window) isIgnored(c note.Run) bool {
	return slices.ContainsFunc(append([]string{c.Module}, c.Paths...), func(target string) bool {
		return w.trees.Ignored(w.ctx, w.root, []string{strings.TrimSuffix(target, "...")})
	})
}
