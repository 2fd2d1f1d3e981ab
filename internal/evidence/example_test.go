package evidence_test

import (
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

func Example() {
	agent := note.Actor{Session: "s"}
	projects := workspace.Absent("/shop")
	now := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

	var s evidence.State
	s.Apply(evidence.Edited(agent, "/shop/cart/cart.go", now, projects)...)
	s.Apply(evidence.Read(evidence.Command{
		Actor: agent, Line: "go test ./cart", Dir: "/shop", Exit: new(0), Output: "ok  \tshop/cart\t0.1s\n", End: now.Add(time.Minute),
	}, projects)...)

	for _, answer := range []string{"The cart tests pass.", "All tests pass.", "CI is green."} {
		verdict := s.Judge(agent, nil, claim.Read(answer))
		fmt.Printf("%s: %s\n", verdict.Claim, verdict.Account())
	}
	// Output:
	// backed: says that the cart tests pass, and `go test` passed on this code
	// unbacked: says that all tests pass, but `go test` ran only cart
	// unclear: says that CI passes, but byline saw no result of hosted CI
}
