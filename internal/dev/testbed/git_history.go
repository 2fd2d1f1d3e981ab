package testbed

import "os"

// CommitAs commits every change under a subject, and returns the commit's id.
func (r GitRepo) CommitAs(subject string) string {
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message="+subject)
	return r.Git("rev-parse", "HEAD")
}

// Read returns the content of a file, or "" if there is none.
func (r GitRepo) Read(name string) string {
	data, _ := os.ReadFile(r.Path(name))
	return string(data)
}

// Sibling returns a folder beside the checkout, for a worktree or a clone.
func (r GitRepo) Sibling(name string) GitRepo { return GitRepo{r.Path("../" + name)} }
