package git

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// mainNames are the usual names of a main branch, the likeliest first.
var mainNames = []string{"main", "master", "trunk"}

// Main is the branch on which changes have been reviewed.
type Main struct {
	Name   string // such as "origin/main"
	Commit string
}

// MainOf returns origin's default branch or, where origin has none, the repository's own main
// branch. It is zero if there is neither. It starts no process, except in a reftable repository.
func MainOf(dir string) Main {
	r := find(dir)
	if r.common == "" {
		return Main{}
	}
	const remotes = "refs/remotes/"
	refs := []string{remotes + "origin/HEAD"}
	for _, prefix := range []string{remotes + "origin/", "refs/heads/"} {
		for _, name := range mainNames {
			refs = append(refs, prefix+name)
		}
	}
	lookUp := r.lookUp
	if has(r.common, "reftable") {
		lookUp = listRefs(dir, refs)
	}
	for _, ref := range refs {
		if name, commit := lookUp(ref); commit != "" {
			return Main{Name: strings.TrimPrefix(strings.TrimPrefix(name, remotes), "refs/heads/"), Commit: commit}
		}
	}
	return Main{}
}

// lookUp returns a ref's commit, and the name of the ref that it points to or else its own.
func (r location) lookUp(ref string) (name, commit string) {
	for range maxSymbolic {
		text, err := pointer(filepath.Join(r.common, ref))
		if disk.Absent(err) {
			return ref, packed(filepath.Join(r.common, "packed-refs"), ref)
		}
		target, symbolic := strings.CutPrefix(text, "ref:")
		if !symbolic {
			return ref, objectID(text)
		}
		if ref = strings.TrimSpace(target); !validBranch(ref) {
			break
		}
	}
	return "", ""
}

// listRefs asks git about some refs, and returns what lookUp would say of them.
func listRefs(dir string, refs []string) func(ref string) (name, commit string) {
	ctx, cancel := context.WithTimeout(context.Background(), reftableWait)
	defer cancel()
	out, _ := Output(ctx, dir, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref) %(refname)"}, refs...)...)
	return func(ref string) (string, string) {
		for line := range strings.Lines(string(out)) {
			if fields := strings.Fields(line); len(fields) > 2 && fields[0] == ref {
				return fields[2], objectID(fields[1])
			}
		}
		return "", ""
	}
}

// FileAt returns a file of a commit, or nil if the commit has none.
func FileAt(ctx context.Context, dir, commit, path string) ([]byte, error) {
	listed, err := Output(ctx, dir, "ls-tree", "--full-tree", commit, "--", path)
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	return Output(ctx, dir, "cat-file", "blob", commit+":"+path)
}

// BranchesWith returns the local branches that hold a commit.
func (r *Repo) BranchesWith(ctx context.Context, commit string) []string {
	out, _ := r.run(ctx, "", "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", commit, "refs/heads")
	return strings.Fields(out)
}

// ChangedSinceMain returns the files that a commit has changed since it left a main branch.
// For a commit on that branch, they are those that it changed itself.
func (r *Repo) ChangedSinceMain(ctx context.Context, commit Commit, main Main) ([]string, error) {
	base := ""
	if main.Commit != "" {
		out, _ := r.run(ctx, "", "merge-base", main.Commit, commit.ID)
		base = strings.TrimSpace(out)
	}
	if base == "" || base == commit.ID {
		if len(commit.Parents) == 0 {
			return nil, nil
		}
		base = commit.Parents[0]
	}
	out, err := r.run(ctx, "", "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, commit.ID)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}
