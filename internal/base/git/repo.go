package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// The ways in which a question about history can have no answer.
var (
	ErrNoRepository    = errors.New("not in a git repository")
	ErrUnknownRevision = errors.New("unknown revision")
	ErrShallow         = errors.New("this is a shallow clone")
)

const deepen = "run `git fetch --unshallow`"

// Repo is one checkout of a repository, or a bare repository. No revision or path
// that it is given can be taken as an option, and it starts no program that the
// repository configures.
type Repo struct {
	Project string // the main checkout, which all worktrees share
	Top     string // where git runs
}

// Open finds the repository that holds an absolute directory.
func Open(dir string) (*Repo, error) {
	info := Locate(dir)
	if info.Repo == "" {
		return nil, fmt.Errorf("%s is %w: run this inside one", dir, ErrNoRepository)
	}
	if info.Worktree == "" {
		return &Repo{Project: info.Repo, Top: dir}, nil
	}
	return &Repo{Project: info.Repo, Top: info.Worktree}, nil
}

// run starts git with input on its standard input.
func (r *Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := Command(ctx, r.Top, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := Run(ctx, cmd)
	return string(out), err
}

// exitedWith reports whether git ran and gave a certain exit status.
func exitedWith(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Exit == status
}

// Shallow reports whether the clone lacks the start of its history.
func (r *Repo) Shallow() bool { return Shallow(r.Top) }

// commitID resolves a revision. It travels on standard input, where it cannot
// be an option.
func (r *Repo) commitID(ctx context.Context, revision string) (string, error) {
	if revision == "" || strings.ContainsAny(revision, "\n\r\x00") {
		return "", fmt.Errorf("%w %.80q", ErrUnknownRevision, revision)
	}
	peeled := revision + "^{commit}"
	if strings.HasPrefix(revision, ":/") {
		peeled = revision // a search of messages would take the suffix as part of its text
	}
	out, err := r.run(ctx, peeled+"\n", "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return "", fmt.Errorf("cannot resolve %.80q: %w", revision, err)
	}
	id := strings.TrimSpace(out)
	switch {
	case !strings.Contains(id, " "):
		return id, nil
	case revision == "HEAD":
		return "", fmt.Errorf("%w HEAD: this branch has no commit yet", ErrUnknownRevision)
	case r.Shallow():
		return "", fmt.Errorf("%w %.80q: %w, which may lack it; %s", ErrUnknownRevision, revision, ErrShallow, deepen)
	}
	return "", fmt.Errorf("%w %.80q: it names no single commit in %s", ErrUnknownRevision, revision, r.Top)
}
