// Package tree names the code in a checkout by the git tree id that
// `git add -A && git write-tree` would give, and compares such trees.
// Open a Store, then call Take or Changes.
//
// Git does the work, on a copy of the index and with the store as its object
// folder. It is given only the hashes of files, so the store holds no content.
// Nothing is written into a repository, and nothing that one configures is started.
package tree

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrNoCheckout is a folder that is not the top of a git checkout.
var ErrNoCheckout = errors.New("it is not a git checkout")

// Tree is a checkout's files at one moment.
type Tree struct {
	ID string

	untracked map[string]bool
}

// Untracked reports whether path is in the tree but not in git's index.
func (t Tree) Untracked(path string) bool { return t.untracked[path] }

// The modes of a tree's entries.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeCheckout   = "160000" // a submodule or a nested checkout
)

// cleanUpWait lets a look that ran out of time remove its copy of the index.
const cleanUpWait = 200 * time.Millisecond

// Take looks at the checkout whose top is root. If ctx ends first, the error wraps that of ctx.
func (s *Store) Take(ctx context.Context, root string) (Tree, error) {
	type outcome struct {
		tree Tree
		err  error
	}
	// A file system that hangs must not hold the caller past its deadline.
	done := make(chan outcome, 1)
	go func() {
		tree, err := s.take(ctx, root, 0)
		done <- outcome{tree: tree, err: err}
	}()
	select {
	case result := <-done:
		if result.err == nil || ctx.Err() == nil {
			return result.tree, result.err
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(cleanUpWait):
		}
	}
	return Tree{}, fmt.Errorf("git took too long to look at the files: %w", ctx.Err())
}

// take looks at a checkout that lies within depth others.
func (s *Store) take(ctx context.Context, root string, depth int) (Tree, error) {
	began := time.Now()
	c, err := s.open(root)
	if err != nil {
		return Tree{}, err
	}
	defer c.close()
	if err := c.copyIndex(); err != nil {
		return Tree{}, err
	}
	listed, err := c.list(ctx)
	if err != nil {
		return Tree{}, err
	}
	files, err := c.examine(ctx, listed.suspects, depth)
	if err != nil {
		return Tree{}, err
	}
	tree := Tree{untracked: map[string]bool{}}
	for _, f := range files {
		if f.indexed == "" {
			tree.untracked[f.path] = true
		}
	}

	key := fingerprint(listed, files)
	if tree.ID = c.recall(key); tree.ID != "" {
		return tree, nil
	}
	if tree.ID, err = c.build(ctx, files); err != nil {
		return Tree{}, err
	}
	if settled(files, began) {
		c.remember(key, tree.ID)
	}
	return tree, nil
}
