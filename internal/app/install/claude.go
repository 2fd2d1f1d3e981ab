// Package install wires byline into Claude Code's files and takes it out again.
package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/base/gitinfo"
)

// ServerName is the MCP server's name in Claude Code's files.
const ServerName = "vibescrobble"

// Scope is one of the places where Claude Code keeps settings.
type Scope string

// The scopes, from the lowest precedence to the highest.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
)

// Scopes lists every Scope.
var Scopes = []Scope{User, Project, Local}

// Claude is where Claude Code looks when it starts in the current directory.
type Claude struct {
	Dir   string // ~/.claude, or CLAUDE_CONFIG_DIR
	State string // .claude.json, which Claude Code writes while it runs
	Cwd   string
	Root  string // the main checkout, or Cwd outside git
}

// Locate finds Claude Code's files. They need not exist.
func Locate() (Claude, error) {
	var c Claude
	if c.Dir = os.Getenv("CLAUDE_CONFIG_DIR"); c.Dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return c, fmt.Errorf("cannot find Claude Code's settings: %w; set CLAUDE_CONFIG_DIR", err)
		}
		c.Dir, c.State = filepath.Join(user, ".claude"), filepath.Join(user, ".claude.json")
	} else if c.State = filepath.Join(c.Dir, ".claude.json"); !filepath.IsAbs(c.Dir) {
		return c, fmt.Errorf("CLAUDE_CONFIG_DIR is %q: set it to an absolute path", c.Dir)
	}
	// Claude Code prefers the file's older name wherever that exists.
	if older := filepath.Join(c.Dir, ".config.json"); exists(older) {
		c.State = older
	}
	cwd, err := os.Getwd()
	if err == nil {
		c.Cwd, err = filepath.EvalSymlinks(cwd)
	}
	c.Root = c.Cwd
	if git := gitinfo.Locate(c.Cwd); git.Repo != "" && exists(filepath.Join(git.Repo, ".git")) {
		c.Root = git.Repo
	} else if git.Worktree != "" {
		c.Root = git.Worktree
	}
	return c, err
}

// ProjectPath is the path, within State, of what it holds for this project.
func (c Claude) ProjectPath(keys ...string) []string {
	return slices.Concat([]string{"projects", filepath.ToSlash(c.Root)}, keys)
}

// Target is the two files that make up a scope.
type Target struct {
	Scope      Scope
	Settings   string   // holds the hooks and the permission
	Servers    string   // holds the MCP server
	ServerPath []string // where in Servers
}

// Target returns a scope's files.
func (c Claude) Target(scope Scope) (Target, error) {
	user := filepath.Join(c.Dir, "settings.json")
	server := []string{"mcpServers", ServerName}
	switch scope {
	case User:
		return Target{scope, user, c.State, server}, nil
	case Local:
		return Target{scope, filepath.Join(c.Root, ".claude", "settings.local.json"), c.State, c.ProjectPath(server...)}, nil
	case Project:
		dir := filepath.Join(c.Cwd, ".claude")
		if dir == filepath.Clean(c.Dir) || sameFile(dir, c.Dir) {
			return Target{}, errors.New("the project settings here are your user settings: go to a project's folder, or use --scope user")
		}
		return Target{scope, filepath.Join(dir, "settings.json"), filepath.Join(c.Cwd, ".mcp.json"), server}, nil
	}
	return Target{}, fmt.Errorf("--scope is %q: use user, project or local", scope)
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
