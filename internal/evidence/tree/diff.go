package tree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
)

// Change is a path that differs between two trees. From and To are its content
// ids, which name its mode and its bytes. One is empty where that tree lacks it.
type Change struct{ Path, From, To string }

// Changes returns the paths that differ between two trees of the repository at
// root. Each may be from Take or Edit, in any process or worktree, or from a
// commit. The empty string stands for a tree with no files.
func (s *Store) Changes(ctx context.Context, root, from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	c, err := s.openAt(root, from, to)
	if err != nil {
		return nil, err
	}
	defer c.close()
	from = cmp.Or(from, c.emptyTree())
	to = cmp.Or(to, c.emptyTree())
	out, err := c.run(ctx, c.reading(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to, "--"), "")
	if err != nil {
		return nil, err
	}
	var changes []Change
	for entry := range slices.Chunk(slices.Collect(fields(out)), 2) {
		facts := strings.Fields(strings.TrimPrefix(entry[0], ":")) // two modes, two ids and a letter
		if len(entry) != 2 || len(facts) != 5 {
			return nil, errListing
		}
		changes = append(changes, Change{Path: entry[1], From: contentID(facts[0], facts[2]), To: contentID(facts[1], facts[3])})
	}
	return changes, nil
}

func contentID(mode, id string) string {
	if mode == "000000" {
		return ""
	}
	return mode + " " + id
}

// Edit returns the tree id with each path set to its To, or removed where that is empty.
func (s *Store) Edit(ctx context.Context, root, id string, changes []Change) (string, error) {
	if len(changes) == 0 && id != "" {
		return id, nil
	}
	c, err := s.openAt(root, id)
	if err != nil {
		return "", err
	}
	defer c.close()
	if _, err := c.run(ctx, c.reading(ctx, "read-tree", "--no-recurse-submodules", cmp.Or(id, "--empty")), ""); err != nil {
		return "", err
	}
	if err := c.set(ctx, changes); err != nil {
		return "", err
	}
	return c.writeTree(ctx)
}

// Files returns the paths in a tree.
func (s *Store) Files(ctx context.Context, root, id string) ([]string, error) {
	changes, err := s.Changes(ctx, root, "", id)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// Committed returns the tree of the checkout's current commit, or "" if it has none.
func (s *Store) Committed(ctx context.Context, root string) (string, error) {
	return treeOf(ctx, root, git.ReadInfo(root).Head)
}

func treeOf(ctx context.Context, root, commit string) (string, error) {
	if commit == "" {
		return "", nil
	}
	id, err := git.Run(ctx, gitIn(ctx, root, "rev-parse", "--verify", commit+"^{tree}"))
	return strings.TrimSpace(string(id)), err
}

// openAt is open for work on some trees, whose ids may have been read from a damaged file.
func (s *Store) openAt(root string, ids ...string) (*checkout, error) {
	for _, id := range ids {
		if id != "" && !isID(id) {
			return nil, fmt.Errorf("%q is not a tree id", id)
		}
	}
	return s.open(root)
}

func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
