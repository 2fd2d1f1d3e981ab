package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// workIn runs a whole session in a folder, and returns what the hook said at its start.
func workIn(b *testbed.Bed, dir, session string) string {
	b.Project = dir
	main := b.Main(session, "opus")
	atStart := testbed.Must(main.Start())
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": "The task of " + session}))
	testbed.Must(main.Write("cart.go", "package shop\n"))
	testbed.Must(main.Ran("go test ./...", 0, "ok  \tshop\t0.1s"))
	sub := testbed.Must(main.Spawn("a1", "Explore", "haiku", "look"))
	testbed.Must(sub.Start())
	testbed.Must(sub.Stop("All tests pass."))
	testbed.Must(main.Stop("The answer of " + session))
	testbed.Must(main.Send("SessionEnd", nil))
	return atStart.Stdout
}

func TestAnExcludedProjectLeavesNoTrace(t *testing.T) {
	b := parallelBed(t)
	b.Config(`exclude = ["~/clients"]`)
	open := b.Project
	client := testbed.InitGitRepo(filepath.Join(b.UserHome, "clients", "acme"), map[string]string{"go.mod": "module shop\n"})
	worktree := filepath.Join(b.Root, "elsewhere")
	client.Git("worktree", "add", worktree)

	for i, dir := range []string{client.Dir, worktree} {
		session := fmt.Sprint("confidential-", i)
		wantEqual(t, "the nudge in "+dir, workIn(b, dir, session), "")
		_, err := b.Main(session, "opus").Post(t.Context(), b.MCP(), standin.Fields{"text": "a confidential note"})
		wantText(t, fmt.Sprint(err), "left this project out")

		doctor := b.Command(b.Program("byline"), "doctor")
		wantText(t, testbed.Exec(doctor).Stdout, "`exclude` leaves this folder out")
	}
	b.Run("sync")
	wantNowhere(b, "confidential")
	wantEqual(t, "the agents", len(b.Agents()), 0)

	wantText(t, workIn(b, open, "open"), "The scrobble tool")
	wantText(t, b.Run("search", "answer"), "of open")
}

func TestExclusionOutlastsABadConfig(t *testing.T) {
	for name, c := range map[string]struct {
		config   string
		keepsAny bool
	}{
		"another key is wrong": {"exclude = ['~/clients']\nfeedbak = 'off'", true},
		"lines end in CR":      {"answers = true\rexclude = ['~/clients']\r", false},
		"it is no list":        {"exclude = '~/clients'", false},
		"it is misspelt":       {"excludes = ['~/clients']", false},
		"it is under a table":  {"[[server]]\nurl = 'embedded'\nexclude = ['~/clients']", false},
		"the file is not TOML": {"exclude = ['~/clients'\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			b := parallelBed(t)
			b.Config(c.config)
			open := b.Project
			client := testbed.InitGitRepo(filepath.Join(b.UserHome, "clients"), map[string]string{"go.mod": "module shop\n"})
			workIn(b, client.Dir, "confidential")
			wantNowhere(b, "confidential")

			atStart := workIn(b, open, "open")
			wantEqual(t, "whether other projects are kept", len(testbed.FilesWith(string(b.Home), "The answer of open")) > 0, c.keepsAny)
			if !c.keepsAny {
				wantText(t, atStart, "byline records nothing")
			}
		})
	}
}

func TestASessionThatEntersAnExcludedProjectStillStops(t *testing.T) {
	b := parallelBed(t)
	b.Config(`exclude = ["~/clients"]`)
	client := testbed.InitGitRepo(filepath.Join(b.UserHome, "clients"), map[string]string{"go.mod": "module shop\n"})
	main := begin(b, "s")
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": "Go on."}))
	testbed.Must(main.Write(client.Path("confidential.go"), "package shop\n"))
	testbed.Must(main.Send("Stop", standin.Fields{"cwd": client.Dir, "last_assistant_message": "A confidential answer"}))
	wantText(t, b.Run("status", "--json"), `"idle"`)
	wantNowhere(b, "confidential")
}
