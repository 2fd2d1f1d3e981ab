package ledger

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/note"
)

// bindHosted ties a pull request's checks to HEAD, if that has been pushed. A single hosted run may be of any commit.
func (w *window) bindHosted(run *note.Run, place git.Info) {
	if run.Commit != "" || !strings.HasPrefix(run.Command, "gh pr") || place.Head == "" {
		return
	}
	repository, branch := askedAbout(run.Args)
	if branch != "" && branch != place.Branch {
		return
	}
	if repository != "" && !w.hasRemote(repository) {
		return
	}
	pushed, _ := git.Output(w.ctx, w.root, "for-each-ref", "--count=1", "--points-at", place.Head, "refs/remotes")
	if len(pushed) > 0 {
		run.Commit = place.Head
	}
}

// askedAbout returns the repository and the branch that a `gh pr` command names, if it names them.
func askedAbout(args string) (repository, branch string) {
	words := strings.Fields(strings.Replace(args, "--repo=", "--repo ", 1))
	if i := slices.IndexFunc(words, func(word string) bool { return word == "-R" || word == "--repo" }); i >= 0 && i+1 < len(words) {
		repository = words[i+1]
		words = slices.Delete(words, i, i+2)
	}
	const operand = 3 // after "gh pr checks"
	if len(words) <= operand || strings.HasPrefix(words[operand], "-") {
		return repository, ""
	}
	if address, _, isURL := strings.Cut(words[operand], "/pull/"); isURL {
		return address, ""
	}
	if isNumber := strings.Trim(words[operand], "#0123456789") == ""; isNumber {
		return repository, ""
	}
	return repository, words[operand]
}

// hasRemote reports whether one of the checkout's remotes is a repository, which ends in OWNER/NAME.
func (w *window) hasRemote(repository string) bool {
	parts := strings.Split(strings.ToLower(repository), "/")
	name := strings.Join(parts[max(0, len(parts)-2):], "/")
	remotes, _ := git.Output(w.ctx, w.root, "remote", "-v")
	return slices.ContainsFunc(strings.Fields(strings.ToLower(string(remotes))), func(address string) bool {
		address = strings.TrimSuffix(strings.ReplaceAll(address, ":", "/"), ".git")
		return strings.HasSuffix(address, "/"+name)
	})
}
