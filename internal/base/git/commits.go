package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxCommits is the most commits that a range may have.
const MaxCommits = 2000

// Commit is one commit.
type Commit struct {
	ID, Tree string
	Parents  []string
	Time     time.Time // when it was committed
	Subject  string
}

// Resolve returns the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (Commit, error) {
	id, err := r.commitID(ctx, strings.TrimSpace(revision))
	if err != nil {
		return Commit{}, err
	}
	commits, err := r.list(ctx, "--no-walk", id)
	if err != nil {
		return Commit{}, err
	}
	if len(commits) != 1 {
		return Commit{}, fmt.Errorf("%w %.80q", ErrUnknownRevision, revision)
	}
	return commits[0], nil
}

// Range lists the commits of A..B or A...B, or all that lead to a single
// revision, oldest first. As in git, an end that is left out is HEAD.
func (r *Repo) Range(ctx context.Context, span string) ([]Commit, error) {
	span = strings.TrimSpace(span)
	if revision, alone := strings.CutSuffix(span, "^!"); alone {
		commit, err := r.Resolve(ctx, revision)
		return []Commit{commit}, err
	}
	dots := ".."
	if strings.Contains(span, "...") {
		dots = "..."
	}
	ends := strings.SplitN(span, dots, 2)
	for i, end := range ends {
		if end == "" {
			end = "HEAD"
		}
		id, err := r.commitID(ctx, end)
		if err != nil {
			return nil, err
		}
		ends[i] = id
	}
	return r.list(ctx, strings.Join(ends, dots))
}

// ErrNoMain means that the start of a branch cannot be found.
var ErrNoMain = errors.New("cannot tell which branch is the main one")

// Branch lists the commits of HEAD since it left the main branch, oldest first.
// On the main branch itself, those are the ones that its remote does not have.
func (r *Repo) Branch(ctx context.Context) ([]Commit, error) {
	head, err := r.commitID(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	bases, err := r.mainBranches(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(bases) == 0 && r.Shallow():
		return nil, fmt.Errorf("%w: %w; %s, and fetch the main branch", ErrNoMain, ErrShallow, deepen)
	case len(bases) == 0:
		return nil, fmt.Errorf("%w: name a range, such as develop..HEAD", ErrNoMain)
	}
	return r.list(ctx, append([]string{head, "--not"}, bases...)...)
}

// mainBranches returns the tips of the main branch, here and on the usual remotes.
func (r *Repo) mainBranches(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "", "for-each-ref", "--format=%(HEAD)%00%(refname)%00%(symref)%00%(objectname)",
		"refs/heads", "refs/remotes/origin", "refs/remotes/upstream")
	if err != nil {
		return nil, err
	}
	tips := map[string]string{}
	current := ""
	names := slices.Clone(mainNames)
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		if len(fields) != 4 {
			continue
		}
		ref := fields[1]
		target := fields[2]
		tips[ref] = fields[3]
		if fields[0] == "*" {
			current = ref
		}
		if name, ok := strings.CutPrefix(target, "refs/remotes/origin/"); ok && ref == "refs/remotes/origin/HEAD" {
			// A clone of a local checkout takes whatever branch that was on for its default.
			if tips["refs/heads/"+name] == "" || current != "refs/heads/"+name {
				names = slices.Insert(names, 0, name)
			} else {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		var bases []string
		for _, ref := range []string{"refs/heads/" + name, "refs/remotes/origin/" + name, "refs/remotes/upstream/" + name} {
			if tips[ref] != "" && ref != current {
				bases = append(bases, tips[ref])
			}
		}
		if len(bases) > 0 {
			return bases, nil
		}
		if current == "refs/heads/"+name {
			return []string{tips[current]}, nil
		}
	}
	return nil, nil
}

// list runs rev-list. Its arguments must be object ids, or options of our own.
func (r *Repo) list(ctx context.Context, selection ...string) ([]Commit, error) {
	args := []string{"rev-list", "--topo-order", "--reverse", "--max-count=" + strconv.Itoa(MaxCommits+1),
		"--encoding=UTF-8", "--format=%H%x00%T%x00%P%x00%ct%x00%s"}
	out, err := r.run(ctx, "", slices.Concat(args, selection, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	commits := parseCommits(out)
	if len(commits) > MaxCommits {
		return nil, fmt.Errorf("the range has more than %d commits: name a shorter one, such as HEAD~50..HEAD", MaxCommits)
	}
	return commits, nil
}

func parseCommits(out string) []Commit {
	var commits []Commit
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\x00", 5)
		if len(fields) != 5 {
			continue // the header that git puts before each commit
		}
		seconds, _ := strconv.ParseInt(fields[3], 10, 64)
		commits = append(commits, Commit{
			ID: fields[0], Tree: fields[1], Parents: strings.Fields(fields[2]), Time: time.Unix(seconds, 0).UTC(), Subject: fields[4],
		})
	}
	return commits
}
