package tree

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/byline-dev/byline/internal/base/git"
)

const maxNesting = 8

func (c *checkout) holdsCheckout(path string) bool {
	_, ok := git.LayoutOf(c.abs(path))
	return ok
}

// takeNested gives an id to each submodule and nested checkout: its commit if
// its files are that commit's, and otherwise one that follows its files.
func (c *checkout) takeNested(ctx context.Context) error {
	for i := range c.files {
		f := &c.files[i]
		if f.mode != modeCheckout || !f.onDisk.mode.IsDir() {
			continue
		}
		if err := c.takeOne(ctx, f); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return nil
}

func (c *checkout) takeOne(ctx context.Context, f *file) error {
	dir := c.abs(f.path)
	layout, ok := git.LayoutOf(dir)
	switch {
	case !ok:
		// A submodule that was never fetched is empty. Git would not look at files in it.
		if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
			return errors.New("the submodule has files but is not a git checkout")
		}
		return nil
	case !f.tracked && layout.Common == c.Common:
		// Another worktree of this repository is a workspace of its own.
		f.mode = ""
		return nil
	case c.depth == maxNesting:
		return fmt.Errorf("checkouts are nested more than %d deep", maxNesting)
	}
	nested, err := c.store.take(ctx, dir, layout, c.depth+1)
	if err != nil {
		return err
	}
	f.onDisk.changed = nested.lastWrite()
	f.id = c.standIn(nested.ID)
	head := git.ReadInfo(dir).Head
	if len(head) != len(f.id) { // it has no commit, or another hash function
		return nil
	}
	committed, err := c.store.OfCommit(ctx, dir, head)
	if committed == nested.ID {
		f.id = head
	}
	return err
}
