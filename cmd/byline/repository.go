package main

import (
	"context"
	"os"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/git"
)

// currentRepository opens the git repository that the command was run in.
func currentRepository() (*git.Repo, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return git.Open(dir)
}

// resolveCommit finds a revision in the current repository.
func resolveCommit(ctx context.Context, revision string) (*git.Repo, git.Commit, error) {
	repo, err := currentRepository()
	if err != nil {
		return nil, git.Commit{}, err
	}
	commit, err := repo.Resolve(ctx, revision)
	return repo, commit, err
}

// withCommit resolves a revision in the current repository, and gives ask a Reader for it.
func withCommit(ctx context.Context, h *app.Home, revision string, ask func(*commits.Reader, git.Commit) error) error {
	repo, commit, err := resolveCommit(ctx, revision)
	if err != nil {
		return err
	}
	reader, err := commits.NewReader(ctx, h, repo)
	if err != nil {
		return err
	}
	defer reader.Close()
	return ask(reader, commit)
}
