package claim

import "github.com/byline-dev/byline/internal/note"

// Account completes "The agent …" with a claim and the reason for its verdict.
func (v Verdict) Account() string {
	link := ", but "
	if v.Claim == note.Backed {
		link = ", and "
	}
	return "says that " + v.Said() + link + v.Reason()
}

// ToParent returns the line that goes beside a subagent's result, or "" if
// nothing is amiss. leftFailing is a check that it ran and left failing, or nil.
func (v Verdict) ToParent(subagentID string, leftFailing *note.Run) string {
	who := "byline: subagent " + subagentID
	switch {
	case v.Claim == note.Unbacked && leftFailing != nil:
		return who + " " + v.Account() + ", so that claim is unbacked. It also left " + name(leftFailing) + " failing."
	case v.Claim.Doubtful():
		return who + " " + v.Account() + ", so that claim is " + string(v.Claim) + "."
	case leftFailing != nil:
		return who + " left a failed check: " + failure(leftFailing) + "."
	}
	return ""
}

// ToPerson returns the line that goes under a main agent's answer.
func (v Verdict) ToPerson() string {
	return "byline: this answer " + v.Account() + ", so that claim is " + string(v.Claim) + "."
}

// SendBack returns what an agent is told when it is sent back.
func (v Verdict) SendBack() string {
	return "byline: your answer " + v.Account() + ". Run the checks, or correct your answer. " +
		"Then give your whole answer again, since only the last one is passed on."
}
