package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// GitRepo is a checkout. Its methods panic on an error.
type GitRepo struct {
	Dir string
}

// NewGitRepo returns a repository in a temporary folder, with files committed on the
// branch main. With no files, the branch has no commit. The options go to `git init`.
func NewGitRepo(t testing.TB, files map[string]string, options ...string) GitRepo {
	return InitGitRepo(filepath.Join(Must(filepath.EvalSymlinks(t.TempDir())), "project"), files, options...)
}

// InitGitRepo is NewGitRepo in a given folder.
func InitGitRepo(dir string, files map[string]string, options ...string) GitRepo {
	Check(os.MkdirAll(dir, 0o700))
	r := GitRepo{dir}
	r.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, options...)...)
	for name, text := range files {
		r.Write(name, text)
	}
	if len(files) > 0 {
		r.Commit()
	}
	return r
}

// Path returns the absolute path of a file.
func (r GitRepo) Path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// Write writes a file and the folders above it.
func (r GitRepo) Write(name, text string) {
	Check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o700))
	Check(os.WriteFile(r.Path(name), []byte(text), 0o600))
}

// Remove removes a file or a folder.
func (r GitRepo) Remove(name string) { Check(os.RemoveAll(r.Path(name))) }

// Command returns a git command that reads no config but the repository's.
func (r GitRepo) Command(args ...string) *exec.Cmd {
	settings := []string{
		"-c", "user.name=Test", "-c", "user.email=test@example.com",
		"-c", "protocol.file.allow=always", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.Dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	return cmd
}

// Git runs git and returns its output, trimmed.
func (r GitRepo) Git(args ...string) string { return runGit(r.Command(args...)) }

func runGit(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%v: %v\n%s", cmd.Args, err, &stderr))
	}
	return strings.TrimSpace(string(out))
}

// Commit commits every change.
func (r GitRepo) Commit() {
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
}

// Tree returns what `git add -A && git write-tree` gives. It leaves the index as it is.
func (r GitRepo) Tree() string {
	index := r.Git("rev-parse", "--path-format=absolute", "--git-path", "index")
	scratch := index + ".scratch"
	defer os.Remove(scratch)
	// A link keeps the index's time, and git replaces an index without writing into it.
	if err := os.Link(index, scratch); !os.IsNotExist(err) {
		Check(err)
	}
	add, write := r.Command("add", "--all"), r.Command("write-tree")
	add.Env = append(add.Env, "GIT_INDEX_FILE="+scratch)
	write.Env = add.Env
	runGit(add)
	return runGit(write)
}
