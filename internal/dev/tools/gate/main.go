//go:build unix

// Command gate is the one way to a release. It checks, builds, installs and
// tests a clean copy of HEAD, and only then writes the archives to dist/.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

var tools = [][]string{
	{"go", "version"}, {"git", "--version"}, {"make", "--version"}, {"tar", "--version"},
	{"golangci-lint", "--version"}, {"node", "--version"}, {"npm", "--version"}, {"chromium", "--version"},
}

var steps = []step{
	{"verify the modules", 10 * time.Minute, (*gate).verifyModules},
	{"lint", 30 * time.Minute, (*gate).lint},
	{"build the archives twice", 30 * time.Minute, (*gate).buildTwice},
	{"install from an archive", 5 * time.Minute, (*gate).installArchive},
	{"install from a git URL", 10 * time.Minute, (*gate).installGit},
	{"run the tests", 20 * time.Minute, (*gate).unitTests},
	{"run the end-to-end tests", 40 * time.Minute, (*gate).endToEndTests},
}

func main() {
	release := flag.Bool("release", false, "also require a clean govulncheck")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if *release {
		steps = slices.Insert(steps, 1, govulncheck())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, tools, steps, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "gate:", err)
		os.Exit(1)
	}
}
