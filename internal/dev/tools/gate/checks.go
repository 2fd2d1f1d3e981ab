//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/dev/tools/gotest"
)

const govulncheckVersion = "v1.11.0"

func (g *gate) verifyModules(ctx context.Context) error {
	// Verifying passes over a module that has not been downloaded.
	if err := g.in(g.source).check(ctx, "go", "mod", "download"); err != nil {
		return err
	}
	return g.in(g.source).check(ctx, "go", "mod", "verify")
}

// making returns a step's work of running one of the Makefile's targets.
func making(target string) func(*gate, context.Context) error {
	return func(g *gate, ctx context.Context) error { return g.in(g.source).check(ctx, "make", target) }
}

func (g *gate) lintWorkflows(ctx context.Context) error {
	return g.in(g.source).check(ctx, "actionlint")
}

// govulncheck fails on a vulnerability that the code reaches on any system, and
// when it cannot read the database.
func govulncheck(flags ...string) step {
	return step{"rule out known vulnerabilities", 20 * time.Minute, func(g *gate, ctx context.Context) error {
		bin := filepath.Join(g.temp, "govulncheck")
		g.Tools["govulncheck"] = govulncheckVersion
		err := g.in(g.temp, "GOBIN="+bin).check(ctx, "go", "install", "golang.org/x/vuln/cmd/govulncheck@"+govulncheckVersion)
		for _, system := range []string{"linux", "darwin", "windows"} {
			if err == nil {
				err = g.in(g.source, "GOOS="+system).check(ctx, slices.Concat([]string{filepath.Join(bin, "govulncheck")}, flags, []string{"./..."})...)
			}
		}
		if err != nil && strings.Contains(err.Error(), "unrecognized vulndb format") {
			err = fmt.Errorf("%w: %w", errNoDatabase, err) // govulncheck says only that
		}
		return err
	}}
}

// testTarget is making for a target that runs tests, none of which may skip.
func testTarget(target string) func(*gate, context.Context) error {
	return func(g *gate, ctx context.Context) error { return g.test(ctx, target) }
}

// test runs one of the Makefile's test targets against the installed binaries.
func (g *gate) test(ctx context.Context, target string) error {
	out, err := g.in(g.source, "BYLINE_TEST_BIN="+g.installed()).run(ctx, "make", target, "TESTFLAGS=-json -count=1")
	report := gotest.Read([]byte(out))
	g.Tests += len(report.Passed)
	switch {
	case err != nil:
		return fmt.Errorf("%w%s", err, report.Output)
	case len(report.Skipped) > 0:
		return fmt.Errorf("%w: %s", errSkipped, strings.Join(report.Skipped, ", "))
	case len(report.Passed) == 0:
		return errNoTests
	}
	return nil
}
