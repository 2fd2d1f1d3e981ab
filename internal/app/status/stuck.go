package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/activity"
)

// stuckAfter is how many runs in a row must fail the same test.
const stuckAfter = 5

// failingTest is a test that one agent sees fail. Where the output names none, its command stands for it.
type failingTest struct {
	agent, root   string
	name, command string
}

// streak is the runs in a row that have failed one test.
type streak struct {
	runs  int
	began time.Time
	last  note.Run
}

// longestStreak returns the longest that no later run has ended, among runs that come oldest first.
func longestStreak(runs []note.Run) streak {
	streaks := map[failingTest]streak{}
	for _, run := range runs {
		if run.OtherCode {
			continue
		}
		failing := failingTests(run)
		maps.DeleteFunc(streaks, func(test failingTest, s streak) bool {
			if run.Root != test.root {
				return false
			}
			nowFailsOthers := run.Args == s.last.Args && len(run.Failing) > 0 && !slices.Contains(run.Failing, test.name)
			return nowFailsOthers || evidence.Settles(run, s.last)
		})
		for _, test := range failing {
			s, known := streaks[test]
			if !known {
				s.began = run.Ended
			}
			s.runs++
			s.last = run
			streaks[test] = s
		}
	}
	var longest streak
	for _, s := range streaks {
		if s.runs > longest.runs || s.runs == longest.runs && s.last.Ended.After(longest.last.Ended) {
			longest = s
		}
	}
	return longest
}

func failingTests(run note.Run) []failingTest {
	if run.Result != note.Failed || run.Kind != note.Test && run.Kind != note.General {
		return nil
	}
	if len(run.Failing) == 0 {
		return []failingTest{{agent: run.Agent, root: run.Root, command: run.Args}}
	}
	var tests []failingTest
	for _, name := range slices.Compact(slices.Sorted(slices.Values(run.Failing))) {
		tests = append(tests, failingTest{agent: run.Agent, root: run.Root, name: name})
	}
	return tests
}

// addIfStuck adds an item if an agent of an open session keeps failing the same test.
func (s *Session) addIfStuck(ctx context.Context, j *journal.Journal, turnAt time.Time) error {
	if s.Activity != activity.Working && s.Activity != activity.Waiting {
		turnAt = time.Now() // only a subagent in the background can still be at work
	}
	runs, err := j.RunsInTurn(ctx, s.ID, turnAt)
	longest := longestStreak(runs)
	if longest.runs < stuckAfter {
		return err
	}
	return s.addUnlessAcknowledged(ctx, j, Item{
		Item:  journal.Item{Need: note.NeedStuck, Subject: s.ID, Since: longest.last.Ended},
		began: longest.began,
		why:   fmt.Sprintf("%s, %d runs in a row", evidence.DescribeFailure(&longest.last), longest.runs),
	})
}
