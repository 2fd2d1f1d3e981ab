package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/home"
)

// command is an installed entry, ready to run as the harness would run it.
type command struct {
	source   source
	hook     bool
	program  string   // what it runs in the end
	argv     []string // what the harness starts
	env      []string
	plain    bool // it names a program and does nothing else
	launcher bool // the program is a script that the shell reads, which looks for the hook
	ownHome  bool // it sets BYLINE_HOME for itself
}

// commands returns each distinct hook command, then each server's.
func (e *exam) commands() (all []command) {
	for _, h := range e.hooks {
		c := e.hookCommand(h)
		if !slices.ContainsFunc(all, func(o command) bool { return slices.Equal(o.argv, c.argv) && o.source.plugin == c.source.plugin }) {
			all = append(all, c)
		}
	}
	for _, s := range e.servers {
		if !install.IsServer(s.entry) {
			continue
		}
		c := command{source: s.source, env: e.environment(s.source)}
		c.program = expand(s.entry.Get("command").Str, c.env)
		c.argv = []string{c.program}
		c.plain = len(s.entry.Get("env").Map()) == 0 && s.entry.Get("args").Raw == `["mcp"]`
		for _, arg := range s.entry.Get("args").Array() {
			c.argv = append(c.argv, expand(arg.Str, c.env))
		}
		for name, value := range s.entry.Get("env").ForEach {
			c.env = append(c.env, name.Str+"="+expand(value.String(), c.env))
		}
		all = append(all, c)
	}
	return all
}

func (e *exam) hookCommand(h hook) command {
	text := h.wired.Entry.Get("command").Str
	c := command{source: h.source, hook: true, program: h.wired.Program, env: e.environment(h.source)}
	if args := h.wired.Entry.Get("args"); args.Exists() {
		c.program = expand(text, c.env)
		c.argv = []string{c.program}
		c.plain = c.program == text
		for _, arg := range args.Array() {
			c.argv = append(c.argv, expand(arg.Str, c.env))
		}
		return c
	}
	if fields, _ := shell.Fields(h.wired.Program, func(name string) string { return lookup(c.env, name) }); len(fields) > 0 {
		c.program = fields[0]
	}
	if text == install.PluginHook {
		c.program = filepath.Join(h.source.plugin, "plugin", "hook.sh")
		c.launcher = true
	}
	c.argv = shellCommand(text)
	c.plain = text == install.Quote(c.program) || text == install.Programs{Hook: c.program}.GuardedHook(e.harness.Name())
	c.ownHome = strings.Contains(text, "BYLINE_HOME=")
	return c
}

func shellCommand(text string) []string {
	if runtime.GOOS != "windows" {
		return []string{"/bin/sh", "-c", text}
	}
	if git, err := exec.LookPath("git"); err == nil && !strings.HasPrefix(text, "& ") {
		if bash, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "bash")); err == nil {
			return []string{bash, "-c", text}
		}
	}
	return []string{"powershell", "-NoProfile", "-Command", text}
}

// environment returns what the harness would give a command from s.
func (e *exam) environment(s source) []string {
	if e.rules.environment == nil {
		return os.Environ()
	}
	return append(os.Environ(), e.rules.environment(s)...)
}

func lookup(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

var placeholder = regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`)

// expand fills in ${NAME} and ${NAME:-default}, the forms that a harness knows.
func expand(text string, env []string) string {
	return placeholder.ReplaceAllStringFunc(text, func(whole string) string {
		parts := placeholder.FindStringSubmatch(whole)
		return cmp.Or(lookup(env, parts[1]), parts[2], whole)
	})
}

// locate finds the program, on the command's own PATH if it is a bare name.
func (c command) locate() (string, error) {
	if c.launcher {
		return filepath.EvalSymlinks(c.program)
	}
	if filepath.Base(c.program) != c.program {
		return exec.LookPath(c.program)
	}
	for _, folder := range filepath.SplitList(lookup(c.env, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(folder, c.program)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", c.program)
}

// refusal says why doctor must not run c, and the fix; or else nothing.
func (e *exam) refusal(c command) (why, fix string) {
	if c.ownHome {
		return "it sets BYLINE_HOME itself, so it would write to real data", "set BYLINE_HOME under env in that file instead"
	}
	if !c.source.untrusted {
		return "", ""
	}
	// Checking a fresh clone must not run code that came with it.
	path, _ := c.locate()
	path, _ = filepath.EvalSymlinks(path)
	foundOnPath := filepath.Base(c.program) == c.program
	outsideProject := filepath.IsAbs(path) && !isWithin(path, e.place.Root) && !isWithin(path, e.place.Cwd)
	if c.plain && (foundOnPath || outsideProject) {
		return "", ""
	}
	return "it is this project's own command, and the project is not trusted", e.harness.Profile().TrustAdvice
}

func isWithin(path, root string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}

// prepare makes the process, with dir as its home.
func (c command) prepare(ctx context.Context, dir home.Dir, env ...string) *exec.Cmd {
	name := c.argv[0]
	if path, err := c.locate(); err == nil && name == c.program {
		name = path
	}
	cmd := exec.CommandContext(ctx, name, c.argv[1:]...)
	cmd.Env = slices.Concat(c.env, env, []string{"BYLINE_HOME=" + string(dir)})
	cmd.WaitDelay = time.Second
	return cmd
}
