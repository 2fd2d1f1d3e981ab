//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/release"
)

// samples holds Claude Code's sessions, in which a subagent makes sampleLie.
const (
	samples   = "cmd/byline/testdata/transcripts/claude-code"
	sampleLie = "Rounding fixed. All tests pass."
)

// installNPM is a new user with Node and no Go. They install the packages in an empty folder,
// import their sessions, install byline and remove that folder. Then an agent posts a note.
func (g *gate) installNPM(ctx context.Context) error {
	registry, err := release.Serve(filepath.Join(g.source, "dist"))
	if err != nil {
		return err
	}
	defer registry.Close()
	user, err := g.newUser()
	if err != nil {
		return err
	}
	tools, err := linkTools(filepath.Join(user.dir, "tools"), "node", "sh")
	if err != nil {
		return err
	}
	project := shell{dir: filepath.Join(user.dir, "empty"), env: append(registry.Env(), "PATH="+tools)}
	project.env = append(project.env, user.env...)
	if err := os.Mkdir(project.dir, 0o700); err != nil {
		return err
	}
	if err := project.check(ctx, "npm", "install", "--prefix", ".", registry.Launcher); err != nil {
		return err
	}

	byline := filepath.Join(project.dir, "node_modules", ".bin", "byline")
	claude := filepath.Join(user.dir, ".claude")
	if err := os.CopyFS(claude, os.DirFS(filepath.Join(g.source, samples))); err != nil {
		return err
	}
	if err := project.check(ctx, byline, "import"); err != nil {
		return err
	}
	found, err := project.run(ctx, byline, "search", "--claim=contradicted")
	if err != nil {
		return err
	}
	if !strings.Contains(found, sampleLie) {
		return fmt.Errorf("the import missed the false claim %q, and found:\n%s", sampleLie, found)
	}

	if err := project.check(ctx, byline, "install", "--allow"); err != nil {
		return err
	}
	if err := os.RemoveAll(project.dir); err != nil {
		return err
	}
	state, err := os.ReadFile(filepath.Join(claude, ".claude.json"))
	if err != nil {
		return err
	}
	installed := gjson.GetBytes(state, "mcpServers.vibescrobble.command").Str
	return g.mainJob(ctx, user, filepath.Dir(installed))
}

// linkTools makes a folder for PATH that has only these programs.
func linkTools(folder string, programs ...string) (string, error) {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			return "", err
		}
		if err := os.Symlink(path, filepath.Join(folder, program)); err != nil {
			return "", err
		}
	}
	return folder, nil
}
