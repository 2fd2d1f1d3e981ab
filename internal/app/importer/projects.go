package importer

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/home/config"
)

// projectsFrom places the paths of a session that began in dir. If its project is
// no longer on the disk, dir is taken for the top of it.
func projectsFrom(dir string, cfg *config.Config) workspace.Projects {
	find := workspace.Absent(dir)
	if exists(dir) && workspace.OnDisk(dir).Root != "" {
		find = workspace.OnDisk
	}
	return workspace.Projects(func(path string) workspace.Project {
		if cfg.Excludes(path) {
			return workspace.Project{}
		}
		// A worktree that has been removed must not pass for the checkout around it.
		if worktree := nestedWorktree(path); worktree != "" && !exists(worktree) {
			return workspace.Project{Root: worktree}
		}
		return find(path)
	}).Remembering()
}

// nestedWorktree returns the worktree that holds a path, if it is where Claude Code makes them.
func nestedWorktree(path string) string {
	folder := filepath.FromSlash("/.claude/worktrees/")
	checkout, rest, found := strings.Cut(path, folder)
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(rest, string(filepath.Separator))
	return checkout + folder + name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// doubt is how much of a step byline could not follow.
type doubt int

const (
	noDoubt doubt = iota
	// unknownReach is a check below the top of a project that is gone. That folder may have been a module of its own.
	unknownReach
	// unknownWork is anything that may have mended, broken or checked the code unseen.
	unknownWork
)

// doubtOf looks at the folders in which a line runs checks.
func doubtOf(c evidence.Command, projects workspace.Projects) doubt {
	if c.Dir == projects(c.Dir).Root && !strings.Contains(c.Line, "cd ") {
		return noDoubt // which saves reading most lines twice
	}
	eachFolder := func(path string) workspace.Project { return workspace.Project{Root: path} }
	worst := noDoubt
	for _, dir := range evidence.Roots(c, eachFolder) {
		switch project := projects(dir); {
		case project.Root == "":
			return unknownWork
		case project.FS == nil && project.Root != dir:
			worst = unknownReach
		}
	}
	return worst
}
