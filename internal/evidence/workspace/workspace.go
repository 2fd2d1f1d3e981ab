// Package workspace finds the body of code that a path belongs to: a git
// checkout or, outside git, the outermost folder that has a project file.
package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
)

const projectFiles = "go.mod go.work package.json Cargo.toml pyproject.toml setup.py setup.cfg pytest.ini tox.ini requirements.txt " +
	"Makefile makefile GNUmakefile test.sh run_tests.sh"

// Root returns the top of the workspace of a folder whose links are resolved,
// or "" if it is in none.
func Root(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	if top := git.Locate(dir).Worktree; top != "" && !shared(top) {
		return top
	}
	root := ""
	for ; !shared(dir); dir = filepath.Dir(dir) {
		if Holds(dir, projectFiles) != "" {
			root = dir
		}
	}
	return root
}

// shared reports whether dir holds unrelated projects, which a repository of
// dotfiles or a stray package.json must not join into one.
func shared(dir string) bool {
	home, _ := os.UserHomeDir()
	for _, other := range []string{home, os.TempDir()} {
		if filepath.Base(other) == filepath.Base(dir) && Real(other) == dir {
			return true
		}
	}
	return dir == filepath.Dir(dir)
}

// Holds returns the first of the names, separated by spaces, that is in dir.
func Holds(dir, names string) string {
	for name := range strings.FieldsSeq(names) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return name
		}
	}
	return ""
}

// Real resolves the links in as much of path as exists.
func Real(path string) string {
	existing, rest := split(path)
	return filepath.Join(existing, rest)
}

func split(path string) (existing, rest string) {
	for dir := filepath.Clean(path); ; dir = filepath.Dir(dir) {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			return target, rest
		} else if dir == filepath.Dir(dir) {
			return dir, rest
		}
		rest = filepath.Join(filepath.Base(dir), rest)
	}
}

// Rel returns path as seen from root, with slashes, if it is inside.
func Rel(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// File is a path inside a workspace.
type File struct{ Root, Path string }

// Changed returns the workspaces that a change to path touches: its own, that
// of its target if it is a link, and the superprojects of a submodule.
func Changed(path string) []File {
	files := owners(split(path))
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
		dir, _ := split(filepath.Dir(path))
		files = append(files, owners(dir, filepath.Base(path))...)
	}
	return files
}

func owners(existing, rest string) (files []File) {
	path := filepath.Join(existing, rest)
	if strings.Contains(filepath.ToSlash(path)+"/", "/.git/") {
		return nil
	}
	for root := Root(existing); root != ""; root = Root(filepath.Dir(root)) {
		rel, _ := Rel(root, path)
		files = append(files, File{root, rel})
		if info, err := os.Lstat(filepath.Join(root, ".git")); err != nil || info.IsDir() || git.Locate(root).Repo != root {
			break
		}
	}
	return files
}
