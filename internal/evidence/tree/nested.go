package tree

import (
	"context"
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
)

const maxNesting = 8

// nested returns the content id of a folder, or "" if it is no submodule or nested checkout.
// The id is its commit if its files are that commit's, and otherwise one that follows its files.
func (c *checkout) nested(ctx context.Context, f file, depth int) (string, error) {
	dir := c.abs(f.path)
	layout, isCheckout := git.LayoutOf(dir)
	switch {
	case !isCheckout && strings.HasPrefix(f.indexed, modeCheckout):
		return f.indexed, nil // git does not look into a submodule that was never fetched
	case !isCheckout:
		return "", nil
	case f.indexed == "" && layout.Common == c.layout.Common:
		return "", nil // another worktree of this repository is a workspace of its own
	case depth == maxNesting:
		return "", fmt.Errorf("checkouts are nested more than %d deep", maxNesting)
	}
	tree, err := c.store.take(ctx, dir, depth+1)
	if err != nil {
		return "", err
	}
	head := git.ReadInfo(dir).Head
	committed, err := treeOf(ctx, dir, head)
	if err != nil {
		return "", err
	}
	if committed == tree.ID && layout.SHA256 == c.layout.SHA256 {
		return modeCheckout + " " + head, nil
	}
	return modeCheckout + " " + c.standIn(tree.ID), nil
}
