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
)

// installed is the folder that this machine's archive unpacks to.
func (g *gate) installed() string { return filepath.Join(g.temp, g.folder(host)) }

func (g *gate) installArchive(ctx context.Context) error {
	name := g.folder(host) + ".tar.gz"
	if err := os.WriteFile(filepath.Join(g.temp, name), g.archives[name], 0o600); err != nil {
		return err
	}
	if err := g.in(g.temp).check(ctx, "tar", "-xzf", name); err != nil {
		return err
	}
	return g.mainJob(ctx, g.installed())
}

func (g *gate) installGit(ctx context.Context) error {
	clone, err := g.clone(ctx, "from-git")
	if err != nil {
		return err
	}
	bin := filepath.Join(g.temp, "gobin")
	if err := g.in(clone, "GOBIN="+bin).check(ctx, "make", "install"); err != nil {
		return err
	}
	// With the same bytes, the tests of one install speak for both.
	for _, program := range []string{"byline", "byline-hook"} {
		fromGit, gitErr := os.ReadFile(filepath.Join(bin, program))
		fromArchive, err := os.ReadFile(filepath.Join(g.installed(), program))
		if err := errors.Join(gitErr, err); err != nil {
			return err
		} else if !bytes.Equal(fromGit, fromArchive) {
			return fmt.Errorf("%w: %s from git and from the archive", errDiffers, program)
		}
	}
	return g.mainJob(ctx, bin)
}

// mainJob has a new user's agent post a note and end, and verifies the result.
func (g *gate) mainJob(ctx context.Context, bin string) error {
	const text = "through the gate"
	user, err := os.MkdirTemp(g.temp, "user-")
	if err != nil {
		return err
	}
	byline, sh := filepath.Join(bin, "byline"), shell{user, []string{
		"HOME=" + user, "BYLINE_HOME=" + filepath.Join(user, ".byline"),
		"CLAUDE_CONFIG_DIR=" + filepath.Join(user, ".claude"), "CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
	}}
	hook := func() *exec.Cmd { return sh.command(ctx, filepath.Join(bin, "byline-hook")) }
	agent := (&standin.Harness{Hook: hook, Project: user, Transcripts: user}).Main("gate", "gate-model")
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
	note, account := gjson.Parse(ask("log", "--json")), gjson.Parse(ask("agents", "--all", "--json"))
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
