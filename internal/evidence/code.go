package evidence

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/note"
)

// code is a workspace as it is now, to be compared with what checks ran on.
type code struct {
	*looker
	root   string
	tree   *tree.Tree
	unseen string // why tree is nil
	edits  *edits

	byproducts map[string]string         // read when first needed
	compared   map[string]note.Freshness // by tree id
}

// freshness compares the code with what a check ran on.
func (c *code) freshness(e entry) note.Freshness {
	var f note.Freshness
	switch {
	case e.Void, e.Tree != "" && c.tree == nil:
		return note.Outdated
	case e.Tree != "":
		f = c.compareTree(e.Tree)
	default:
		f = c.compareEdits(e)
	}
	if f == note.ProseOnly && e.ReadsProse {
		return note.Outdated
	}
	return f
}

func (c *code) compareTree(id string) note.Freshness {
	if f, known := c.compared[id]; known {
		return f
	}
	f := note.Fresh
	changes, err := c.trees.Changes(c.ctx, c.root, id, c.tree.ID)
	if err != nil {
		f = note.Outdated
	}
	for _, change := range changes {
		if c.isByproduct(change) {
			continue
		}
		if !isProse(change.Path) {
			f = note.Outdated
			break
		}
		f = note.ProseOnly
	}
	c.compared[id] = f
	return f
}

// isByproduct reports whether a change since a check is only to some check's output.
func (c *code) isByproduct(change tree.Change) bool {
	if c.byproducts == nil {
		c.byproducts = c.loadByproducts(c.root, c.edits.Byproducts)
	}
	left := c.byproducts[change.Path]
	if change.To == "" {
		return left != "" && isOutput(change.Path)
	}
	return left == change.To
}

// compareEdits judges a check that has no tree by what is known to have changed since.
func (c *code) compareEdits(e entry) note.Freshness {
	written := c.writtenSince(e)
	switch {
	case c.edits.Seq == e.Seq && len(written) == 0:
		return note.Fresh
	case c.edits.Seq < e.Seq, c.edits.CodeSeq > e.Seq, slices.ContainsFunc(written, func(path string) bool { return !isProse(path) }):
		return note.Outdated
	}
	return note.ProseOnly
}

func (c *code) writtenSince(e entry) []string {
	if c.tree == nil {
		return nil
	}
	paths := c.writtenAfter(c.root, c.tree, e.Ended)
	return slices.DeleteFunc(paths, func(path string) bool { return c.tree.Untracked(path) && isOutput(path) })
}

// editedSince returns the paths that differ from what a check ran on, newest first.
func (c *code) editedSince(e entry) []string {
	if from := cmp.Or(e.Tree, e.Before); from != "" && c.tree != nil {
		if paths, err := c.diff(from, c.tree.ID, c.isByproduct); err == nil {
			return paths
		}
	}
	paths := pathsOf(c.edits.since(e.Seq))
	if e.Void {
		e.Ended = e.Began
	}
	for _, path := range c.writtenSince(e) {
		if len(paths) < maxPaths && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// uncommitted returns the paths in which a tree differs from the current commit.
// If there may be some that it cannot list, it names the whole workspace.
func (c *code) uncommitted(id string) []string {
	committed, err := c.trees.Committed(c.ctx, c.root)
	if err != nil {
		return []string{"."}
	}
	paths, err := c.diff(committed, id, func(tree.Change) bool { return false })
	if err != nil && len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

func (c *code) diff(from, to string, ignore func(tree.Change) bool) (paths []string, err error) {
	changes, err := c.trees.Changes(c.ctx, c.root, from, to)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if !ignore(change) {
			paths = append(paths, change.Path)
		}
		if len(paths) == maxPaths {
			break
		}
	}
	return paths, nil
}
