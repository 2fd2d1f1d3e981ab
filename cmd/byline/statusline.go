package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

const (
	maxStatusInput = 1 << 20
	// needsWait keeps a busy journal from holding up the line.
	needsWait = 2 * time.Second
)

func statuslineCommand() *cobra.Command {
	var also string
	cmd := &cobra.Command{
		Use:   "statusline",
		Short: "Print a session's checks as one line, for Claude Code's status line",
		Long: `Read Claude Code's status JSON on stdin, and print what the checks prove of the
session's code as it is now, and how many other sessions need you.
` + "`byline install --statusline`" + ` wires it. It exits 0 even on a fault, which
it prints in the line, since Claude Code would otherwise show nothing.`,
		Example: `  echo '{"session_id": "5b1c7e52", "cwd": "/home/dev/shop"}' | byline statusline`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxStatusInput))
			if err != nil {
				return err
			}
			var users string
			var group sync.WaitGroup
			if also != "" {
				group.Go(func() { users = usersLines(cmd.Context(), also, input) })
			}
			line := statusLine(cmd, input)
			group.Wait()
			_, err = fmt.Fprintln(cmd.OutOrStdout(), users+line)
			return err
		},
	}
	cmd.Flags().StringVar(&also, "also", "", "a shell `COMMAND` that gets the same input, and whose output comes first")
	return cmd
}

// usersLines runs the status line that the person had, and returns what it printed even if it failed.
func usersLines(ctx context.Context, command string, input []byte) string {
	shell := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"powershell", "-NoProfile", "-Command"}
		if _, err := exec.LookPath("sh"); err == nil {
			shell = []string{"sh", "-c"} // as under Git Bash, which Claude Code prefers
		}
	}
	run := exec.CommandContext(ctx, shell[0], append(shell[1:], command)...)
	run.Stdin = bytes.NewReader(input)
	run.WaitDelay = time.Second // something that it left in the background may hold its output open
	output, _ := run.Output()
	if text := strings.TrimRight(string(output), "\r\n"); text != "" {
		return text + "\n"
	}
	return ""
}

func statusLine(cmd *cobra.Command, input []byte) string {
	fields := gjson.GetManyBytes(input, "session_id", "cwd", "workspace.current_dir")
	session := ledger.Session{ID: fields[0].Str, Dir: cmp.Or(fields[1].Str, fields[2].Str)}
	if session.ID == "" {
		return "byline: stdin must be Claude Code's status JSON, with a session_id"
	}
	dir, err := home.Find()
	if err != nil {
		return "byline: " + plain.Line(err.Error())
	}
	if config.LoadExclusions(dir.Config()).Excludes(session.Dir) {
		return "byline: `exclude` leaves this folder out"
	}
	var summary status.Summary
	var group sync.WaitGroup
	group.Go(func() {
		code := ledger.Open(dir).NewReader()
		defer code.Close()
		summary = status.Summarize(code.Snapshots([]ledger.Session{session})[0])
	})
	others, err := othersInNeed(cmd, dir, session.ID)
	group.Wait()
	switch {
	case err != nil:
		return summary.String() + " · `byline status` fails"
	case others == 1:
		return summary.String() + " · 1 other session needs you"
	case others > 1:
		return fmt.Sprintf("%s · %d other sessions need you", summary, others)
	}
	return summary.String()
}

// othersInNeed counts the other sessions that need the person. It looks at no code, and makes no home.
func othersInNeed(cmd *cobra.Command, dir home.Dir, own string) (int, error) {
	if _, err := os.Stat(string(dir)); err != nil {
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), needsWait)
	defer cancel()
	others := 0
	err := useHome(ctx, cmd, app.OpenReadOnly, func(h *app.Home) error {
		sessions, err := status.Read(ctx, h, status.Query{SkipCode: true})
		for _, s := range sessions {
			if s.NeedsPerson() && s.ID != own {
				others++
			}
		}
		return err
	})
	return others, err
}
