package commits

import (
	"context"
	"errors"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// Witnesses returns the agents that a proof about a commit must include: those
// that changed its files, ran a check on its tree, or spoke of that tree. So an
// export leaves out no signed failure. An agent may be listed more than once.
func (r *Reader) Witnesses(ctx context.Context, commit git.Commit) ([]journal.Agent, error) {
	var agents []journal.Agent
	reports, err := r.Reports(ctx, []git.Commit{commit})
	if err != nil && !errors.Is(err, git.ErrShallow) { // the tree alone is enough for a proof
		return nil, err
	}
	for _, report := range reports {
		for _, author := range report.Agents {
			agents = append(agents, author.Agent)
		}
	}
	runs, err := r.home.Journal.ChecksOn(ctx, commit.Tree)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.Session == "" {
			continue // a person's run is signed by nobody
		}
		runner, err := r.agent(ctx, run.Actor, run.Began)
		if err != nil {
			return nil, err
		}
		agents = append(agents, runner)
	}
	entries, err := r.home.Journal.EntriesOn(ctx, commit.Tree)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		speaker, err := r.home.Journal.Agent(ctx, entry.Agent, entry.DID)
		if err != nil {
			return nil, err
		}
		agents = append(agents, speaker)
	}
	return agents, nil
}

// ProofGap says what keeps an export from proving a commit, or returns "".
func (r *Reader) ProofGap(ctx context.Context, commit git.Commit) (string, error) {
	entries, err := r.home.Journal.EntriesOn(ctx, commit.Tree)
	if err != nil {
		return "", err
	}
	signed := false
	publishable := ""
	for _, entry := range entries {
		switch {
		case entry.Verification == nil:
		case entry.Verification.Status == note.Failed && entry.Status == journal.Published:
			signed = false
			publishable = ""
		case !entry.Verification.ProvesTests():
		case entry.Status == journal.Published:
			signed = true
		case entry.Kind == journal.Answer && entry.Status == "":
			publishable = entry.ID
		}
	}
	const gap = "No signed pass stands for this commit, so `byline verify --commit` will refuse the file."
	switch {
	case signed:
		return "", nil
	case publishable != "":
		return gap + " Run `byline publish " + publishable + "` to sign a final answer that has one, and export again.", nil
	}
	return gap + " Only an agent's note or answer can carry one, and `byline check` says whether the tests passed on it.", nil
}
