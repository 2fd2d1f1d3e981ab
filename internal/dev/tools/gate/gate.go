//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/home"
)

// The ways in which the gate refuses, other than a command that fails.
var (
	errInherited   = errors.New("the environment could steer the tests")
	errMissingTool = errors.New("a tool is missing")
	errChanged     = errors.New("the source has changed")
	errTimeout     = errors.New("timed out")
	errSkipped     = errors.New("a test was skipped")
	errNoTests     = errors.New("no test ran")
	errDiffers     = errors.New("two builds differ")
	errNoDatabase  = errors.New("the vulnerability database cannot be reached")
	errCleanUp     = errors.New("cannot clean up")
)

type step struct {
	name  string
	limit time.Duration
	do    func(*gate, context.Context) error
}

// gate is one run.
type gate struct {
	provenance
	checkout string // where it was started
	temp     string
	source   string   // the clean copy
	clones   []string // it, and the others
	env      []string
	files    map[string][]byte // the archives and npm packages, by name
}

type provenance struct {
	Commit  string            `json:"commit"`
	Version string            `json:"version"`
	Tools   map[string]string `json:"tools"`
	Tests   int               `json:"tests"`
	SHA256  map[string]string `json:"sha256"`
}

// run gates the checkout in the working directory. It writes to stdout only if
// all is well.
func run(ctx context.Context, tools [][]string, steps []step, stdout, progress io.Writer) (err error) {
	if err := refuseInherited(os.Environ()); err != nil {
		return err
	}
	g := &gate{provenance: provenance{Tools: map[string]string{}, SHA256: map[string]string{}}}
	if g.checkout, err = os.Getwd(); err != nil {
		return err
	}
	if g.temp, err = os.MkdirTemp("", "byline-gate-"); err != nil {
		return err
	}
	err = g.take(ctx, progress, slices.Concat(
		[]step{
			{"find the tools", 2 * time.Minute, func(g *gate, ctx context.Context) error { return g.prepare(ctx, tools) }},
			{"copy HEAD", 2 * time.Minute, (*gate).copyHead},
		},
		steps,
		[]step{{"check that the source is unchanged", time.Minute, (*gate).unchanged}},
	))
	if fault := home.Dir(g.temp).Remove(); fault != nil {
		err = errors.Join(err, fmt.Errorf("%w: %w", errCleanUp, fault))
	}
	if err != nil {
		return err
	}
	return g.publish(stdout)
}

func (g *gate) take(ctx context.Context, progress io.Writer, steps []step) error {
	for _, s := range steps {
		fmt.Fprintf(progress, "gate: %s %s\n", time.Now().Format(time.TimeOnly), s.name)
		limited, cancel := context.WithTimeoutCause(ctx, s.limit, fmt.Errorf("%w after %v", errTimeout, s.limit))
		err := s.do(g, limited)
		err = errors.Join(context.Cause(limited), err)
		if cancel(); err != nil {
			return fmt.Errorf("cannot %s: %w", s.name, err)
		}
	}
	return nil
}

func (g *gate) copyHead(ctx context.Context) (err error) {
	if g.Commit, err = g.in(g.checkout).run(ctx, "git", "rev-parse", "HEAD"); err != nil {
		return err
	}
	// The gate itself was compiled from the checkout, so that must be HEAD too.
	if err := g.unchanged(ctx); err != nil {
		return err
	}
	if g.source, err = g.clone(ctx, "source"); err != nil {
		return err
	}
	if g.Version, err = g.in(g.source).run(ctx, "git", "describe", "--tags", "--always"); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(g.checkout, "dist"))
}

func (g *gate) clone(ctx context.Context, name string) (string, error) {
	dir := filepath.Join(g.temp, name)
	g.clones = append(g.clones, dir)
	_, err := g.in(g.temp).run(ctx, "git", "clone", "--quiet", "file://"+g.checkout, dir)
	return dir, err
}

func (g *gate) unchanged(ctx context.Context) error {
	for _, dir := range append([]string{g.checkout}, g.clones...) {
		head, headErr := g.in(dir).run(ctx, "git", "rev-parse", "HEAD")
		changes, err := g.in(dir).run(ctx, "git", "status", "--porcelain", "--untracked-files=normal")
		switch err = errors.Join(headErr, err); {
		case err != nil:
			return err
		case head != g.Commit:
			return fmt.Errorf("%w: HEAD has moved in %s; run the gate again", errChanged, dir)
		case changes != "":
			return fmt.Errorf("%w in %s; commit or undo this:\n%s", errChanged, dir, changes)
		}
	}
	return nil
}

func (g *gate) publish(stdout io.Writer) error {
	dist := filepath.Join(g.checkout, "dist")
	errs := []error{os.Mkdir(dist, 0o755)}
	var sums strings.Builder
	for _, name := range slices.Sorted(maps.Keys(g.files)) {
		g.SHA256[name] = fmt.Sprintf("%x", sha256.Sum256(g.files[name]))
		fmt.Fprintf(&sums, "%s  %s\n", g.SHA256[name], name)
		errs = append(errs, os.WriteFile(filepath.Join(dist, name), g.files[name], 0o644))
	}
	line, err := json.Marshal(g.provenance)
	if err := errors.Join(append(errs, err, os.WriteFile(filepath.Join(dist, "SHA256SUMS"), []byte(sums.String()), 0o644))...); err != nil {
		return errors.Join(err, os.RemoveAll(dist))
	}
	_, err = fmt.Fprintf(stdout, "%s\nBYLINE_GATE=GO\n", line)
	return err
}
