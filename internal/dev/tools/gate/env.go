//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Only these are inherited: how to reach the registries, the name on npm, and Go's caches.
var (
	inheritedVars = []string{
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "npm_config_registry", "NPM_NAME",
	}
	goVars = []string{"GOCACHE", "GOMODCACHE", "GOPROXY"}
)

// versionLine matches the first line with a version in it. GoReleaser prints a banner before that.
var versionLine = regexp.MustCompile(`.*\d\.\d.*|.*\bversion\b.*`)

func refuseInherited(env []string) error {
	var names []string
	for _, v := range env {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "BYLINE_") {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		return fmt.Errorf("%w: unset %s", errInherited, strings.Join(names, ", "))
	}
	return nil
}

// prepare builds the environment, and records each tool's version in it.
func (g *gate) prepare(ctx context.Context, tools [][]string) error {
	caches, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	cache, user, temp := filepath.Join(caches, "byline-dev"), filepath.Join(g.temp, "home"), filepath.Join(g.temp, "tmp")
	// A command is looked up in this process's PATH, and not in its own.
	path := os.Getenv("PATH")
	for _, folder := range []string{"actionlint", "node", "lint"} {
		path = filepath.Join(cache, folder, "bin") + ":" + path
	}
	if err := errors.Join(os.Setenv("PATH", path), os.Mkdir(user, 0o700), os.Mkdir(temp, 0o700)); err != nil {
		return err
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool[0]); err != nil {
			return fmt.Errorf("%w: put %s on PATH; docs/dev/release.md says where each tool comes from", errMissingTool, tool[0])
		}
	}
	g.env = []string{
		"PATH=" + path, "HOME=" + user, "TMPDIR=" + temp, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"CGO_ENABLED=0", "GOENV=off", "GOTOOLCHAIN=local", "GOWORK=off",
		"BYLINE_TEST_CACHE=" + cache,
	}
	for _, name := range inheritedVars {
		if value, set := os.LookupEnv(name); set {
			g.env = append(g.env, name+"="+value)
		}
	}
	for _, name := range goVars {
		value, err := shell{g.temp, os.Environ()}.run(ctx, "go", "env", name)
		if err != nil {
			return err
		}
		g.env = append(g.env, name+"="+value)
	}
	for _, tool := range tools {
		out, err := g.in(g.temp).run(ctx, tool...)
		if err != nil {
			return err
		}
		g.Tools[tool[0]] = strings.TrimSpace(versionLine.FindString(out))
	}
	return nil
}

// shell is a folder and a whole environment.
type shell struct {
	dir string
	env []string
}

func (g *gate) in(dir string, extra ...string) shell { return shell{dir, slices.Concat(g.env, extra)} }

// command puts a program in a process group of its own, all of which ends with ctx.
func (s shell) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run returns a program's stdout, even with an error.
func (s shell) run(ctx context.Context, argv ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := s.command(ctx, argv...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}

// check is run for a program whose stdout matters only if it fails.
func (s shell) check(ctx context.Context, argv ...string) error {
	out, err := s.run(ctx, argv...)
	if err != nil {
		return fmt.Errorf("%w%s", err, out)
	}
	return nil
}
