package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// This file reads where a directory stands in git from the repository's files. Git
// runs only for a reftable repository. Each value is right or empty, never a guess.

const (
	maxPointer = 8 << 10 // a file that holds one path or one ref
	maxConfig  = 1 << 20
)

// Info places a directory in git. Paths have their links resolved.
type Info struct {
	Repo     string `json:"repo,omitempty"`     // the main checkout, or the bare repository
	Worktree string `json:"worktree,omitempty"` // the top of this checkout
	Branch   string `json:"branch,omitempty"`   // empty when HEAD is detached
	Head     string `json:"head,omitempty"`     // empty before the first commit
}

// Locate returns Repo and Worktree, or the zero Info outside git.
func Locate(dir string) Info { return find(dir).info }

// ReadInfo is Locate with Branch and Head.
func ReadInfo(dir string) Info {
	r := find(dir)
	if r.gitDir != "" {
		r.info.Branch, r.info.Head = r.head()
	}
	return r.info
}

// Shallow reports whether dir is in a clone that lacks the start of its history.
func Shallow(dir string) bool {
	common := find(dir).common
	return common != "" && has(common, "shallow")
}

type location struct {
	info   Info
	gitDir string // holds this checkout's HEAD
	common string // holds the refs that all checkouts share
}

func find(dir string) location {
	if !filepath.IsAbs(dir) {
		return location{}
	}
	dir, err := filepath.EvalSymlinks(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		switch info, err := os.Stat(dotGit); {
		case err == nil && !info.IsDir():
			return follow(dir, dotGit)
		case err == nil && has(dotGit, "HEAD"):
			return location{info: Info{Repo: dir, Worktree: dir}, gitDir: dotGit, common: dotGit}
		case err != nil && !disk.Absent(err):
			return location{}
		case has(dir, "HEAD") && has(dir, "objects") && has(dir, "refs"):
			return location{info: Info{Repo: mainCheckout(dir)}, gitDir: dir, common: dir}
		case dir == filepath.Dir(dir):
			return location{}
		}
	}
	return location{}
}

// follow reads the .git file of a linked worktree or a submodule.
func follow(top, dotGit string) location {
	text, _ := pointer(dotGit)
	target, ok := strings.CutPrefix(text, "gitdir: ")
	gitDir := resolve(top, target)
	if !ok || gitDir == "" || !has(gitDir, "HEAD") {
		return location{}
	}
	target, err := pointer(filepath.Join(gitDir, "commondir"))
	if disk.Absent(err) {
		return location{info: Info{Repo: top, Worktree: top}, gitDir: gitDir, common: gitDir}
	}
	common := resolve(gitDir, target)
	if common == "" {
		return location{info: Info{Worktree: top}}
	}
	return location{info: Info{Repo: mainCheckout(common), Worktree: top}, gitDir: gitDir, common: common}
}

// mainCheckout returns the checkout that owns a git directory, or the
// directory itself if it has none.
func mainCheckout(common string) string {
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	if worktree := readConfig(common).get("core", "worktree"); worktree != "" { // a submodule
		return resolve(common, worktree)
	}
	return common
}

// resolve returns the real path of target as seen from dir, or "".
func resolve(dir, target string) string {
	if target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = dir + string(filepath.Separator) + target // Join would take ".." before links
	}
	path, _ := filepath.EvalSymlinks(target)
	return path
}

func pointer(path string) (string, error) {
	data, err := disk.Read(path, maxPointer)
	if err != nil {
		return "", err
	}
	return strings.TrimRight(string(data), "\r\n"), nil
}

func has(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
