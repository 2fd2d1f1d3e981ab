package ledger

import (
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

// A hook that is set outside the repository leaves no start to record.
func TestAHookThatOnlyItsOutputShows(t *testing.T) {
	t.Parallel()
	for _, leftUnstaged := range []bool{false, true} {
		c := newWorkplace(t)
		if leftUnstaged {
			c.Write("main.go", "two")
		}
		command := evidence.Command{Actor: c.who, ID: "1", Line: "git commit -m change", Dir: c.Dir, End: time.Now()}
		testbed.Check(c.ledger.Begin(command))
		command.Exit = new(0)
		command.Output = "ok  \texample.com/app\t0.1s\n[main 1a2b3c4] change"
		testbed.Must(c.ledger.Record(command))
		if got := c.look().Verification.Status; (got == note.Passed) == leftUnstaged {
			t.Errorf("with a change left unstaged: %v: got %s", leftUnstaged, got)
		}
	}
}
