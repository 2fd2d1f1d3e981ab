//go:build unix

// Command gate is the one way to a release. It checks, builds, installs and
// tests a clean copy of HEAD, and only then writes the archives and npm packages to dist/.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"
)

var tools = [][]string{
	{"go", "version"}, {"git", "--version"}, {"make", "--version"}, {"tar", "--version"},
	{"golangci-lint", "--version"}, {"node", "--version"}, {"npm", "--version"}, {"chromium", "--version"},
	{"tmux", "-V"}, {"actionlint", "--version"}, {"goreleaser", "--version"},
}

var steps = []step{
	{"verify the modules", 10 * time.Minute, (*gate).verifyModules},
	{"lint", 30 * time.Minute, making("lint")},
	{"lint the workflows", time.Minute, (*gate).lintWorkflows},
	{"build and vet for every system", 30 * time.Minute, making("cross")},
	{"build the archives and npm packages twice", 30 * time.Minute, (*gate).buildTwice},
	{"install from an archive", 5 * time.Minute, (*gate).installArchive},
	{"install from a git URL", 10 * time.Minute, (*gate).installGit},
	{"install from npm", 5 * time.Minute, (*gate).installNPM},
	{"run the tests", 20 * time.Minute, testTarget("test")},
	{"run the race detector", 20 * time.Minute, testTarget("race")},
	{"run the end-to-end tests", 40 * time.Minute, testTarget("e2e")},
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
	if runtime.GOOS == "linux" { // qemu-user and the soak are for no other system
		tools = append(tools, []string{"qemu-aarch64", "--version"})
		steps = append(steps, step{"run the demo on arm64", 10 * time.Minute, (*gate).demoOnARM})
		steps = append(steps, step{"run the soak", 50 * time.Minute, testTarget("soak")})
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, tools, steps, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "gate:", err)
		os.Exit(1)
	}
}
