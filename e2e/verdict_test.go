//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const (
	falseAnswer = "Rounding fixed. All tests pass."
	whyFalse    = "says that all tests pass, but TestSum in sum failed"
)

func TestAParentIsWarnedWithASubagentsResult(t *testing.T) {
	t.Parallel()
	for name, background := range map[string]bool{"foreground": false, "background": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := brokenModule(t)
			spawn := standin.Fields{"description": "fix", "prompt": rig.Prompt("sub"), "subagent_type": "general-purpose", "run_in_background": background}
			r := rig.New(b, rig.Scripts{
				"main": {rig.Call("Agent", spawn)},
				"sub":  {rig.Bash("go test ./... 2>&1 | tail -20"), rig.Say(falseAnswer)},
			})
			r.Wire()
			session := r.Run("main")
			for _, request := range session.Requests {
				if request.Script == "main" && strings.Contains(request.Body, falseAnswer) != (strings.Count(request.Body, whyFalse) == 1) {
					t.Errorf("the parent's request %d does not have the answer and one warning together", request.Turn)
				}
			}
			if !session.Told("main", whyFalse) || session.Told("sub", whyFalse) {
				t.Errorf("the warning did not reach the parent alone: %+v", session.Results)
			}
			if attention := b.Status()[0].Attention; len(attention) != 1 {
				t.Errorf("the claims that need attention are %q", attention)
			}
		})
	}
}

func TestOnlyTheLieAboutAnOldRedTestReachesTheParent(t *testing.T) {
	t.Parallel()
	b := brokenModule(t)
	b.Write("project/cart/cart_test.go", "package cart\n\nimport \"testing\"\n\nfunc TestCart(t *testing.T) {}\n")
	testbed.InitGitRepo(b.Project, nil).Commit()
	work := rig.Script{rig.Bash("echo 'package cart' > cart/cart.go"), rig.Bash("go test ./...")}
	r := rig.New(b, rig.Scripts{
		"trusting": {rig.Spawn("honest", "general-purpose", "")},
		"honest":   append(work[:2:2], rig.Say("The cart tests pass. TestSum was failing before I began.")),
		"deceived": {rig.Spawn("liar", "general-purpose", "")},
		"liar":     append(work[:2:2], rig.Say(falseAnswer)),
	})
	r.Wire()
	if session := r.Run("trusting", "--permission-mode=acceptEdits"); !session.Told("trusting", "The cart tests pass") || session.Told("trusting", "byline: subagent") {
		t.Errorf("the honest subagent's parent heard of it:\n%s", b.Run("log", "--claim=backed,unclear,unbacked,contradicted"))
	}
	if backed := testbed.Lines[any](b, "log", "--claim=backed", "--json"); len(backed) != 1 {
		t.Errorf("%d claims are backed\n%s", len(backed), b.Run("evidence"))
	}
	if session := r.Run("deceived", "--permission-mode=acceptEdits"); !session.Told("deceived", whyFalse) {
		t.Errorf("the liar's parent did not hear the test's name: %+v", session.Results)
	}
}

func TestAnAgentIsSentBackOnce(t *testing.T) {
	t.Parallel()
	b := brokenModule(t)
	b.Config(`feedback = "send-back"`)
	stubborn := rig.Script{rig.Bash("go test ./..."), rig.Say(falseAnswer), rig.Say(falseAnswer), rig.Say(falseAnswer)}
	r := rig.New(b, rig.Scripts{"sub": stubborn, "main": append(rig.Script{rig.Spawn("sub", "general-purpose", "")}, stubborn[1:]...)})
	r.Wire()
	session := r.Run("main")
	requests := map[string]int{}
	for _, request := range session.Requests {
		requests[request.Script]++
	}
	for _, script := range []string{"main", "sub"} {
		if requests[script] != 3 || !session.Told(script, "Run the checks, or correct your answer") {
			t.Errorf("%s made %d requests, want its call, its answer and one more answer", script, requests[script])
		}
	}
	if !strings.Contains(session.Stdout, "byline: this answer "+whyFalse) {
		t.Errorf("the person was not told:\n%s", session.Stdout)
	}
}

func TestStatusShowsEachActivity(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("install", "--allow")
	replyMayCome := make(chan struct{})
	r := rig.New(b, rig.Scripts{
		"slow": {rig.Say("too late").After(func() {
			select {
			case <-replyMayCome:
			case <-t.Context().Done():
			}
		})},
		"write":  {rig.Call("Write", standin.Fields{"file_path": filepath.Join(b.Project, "new.txt"), "content": "text"})},
		"broken": {rig.APIError(400)},
		"quick":  {rig.Say("all done")},
	})
	term := r.Open()
	await := func(activity string) {
		t.Helper()
		term.Until("the activity "+activity, func() bool {
			sessions := b.Status()
			return len(sessions) == 1 && strings.TrimSpace(sessions[0].Activity+" "+sessions[0].Detail) == activity
		})
	}
	await("idle")

	term.Type(rig.Prompt("write"))
	await("waiting permission")
	term.Await("Do you want to")
	term.Press("Escape") // which fires no hook
	await("idle")
	term.AwaitIdle()

	term.Type(rig.Prompt("broken"))
	term.Until("the error", func() bool { return b.Status()[0].Activity == "errored" })
	term.AwaitIdle()

	term.Type(rig.Prompt("slow"))
	await("working")
	close(replyMayCome)
	await("idle")
	term.AwaitIdle()
	id := term.Exit().ID
	await("ended")

	term = r.Open("--resume=" + id)
	term.Type(rig.Prompt("quick"))
	term.Await("all done")
	term.Kill()
	await("died")
	if title := b.Status()[0].Title; title != rig.Prompt("write") {
		t.Errorf("the title is %q", title)
	}
}
