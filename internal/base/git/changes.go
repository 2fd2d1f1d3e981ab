package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Change is what a commit did to one file.
type Change struct {
	Path, OldPath string // they differ after a rename
	// The blobs before and after. One is empty where there was no regular file.
	Before, After string
}

// Changes returns the files that each commit changed, by commit id. A merge has
// none, since its changes belong to the commits that it brings in.
func (r *Repo) Changes(ctx context.Context, commits []Commit) (map[string][]Change, error) {
	var ids strings.Builder
	for _, commit := range commits {
		if len(commit.Parents) == 0 {
			if err := r.requireRoot(ctx, commit); err != nil {
				return nil, err
			}
		}
		ids.WriteString(commit.ID + "\n")
	}
	out, err := r.run(ctx, ids.String(), "diff-tree", "--stdin", "-r", "-z", "--root", "--find-renames", "--raw", "--no-abbrev")
	if err != nil {
		return nil, err
	}
	return parseChanges(out), nil
}

// Deleted returns the files that a commit deleted or, for "", that the worktree has lost since HEAD.
func (r *Repo) Deleted(ctx context.Context, commit string) ([]Change, error) {
	args := []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--diff-filter=D", "--no-commit-id", commit}
	if commit == "" {
		noFilters, err := r.withoutFilters(ctx)
		if err != nil {
			return nil, err
		}
		if _, err := r.commitID(ctx, "HEAD"); errors.Is(err, ErrUnknownRevision) {
			return nil, nil
		}
		args = slices.Concat(noFilters, []string{"diff-index", "-z", "--raw", "--no-abbrev", "--diff-filter=D", "--ignore-submodules", "HEAD"})
	}
	out, err := r.run(ctx, "", append(args, "--")...)
	return parseChanges(out)[""], err
}

// requireRoot fails for a commit whose parents a shallow clone hides, and
// which would seem to have added every file.
func (r *Repo) requireRoot(ctx context.Context, commit Commit) error {
	object, err := r.run(ctx, "", "cat-file", "commit", commit.ID)
	if err != nil {
		return err
	}
	if header, _, _ := strings.Cut(object, "\n\n"); strings.Contains(header, "\nparent ") {
		return fmt.Errorf("%w, which lacks what came before commit %.12s: %s", ErrShallow, commit.ID, deepen)
	}
	return nil
}

// parseChanges reads the output of diff-tree --raw -z. A commit's id comes
// first. Each change is then ":mode mode blob blob status" and one or two paths.
func parseChanges(out string) map[string][]Change {
	changes := map[string][]Change{}
	next := func() (field string) {
		field, out, _ = strings.Cut(out, "\x00")
		return field
	}
	for commit := ""; out != ""; {
		field := next()
		meta := strings.Fields(strings.TrimPrefix(field, ":"))
		if len(meta) != 5 {
			commit = field
			continue
		}
		change := Change{OldPath: next(), Before: regularBlob(meta[0], meta[2]), After: regularBlob(meta[1], meta[3])}
		change.Path = change.OldPath
		if strings.HasPrefix(meta[4], "R") {
			change.Path = next()
		}
		changes[commit] = append(changes[commit], change)
	}
	return changes
}

func regularBlob(mode, id string) string {
	if strings.HasPrefix(mode, "100") {
		return id
	}
	return ""
}
