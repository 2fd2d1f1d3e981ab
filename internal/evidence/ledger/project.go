package ledger

import (
	"context"
	"fmt"
	"os"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home/config"
)

const projectExt = ".project"

// Project returns what the repository that holds a folder has committed about its checks, and the
// branch that it was read from. That is the main one, so an agent's edit on its own branch changes nothing.
func (l *Ledger) Project(dir string) (config.Project, git.Main, error) {
	main := git.MainOf(dir)
	if main.Commit == "" {
		return config.Project{}, main, nil
	}
	data, err := l.projectFileAt(dir, main.Commit)
	if err != nil {
		return config.Project{}, main, fmt.Errorf("cannot read %s on %s: %w", config.ProjectFile, main.Name, err)
	}
	project, err := config.ParseProject(data)
	if err != nil {
		return config.Project{}, main, fmt.Errorf("bad %s on %s: %w", config.ProjectFile, main.Name, err)
	}
	return project, main, nil
}

// projectFileAt asks git once for each commit, since the hook needs the file for every command line.
func (l *Ledger) projectFileAt(dir, commit string) ([]byte, error) {
	copied := l.path(evidence.Digest(commit) + projectExt)
	var data []byte
	if line, err := os.ReadFile(copied); err == nil && unseal(line, &data) == nil {
		return data, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), treeWait)
	defer cancel()
	data, err := git.FileAt(ctx, dir, commit, config.ProjectFile)
	if err != nil {
		return nil, err
	}
	if line, err := seal(data); err == nil && l.checkVersion() == nil {
		_ = disk.Write(copied, line) // without the copy, git is asked again
	}
	return data, nil
}
