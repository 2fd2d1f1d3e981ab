package tree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
)

// Ignored reports whether the tree leaves out one of the paths, which are from
// root and have slashes. A path that does not exist is passed over. A folder
// counts as left out if the tree has only dot files of it, such as .gitkeep.
// If git cannot be asked, the answer is true.
func (s *Store) Ignored(ctx context.Context, root string, paths []string) bool {
	var targets []string
	for _, target := range paths {
		target = path.Clean(target)
		if _, err := os.Lstat(filepath.Join(root, filepath.FromSlash(target))); err == nil && target != "." {
			targets = append(targets, outermostEntry(root, target))
		}
	}
	if len(targets) == 0 {
		return false
	}
	out, err := git.Run(ctx, gitIn(ctx, root, append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}, targets...)...))
	if err != nil {
		return true
	}
	listed := slices.Collect(fields(string(out)))
	return slices.ContainsFunc(targets, func(target string) bool { return !covers(listed, target) })
}

// outermostEntry returns the link or the nested checkout that target lies in, or else target.
func outermostEntry(root, target string) string {
	entry := target
	for above := path.Dir(target); above != path.Dir(above); above = path.Dir(above) {
		dir := filepath.Join(root, filepath.FromSlash(above))
		if _, isCheckout := git.LayoutOf(dir); isCheckout || !isFolder(dir) {
			entry = above
		}
	}
	return entry
}

func covers(listed []string, target string) bool {
	return slices.ContainsFunc(listed, func(file string) bool {
		if strings.TrimSuffix(file, "/") == target {
			return true
		}
		return strings.HasPrefix(file, target+"/") && !strings.HasPrefix(path.Base(file), ".")
	})
}
