package lineage_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

func ExampleAncestors() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	store := state.Open(filepath.Join(home, "state"))

	// The main agent starts a planner, which starts a tester.
	var last state.Agent
	for _, id := range []string{"", "planner", "tester"} {
		key, _ := state.NewKey("session-1", id)
		last, _ = store.Update(key, func(a *state.Agent) {
			a.Session = key.Main()
			a.Parent = last.Key
		})
	}

	for _, ancestor := range lineage.Ancestors(store, &last) {
		fmt.Println(ancestor.Key)
	}
	// Output:
	// session-1
	// session-1+planner
}
