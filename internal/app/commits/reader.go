// Package commits answers the questions that start from the code: whether the
// tests passed on a commit, which agents made it, and who wrote a line.
package commits

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// Reader joins one repository to the journal. It is for one goroutine, and must be closed.
type Reader struct {
	home    *app.Home
	repo    *git.Repo
	objects *git.Objects
	// projects are the repository and its other clones on this machine.
	projects []string

	project    config.Project
	projectErr error
	main       git.Main // where project was read

	// These hold answers that are asked for many times.
	ancestry map[[2]string]bool
	carried  map[agentOnCommit]authorship.Carried
}

// NewReader returns a Reader for a repository.
func NewReader(ctx context.Context, home *app.Home, repo *git.Repo) (*Reader, error) {
	clones, err := clonesOf(ctx, home.Journal, repo)
	if err != nil {
		return nil, err
	}
	project, main, projectErr := ledger.Open(home.Dir).Project(repo.Top)
	return &Reader{
		project:    project,
		projectErr: projectErr,
		main:       main,
		home:       home,
		repo:       repo,
		objects:    repo.Objects(ctx),
		projects:   append(clones, repo.Project),
		ancestry:   map[[2]string]bool{},
		carried:    map[agentOnCommit]authorship.Carried{},
	}, nil
}

// Close ends the git process that the Reader may have started.
func (r *Reader) Close() { r.objects.Close() }

// clonesOf returns the other projects that share a repository's history. That
// includes the repository itself under a path that it has been moved from.
func clonesOf(ctx context.Context, j *journal.Journal, repo *git.Repo) ([]string, error) {
	known, err := j.Repositories(ctx)
	if err != nil {
		return nil, err
	}
	var commits, clones []string
	for _, other := range known {
		if other.Project != repo.Project {
			commits = append(commits, other.Commit)
		}
	}
	shared, err := repo.Has(ctx, commits)
	for _, other := range known {
		if slices.Contains(shared, other.Commit) {
			clones = append(clones, other.Project)
		}
	}
	return clones, err
}

// agent returns an agent with the account that it had at a time. One that the
// journal never met has only its ids.
func (r *Reader) agent(ctx context.Context, who note.Actor, at time.Time) (journal.Agent, error) {
	agent, err := r.home.Journal.AgentIn(ctx, who.Session, who.Agent, at)
	if errors.Is(err, journal.ErrNotFound) {
		return journal.Agent{SessionID: who.Session, AgentID: who.Agent, Status: journal.Pending, StartedAt: at}, nil
	}
	return agent, err
}
