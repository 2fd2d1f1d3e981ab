package main

import (
	"context"
	"os"

	"github.com/byline-dev/byline/internal/base/git/gitlog"
)

// currentRepository opens the git repository that the command was run in.
func currentRepository() (*gitlog.Repo, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return gitlog.Open(dir)
}

// resolveCommit finds a revision in the current repository.
func resolveCommit(ctx context.Context, revision string) (*gitlog.Repo, gitlog.Commit, error) {
	repo, err := currentRepository()
	if err != nil {
		return nil, gitlog.Commit{}, err
	}
	commit, err := repo.Resolve(ctx, revision)
	return repo, commit, err
}
