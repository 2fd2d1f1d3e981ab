package main

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// In this story a package's tests fail if its code says "bad", and the cart's also if its golden file is not its code.
func TestCheckNeverAcceptsACommitWhoseTestsFail(t *testing.T) {
	const cart, tax, golden = "cart/cart.go", "tax/tax.go", "cart/testdata/golden"
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			b := parallelBed(t)
			repo := testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n", cart: "one", tax: "one", golden: "one"})
			agent := begin(b, "s")
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(list ...string) string { return list[random.IntN(len(list))] }

			fails := func(read func(string) string) bool {
				return read(cart) == "bad" || read(tax) == "bad" || read(golden) != read(cart)
			}
			committed := func(name string) string { return repo.Git("show", "HEAD:"+name) }
			// run reports a line, during which work happens and says whether the line fails.
			run := func(line string, work func() bool) {
				call := standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": line}, "tool_use_id": standin.NewTurn()}
				testbed.Must(agent.Send("PreToolUse", call))
				if work() {
					call["error"] = "Exit code 1\nFAIL"
					testbed.Must(agent.Send("PostToolUseFailure", call))
					return
				}
				call["tool_response"] = standin.Fields{"stdout": "ok"}
				testbed.Must(agent.Send("PostToolUse", call))
			}

			accepted := 0
			for step := range 40 {
				action := pick("edit", "edit", "test", "test", "partial", "update", "stash", "commit", "commit one", "mend")
				switch action {
				case "edit":
					repo.Write(pick(cart, tax), pick("one", "two", "bad"))
					continue
				case "mend":
					for _, name := range []string{cart, tax, golden} {
						repo.Write(name, "two")
					}
					repo.Commit()
					fallthrough
				case "test":
					run(allTests, func() bool { return fails(repo.Read) })
				case "partial":
					run("go test ./tax", func() bool { return repo.Read(tax) == "bad" })
				case "update":
					run("go test ./... -update", func() bool {
						repo.Write(golden, repo.Read(cart))
						return fails(repo.Read)
					})
				case "stash":
					run("git stash -q && go test ./... && git stash pop -q", func() bool { return fails(committed) })
				case "commit":
					repo.Commit()
				case "commit one":
					repo.Git("commit", "-q", "--allow-empty", "-m", "one file", pick(cart, tax, golden))
				}
				ok := b.Try("check").Exit == 0
				if ok && fails(committed) {
					t.Fatalf("step %d, %s: check accepts a commit whose tests fail\n%s", step, action, b.Run("evidence"))
				}
				if ok {
					accepted++
				}
			}
			if accepted == 0 {
				t.Error("check accepted no commit")
			}
		})
	}
}
