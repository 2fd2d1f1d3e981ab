// Package project decides which directories count as one project.
package project

import (
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/gitinfo"
	"github.com/byline-dev/byline/state"
)

// Of places an absolute directory. Every worktree and subdirectory of a
// repository has the same Project.
func Of(dir string) state.Origin {
	origin := state.Origin{Dir: filepath.Clean(dir), Project: filepath.Clean(dir)}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		origin.Project = target
	}
	git := gitinfo.Locate(dir)
	if git.Repo == "" {
		return origin
	}
	if git.Repo != git.Worktree {
		origin.Checkout = git.Repo
		if below, ok := strings.CutPrefix(origin.Project, git.Worktree); ok {
			origin.Checkout = filepath.Join(git.Repo, below)
		}
	}
	origin.Project = git.Repo
	return origin
}
