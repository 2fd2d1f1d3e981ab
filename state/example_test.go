package state_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/state"
)

func Example() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	store := state.Open(filepath.Join(home, "state"))

	key, _ := state.NewKey("session-1", "")
	agent, err := store.Update(key, func(a *state.Agent) {
		a.Session = key.Main()
		a.Life = a.Life.Next(state.Event{Kind: state.Ran, Time: time.Now()})
	})
	fmt.Println(store.Live(), agent.Life.Running(), err)
	// Output: [session-1] true <nil>
}
