package git

import (
	"path/filepath"
	"strings"
)

// Place is a directory and the project that it belongs to.
type Place struct {
	Dir      string
	Checkout string // in a linked worktree, the same place in the main checkout
	Project  string // the repository, or else Dir
}

// PlaceOf places an absolute directory. Every worktree and subdirectory of a
// repository has the same Project.
func PlaceOf(dir string) Place {
	place := Place{Dir: filepath.Clean(dir), Project: filepath.Clean(dir)}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		place.Project = target
	}
	git := Locate(dir)
	if git.Repo == "" {
		return place
	}
	if git.Repo != git.Worktree {
		place.Checkout = git.Repo
		if below, ok := strings.CutPrefix(place.Project, git.Worktree); ok {
			place.Checkout = filepath.Join(git.Repo, below)
		}
	}
	place.Project = git.Repo
	return place
}
