package ledger

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/home/config"
)

const maxPaths = 200 // in a list of uncommitted files

// checkout is one look at one workspace. It asks git each question at most once.
type checkout struct {
	ctx   context.Context
	trees *tree.Store
	wait  time.Duration
	root  string

	taken  *tree.Tree
	inGit  bool
	unseen string // why it has no tree

	differences   map[string][]evidence.Difference // from earlier trees
	uncommittedIn map[string][]string              // by tree
	testChanges   map[string][]string              // between two trees
}

// tree returns the code as it is now, or the zero Tree.
func (c *checkout) tree() tree.Tree {
	if c.taken != nil {
		return *c.taken
	}
	t, err := c.trees.Take(c.ctx, c.root)
	c.taken = &t
	c.inGit = !errors.Is(err, tree.ErrNoCheckout)
	if errors.Is(err, context.DeadlineExceeded) {
		c.unseen = fmt.Sprintf("listing its files took more than %v", c.wait)
	} else if err != nil {
		c.unseen = err.Error()
	}
	return t
}

// byproductsOf returns the tree of the untracked files that checks have left in a workspace.
func byproductsOf(state evidence.State, root string) string {
	for _, run := range slices.Backward(state.Runs) {
		if run.Root == root {
			return run.Left
		}
	}
	return ""
}

// contents returns the content id of each file in a tree. A tree that is no longer known has none.
func (c *checkout) contents(id string) map[string]string {
	files := map[string]string{}
	changes, _ := c.trees.Changes(c.ctx, c.root, "", id)
	for _, change := range changes {
		files[change.Path] = change.To
	}
	return files
}

// code describes the workspace to the judge. It takes the tree only if there is a run to judge.
func (c *checkout) code(state evidence.State, project config.Project) evidence.Code {
	place := git.ReadInfo(c.root)
	code := evidence.Code{Root: c.root, Branch: place.Branch, Commit: place.Head, Projects: workspace.OnDisk}
	if len(state.Runs) == 0 {
		return code
	}
	code.Tree = c.tree().ID
	code.Unseen = c.unseen
	if code.Tree == "" {
		return code
	}
	byproducts := c.contents(byproductsOf(state, c.root))
	code.Bare = c.without(byproducts)
	code.Since = func(earlier string) ([]evidence.Difference, bool) { return c.since(earlier, byproducts, project) }
	code.Clean = func() bool { return len(c.uncommitted(code.Bare)) == 0 }
	code.WrittenSince = func(at time.Time) []string {
		return slices.DeleteFunc(c.uncommitted(code.Bare), func(file string) bool { return !modified(filepath.Join(c.root, file)).After(at) })
	}
	code.Files = sync.OnceValue(func() []string {
		files, _ := c.trees.Files(c.ctx, c.root, code.Tree)
		return files
	})
	return code
}

// without returns the tree without the reports that checks have left.
func (c *checkout) without(byproducts map[string]string) string {
	var omitted []tree.Change
	for file := range byproducts {
		if c.tree().Untracked(file) && evidence.IsOutput(file) {
			omitted = append(omitted, tree.Change{Path: file})
		}
	}
	if len(omitted) == 0 {
		return c.tree().ID
	}
	id, err := c.trees.Edit(c.ctx, c.root, c.tree().ID, omitted)
	if err != nil {
		return c.tree().ID
	}
	return id
}

// since compares the code with an earlier tree, and passes over what checks have written.
func (c *checkout) since(earlier string, byproducts map[string]string, project config.Project) ([]evidence.Difference, bool) {
	if differences, known := c.differences[earlier]; known {
		return differences, true
	}
	changes, err := c.trees.Changes(c.ctx, c.root, earlier, c.tree().ID)
	if err != nil {
		return nil, false
	}
	uncommitted := sync.OnceValue(func() []string { return c.uncommitted(c.tree().ID) })
	var differences []evidence.Difference
	for _, change := range changes {
		left := byproducts[change.Path]
		gone := change.To == ""
		clearedAway := gone && evidence.IsOutput(change.Path)
		if left != "" && (left == change.To || clearedAway) {
			continue
		}
		scratch := gone && !slices.Contains(uncommitted(), change.Path)
		differences = append(differences, evidence.Difference{Path: change.Path, Prose: evidence.IsProse(change.Path), Scratch: scratch})
	}
	var ignored []evidence.Difference
	differences = slices.DeleteFunc(differences, func(d evidence.Difference) bool {
		if project.Ignores(d.Path) {
			ignored = append(ignored, evidence.Difference{Path: d.Path, Prose: true})
		}
		return project.Ignores(d.Path)
	})
	c.findDocumentsThatCodeReads(differences)
	differences = append(differences, ignored...)
	c.differences[earlier] = differences
	return differences, true
}

// uncommitted returns the paths in which a tree differs from the current commit.
// If they cannot be listed, it names the whole workspace.
func (c *checkout) uncommitted(id string) []string {
	if _, known := c.uncommittedIn[id]; !known {
		c.uncommittedIn[id] = c.listUncommitted(id)
	}
	return slices.Clone(c.uncommittedIn[id])
}

func (c *checkout) listUncommitted(id string) []string {
	committed, err := c.trees.Committed(c.ctx, c.root)
	if err != nil {
		return []string{"."}
	}
	changes, err := c.trees.Changes(c.ctx, c.root, committed, id)
	if err != nil {
		return []string{"."}
	}
	var paths []string
	for _, change := range changes[:min(len(changes), maxPaths)] {
		paths = append(paths, change.Path)
	}
	return paths
}
