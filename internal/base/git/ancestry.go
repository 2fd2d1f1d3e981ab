package git

import (
	"context"
	"slices"
	"strings"
)

// isID reports whether text is a whole object id, and so cannot be an option.
func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Has returns those of some commit ids that the repository holds.
func (r *Repo) Has(ctx context.Context, ids []string) ([]string, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !isID(id) })
	if len(ids) == 0 {
		return nil, nil
	}
	// With --missing, a partial clone does not try to fetch the others.
	out, err := r.run(ctx, strings.Join(ids, "\n")+"\n", "rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
	return strings.Fields(out), err
}

// Leads reports whether a commit is known to be another, or an ancestor of it.
func (r *Repo) Leads(ctx context.Context, commit, to string) bool {
	if !isID(commit) || !isID(to) {
		return false
	}
	if commit == to {
		return true
	}
	_, err := r.run(ctx, "", "merge-base", "--is-ancestor", commit, to)
	return err == nil
}
