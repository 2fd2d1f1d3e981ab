package git

import (
	"context"
	"strings"
	"time"
)

const reftableWait = time.Second

// reftableHead asks git for the branch and the commit, since a reftable
// repository keeps its refs in binary tables.
func (r location) reftableHead() (branch, commit string) {
	ctx, cancel := context.WithTimeout(context.Background(), reftableWait)
	defer cancel()
	dir := r.info.Worktree
	if dir == "" {
		dir = r.gitDir
	}
	out, err := Output(ctx, dir, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	id, ref, _ := strings.Cut(string(out), "\n")
	if err != nil { // the branch has no commit yet
		out, _ = Output(ctx, dir, "symbolic-ref", "--quiet", "HEAD")
		id = ""
		ref = string(out)
	}
	ref, _, _ = strings.Cut(ref, "\n")
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && validBranch(name) {
		branch = name
	}
	return branch, objectID(id)
}
