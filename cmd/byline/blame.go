package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
)

func blameCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "blame FILE[:LINE]",
		Short: "Show which agent wrote each line of a file",
		Long: `Show git blame with the agent that wrote each line, and the way back to its
session. Lines are matched by content to what agents' editing tools added. A line
that was changed through the shell, or whose author is in doubt, has no agent.`,
		Example: `  byline blame internal/cart/total.go
  byline blame internal/cart/total.go:42`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, only, err := splitLineNumber(args[0])
			if err != nil {
				return err
			}
			repo, path, err := locateFile(file)
			if err != nil {
				return err
			}
			lines, err := blameFile(cmd, repo, path)
			if err != nil {
				return err
			}
			if only > len(lines) {
				return fmt.Errorf("%s has only %s", file, plain.Count(len(lines), "line"))
			}
			if only > 0 {
				lines = lines[only-1 : only]
			}
			if repo.Shallow() {
				cmd.PrintErrln("This is a shallow clone, so older lines show its first commit. Run `git fetch --unshallow` for their own.")
			}
			if asJSON {
				return printJSONLines(cmd.OutOrStdout(), lines)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			render.To(out, render.StyleFor(cmd.OutOrStdout())).Blame(lines)
			return out.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each line")
	return cmd
}

// blameFile lets git work while the home is opened.
func blameFile(cmd *cobra.Command, repo *git.Repo, path string) (lines []commits.Line, err error) {
	ctx, cancel := context.WithCancel(cmd.Context())
	origins := sync.OnceValues(func() (git.Blame, error) { return repo.Blame(ctx, path) })
	var git sync.WaitGroup
	git.Go(func() { _, _ = origins() })
	defer git.Wait()
	defer cancel()
	err = readingHome(func(_ *cobra.Command, h *app.Home, _ []string) error {
		reader, err := commits.NewReader(ctx, h, repo)
		if err != nil {
			return err
		}
		defer reader.Close()
		lines, err = reader.Blame(ctx, path, origins)
		return err
	})(cmd, nil)
	return lines, err
}

// splitLineNumber reads FILE, FILE:LINE or, as compilers print it, FILE:LINE:COLUMN.
// The line is zero if none is given.
func splitLineNumber(arg string) (file string, line int, err error) {
	parts := regexp.MustCompile(`^(.+?):(-?\d+)(?::\d+)?:?\s*$`).FindStringSubmatch(arg)
	if _, err := os.Lstat(arg); err == nil || parts == nil {
		return arg, 0, nil
	}
	if line, err = strconv.Atoi(parts[2]); err != nil || line < 1 {
		return "", 0, fmt.Errorf("there is no line %.20s: lines are numbered from 1", parts[2])
	}
	return parts[1], line, nil
}

// locateFile returns the repository that holds a file, and its path from the top.
func locateFile(file string) (*git.Repo, string, error) {
	resolved, err := filepath.Abs(file)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot read %s: %w", file, err)
	}
	if info, err := os.Stat(resolved); err == nil && info.IsDir() {
		return nil, "", fmt.Errorf("%s is a directory: name one file", file)
	}
	repo, err := git.Open(filepath.Dir(resolved))
	if err != nil {
		return nil, "", err
	}
	path, err := filepath.Rel(repo.Top, resolved)
	return repo, filepath.ToSlash(path), err
}
