//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/release"
)

var programs = []string{"byline", "byline-hook"}

// installed is the folder that this machine's archive unpacks to.
func (g *gate) installed() string { return filepath.Join(g.temp, g.folder(release.Host)) }

func (g *gate) installArchive(ctx context.Context) error {
	folder, err := g.unpack(ctx, release.Host, g.temp)
	if err != nil {
		return err
	}
	for _, name := range []string{release.NoticesFile, "docs/install.md", "hooks.json", "plugin/byline"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return fmt.Errorf("the archive is not whole: %w", err)
		}
	}
	user, err := g.newUser()
	if err != nil {
		return err
	}
	return g.mainJob(ctx, user, folder)
}

func (g *gate) installGit(ctx context.Context) error {
	clone, err := g.clone(ctx, "from-git")
	if err != nil {
		return err
	}
	bin := filepath.Join(g.temp, "gobin")
	// The cache gave the second `make dist` the first one's objects. Going without
	// is slow, so the compiler is put to that test here, on one platform.
	if err := g.in(clone, "GOBIN="+bin, "GOCACHE="+filepath.Join(g.temp, "empty-cache")).check(ctx, "make", "install"); err != nil {
		return err
	}
	// With the same bytes, the tests of one install speak for both.
	for _, program := range programs {
		fromGit, gitErr := os.ReadFile(filepath.Join(bin, program))
		fromArchive, err := os.ReadFile(filepath.Join(g.installed(), program))
		if err := errors.Join(gitErr, err); err != nil {
			return err
		} else if !bytes.Equal(fromGit, fromArchive) {
			return fmt.Errorf("%w: %s from git and from the archive", errDiffers, program)
		}
	}
	user, err := g.newUser()
	if err != nil {
		return err
	}
	return g.mainJob(ctx, user, bin)
}

// newUser returns a shell in an empty home folder, with nothing on PATH.
func (g *gate) newUser() (shell, error) {
	dir, err := os.MkdirTemp(g.temp, "user-")
	return shell{dir: dir, env: []string{
		"HOME=" + dir, "BYLINE_HOME=" + filepath.Join(dir, ".byline"), "CODEX_HOME=" + filepath.Join(dir, ".codex"),
		"CLAUDE_CONFIG_DIR=" + filepath.Join(dir, ".claude"), "CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
	}}, err
}

// mainJob has a user's agent post a note and end, and verifies the result.
func (g *gate) mainJob(ctx context.Context, sh shell, bin string) error {
	const text = "through the gate"
	byline := filepath.Join(bin, "byline")
	hook := func() *exec.Cmd { return sh.command(ctx, filepath.Join(bin, "byline-hook")) }
	agent := (&standin.Harness{Hook: hook, Project: sh.dir, Transcripts: sh.dir}).Main("gate", "gate-model")
	server, err := standin.Connect(ctx, sh.command(ctx, byline, "mcp"))
	if err != nil {
		return err
	}
	_, startErr := agent.Start()
	_, postErr := agent.Post(ctx, server, standin.Fields{"text": text})
	_, endErr := agent.End("other")
	if err := errors.Join(startErr, postErr, endErr, server.Close()); err != nil {
		return err
	}

	var errs []error
	ask := func(args ...string) string {
		out, err := sh.run(ctx, append([]string{byline}, args...)...)
		errs = append(errs, err)
		return out
	}
	expect := func(what, got, want string) {
		if got != want {
			errs = append(errs, fmt.Errorf("%s is %q, want %q", what, got, want))
		}
	}
	ask("sync")
	note := gjson.Parse(ask("log", "--json"))
	account := gjson.Get(ask("agents", "--all", "--json"), `..#(session_id=="gate")`)
	expect("the version", ask("version"), "byline "+g.Version)
	expect("the note", note.Get("text").Str, text)
	expect("the note's status", note.Get("status").Str, "published")
	expect("the note's model", note.Get("model").Str, agent.Model)
	expect("the note's author", note.Get("did").Str, account.Get("did").Str)
	expect("the account", account.Get("status").Str, "closed")
	ask("export", "--out", "all.byline")
	ask("verify", "all.byline")
	return errors.Join(errs...)
}
