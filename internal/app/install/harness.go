// Package install wires byline into a harness's files and takes it out again.
// Start with NewJob. What is particular to a harness is in the files named for it.
package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
)

// ServerName is the MCP server's name in a harness's files.
const ServerName = "vibescrobble"

// Scope is one of the places where a harness keeps settings.
type Scope string

// The scopes, from the lowest precedence to the highest.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
)

// Scopes lists every Scope.
var Scopes = []Scope{User, Project, Local}

// installer knows where one harness keeps its files, and what byline adds to them.
type installer interface {
	// hooksFile returns the file that holds a scope's hooks, or why there is no such scope.
	hooksFile(Scope) (string, error)
	// begin reads what a job needs to know before it plans. It may choose j.Home.
	begin(j *Job) error
	// parts lists the files that a job changes.
	parts(j *Job) []part
	// allowed reports whether agents could post notes without a prompt before the job.
	allowed() bool
	// notes returns what a user has left to know or do after a job.
	notes(j *Job) []string
}

// part is one file of a job.
type part struct {
	read   func() (*File, error)
	change func(*Edit) error
	lock   string // the file, if the harness locks it to write it
}

func installerFor(name harness.Name) (installer, error) {
	switch name {
	case harness.Codex:
		found, err := LocateCodex()
		return &codexInstaller{Codex: found}, err
	case harness.Gemini:
		found, err := LocateGemini()
		return &geminiInstaller{Gemini: found}, err
	}
	found, err := Locate()
	return &claudeInstaller{Claude: found}, err
}

// Command returns the words that run a subcommand of byline for a harness and a scope.
func Command(verb string, name harness.Name, scope Scope) string {
	words := "byline " + verb
	if name != adapters.Default().Name() {
		words += " --harness " + string(name)
	}
	if scope != User {
		words += " --scope " + string(scope)
	}
	return words
}

// OtherHarnesses returns those, besides the job's, that the user has and byline is not wired into.
func (j *Job) OtherHarnesses() []harness.Adapter {
	var others []harness.Adapter
	for _, adapter := range adapters.All() {
		other, err := installerFor(adapter.Name())
		if err != nil || adapter.Name() == j.Harness.Name() {
			continue
		}
		_, notOnPath := exec.LookPath(adapter.Profile().Program)
		path, _ := other.hooksFile(User) // every harness has that scope
		if (notOnPath == nil || exists(filepath.Dir(path))) && !HasHooks(hooksIn(path)) {
			others = append(others, adapter)
		}
	}
	return others
}

// Place is the folder in which a harness would start.
type Place struct {
	Cwd  string
	Root string // the main checkout, or Cwd outside git
}

func here() (Place, error) {
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	p := Place{Cwd: cwd, Root: cwd}
	if git := git.Locate(cwd); git.Repo != "" && exists(filepath.Join(git.Repo, ".git")) {
		p.Root = git.Repo
	} else if git.Worktree != "" {
		p.Root = git.Worktree
	}
	return p, err
}

// folderFor returns a scope's folder, for a harness that has one for the user and
// one of the given name in a project.
func (p Place) folderFor(scope Scope, userFolder, name string) (string, error) {
	project := filepath.Join(p.Cwd, name)
	switch {
	case scope == User:
		return userFolder, nil
	case scope != Project:
		return "", fmt.Errorf("--scope is %q: use user or project for this harness", scope)
	case project == filepath.Clean(userFolder) || sameFile(project, userFolder):
		return "", fmt.Errorf("the project settings in %s are your user settings: go to a project's folder, or use --scope user", p.Cwd)
	}
	return project, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}
