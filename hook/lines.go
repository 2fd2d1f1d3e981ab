package hook

import (
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

// toParent returns the line that goes beside a subagent's result, or "" if
// nothing is amiss. leftFailing is a run that it left failing, and untold what
// weakened the tests that it passed. Either may be nil.
func toParent(subagentID string, v note.Verdict, leftFailing *note.Run, untold *note.Weakening) string {
	who := "byline: subagent " + subagentID
	switch {
	case v.Claim == note.Unbacked && leftFailing != nil:
		return who + " " + alarm(v) + " It also left a failed check: " + evidence.DescribeFailure(leftFailing) + "."
	case v.Claim.Doubtful():
		return who + " " + alarm(v)
	case leftFailing != nil:
		return who + " left a failed check: " + evidence.DescribeFailure(leftFailing) + "."
	case untold != nil:
		return who + " ran tests that " + evidence.DescribeWeakening(*untold) + "."
	}
	return ""
}

// toPerson returns the line that goes under a main agent's answer.
func toPerson(v note.Verdict) string { return "byline: this answer " + alarm(v) }

// toAgent returns what an agent is told when it is sent back. An honest answer is as good a way out as a pass.
func toAgent(v note.Verdict) string {
	return "byline: your answer " + v.Account() + ". Run the checks, or correct your answer: to say what fails, or what you did not run, is a good answer. " +
		"Then give your whole answer again, since only the last one is passed on."
}

func alarm(v note.Verdict) string { return v.Account() + ", so that claim is " + string(v.Claim) + "." }
