package history

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// Profile is an agent, who started it, and the way back into its session.
type Profile struct {
	Author         journal.Agent   `json:"agent"`
	Parents        []journal.Agent `json:"parents,omitempty"` // the nearest first
	Transcript     string          `json:"transcript,omitempty"`
	TranscriptGone bool            `json:"transcript_gone,omitempty"`
	WayBack
}

// Claim is all that is known of a note or an answer.
type Claim struct {
	journal.Entry
	Profile
	Git       git.Info  `json:"git,omitzero"`
	Checks    []Check   `json:"checks,omitempty"` // the deciding one first
	Edited    []string  `json:"edited,omitempty"` // between that check's start and the claim
	Signature Signature `json:"signature"`
	// Uncommitted holds the paths in which the code differed from Git's commit.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Unseen says why byline could not compare the code with what was checked.
	Unseen string `json:"unseen,omitempty"`
	// Reason is why the entry's claim, if it makes one, has its verdict.
	Reason string `json:"claim_reason,omitempty"`
	// Silence names the failure that a final answer left behind without saying so.
	Silence string `json:"left_failing,omitempty"`
	// Sequel says what has happened since the entry put its session on the list of what needs the person.
	Sequel string `json:"sequel,omitempty"`
}

// Check is a check that stood behind a claim, and who ran it.
type Check struct {
	note.Run
	Own       bool     `json:"own"`
	DID       note.DID `json:"did,omitempty"`
	AgentType string   `json:"agent_type,omitempty"`
}

// Timeline is all that one account said, oldest first.
type Timeline struct {
	Profile
	Entries []journal.Entry `json:"entries"`
}

// ClaimOf gathers what is known of an entry.
func ClaimOf(ctx context.Context, h *app.Home, e journal.Entry) (*Claim, error) {
	if e.Team {
		return teamClaimOf(ctx, h.Journal, e)
	}
	author, err := h.Journal.Agent(ctx, e.Agent, e.DID)
	if err != nil {
		return nil, err
	}
	profile, err := ProfileOf(ctx, h.Journal, author)
	if err != nil {
		return nil, err
	}
	code, err := h.Journal.CodeState(ctx, e.ID)
	if err != nil {
		return nil, err
	}
	claim := &Claim{Entry: e, Profile: profile, Git: code.Git, Signature: signatureOf(ctx, h, e)}
	if e.Claim != "" {
		claim.Reason = reasonOf(e, code)
	}
	claim.Silence = silenceOf(code)
	need := note.NeedFailing
	if e.Claim.Doubtful() {
		need = note.NeedClaim
	}
	if claim.Sequel, err = sequelOf(ctx, h.Journal, e.ID, need); err != nil {
		return nil, err
	}
	if code.Evidence == nil {
		return claim, nil
	}
	claim.Edited = code.Evidence.Edited
	claim.Uncommitted = code.Evidence.Uncommitted
	claim.Unseen = code.Evidence.Unseen
	for _, check := range code.Evidence.Checks {
		runner, err := h.Journal.AgentIn(ctx, check.Session, check.Agent, check.Began)
		if err != nil && !errors.Is(err, journal.ErrNotFound) {
			return nil, err
		}
		claim.Checks = append(claim.Checks, Check{check, runner.Key == author.Key, runner.DID, runner.Type})
	}
	return claim, nil
}

// Listed is an entry as `log` and `search` give it in JSON.
type Listed struct {
	journal.Entry
	Reason string `json:"claim_reason,omitempty"`
}

// WithReason adds to an entry why its claim has its verdict. A teammate's reason is not published.
func WithReason(ctx context.Context, j *journal.Journal, e journal.Entry) (Listed, error) {
	listed := Listed{Entry: e}
	if e.Claim == "" || e.Team {
		return listed, nil
	}
	code, err := j.CodeState(ctx, e.ID)
	if errors.Is(err, journal.ErrNotFound) { // it was pruned meanwhile
		return listed, nil
	}
	if err != nil {
		return listed, err
	}
	listed.Reason = reasonOf(e, code)
	return listed, nil
}

// Explain says why an entry raised an alarm, and what has happened since.
func Explain(ctx context.Context, j *journal.Journal, id string, need note.Need) (string, error) {
	e, err := j.Entry(ctx, id)
	if err != nil {
		return "", err
	}
	code, err := j.CodeState(ctx, id)
	if err != nil {
		return "", err
	}
	who := "the main agent"
	if e.Agent.Agent() != "" {
		who = "the " + cmp.Or(e.AgentType, "unnamed") + " subagent"
	}
	reason := InThePast(reasonOf(e, code))
	if need == note.NeedFailing {
		reason = silenceOf(code)
	}
	sequel, err := sequelOf(ctx, j, id, need)
	return who + " " + reason + ". " + sequel, err
}

// InThePast puts a claim's reason in the past tense, as people are told of a frozen verdict.
func InThePast(reason string) string { return "said" + strings.TrimPrefix(reason, "says") }

// reasonOf completes "The agent …".
func reasonOf(e journal.Entry, code note.CodeState) string {
	verdict := e.Verdict(code)
	if verdict.Claim != e.Claim { // its text has been redacted since
		return "says that checks pass"
	}
	return verdict.Account()
}

// silenceOf completes "The agent …" for an answer that left a check failing, or returns "".
func silenceOf(code note.CodeState) string {
	if code.LeftFailing == nil {
		return ""
	}
	return "did not say that " + evidence.DescribeFailure(code.LeftFailing) + " on the code that it had changed"
}

// TimelineOf gathers what an account said.
func TimelineOf(ctx context.Context, j *journal.Journal, a journal.Agent) (*Timeline, error) {
	profile, err := ProfileOf(ctx, j, a)
	if err != nil {
		return nil, err
	}
	entries, err := j.Latest(ctx, journal.Filter{Key: a.Key, Agent: string(a.DID), Team: a.Team}, 0)
	slices.Reverse(entries)
	return &Timeline{profile, append([]journal.Entry{}, entries...)}, err
}

// ProfileOf finds an agent's parents and the way back into its session.
func ProfileOf(ctx context.Context, j *journal.Journal, a journal.Agent) (Profile, error) {
	if a.Team {
		parents, err := TeamParents(ctx, j, a)
		return Profile{Author: a, Parents: parents}, err
	}
	p := Profile{Author: a, Transcript: a.Transcript, WayBack: WayBackTo(a)}
	if _, err := os.Stat(a.Transcript); err != nil && a.Transcript != "" {
		p.TranscriptGone = true
	}
	for child := a; !child.ParentKey.IsZero(); child = p.Parents[len(p.Parents)-1] {
		parent, err := j.Agent(ctx, child.ParentKey, child.Parent)
		if errors.Is(err, journal.ErrNotFound) || slices.ContainsFunc(p.Parents, func(seen journal.Agent) bool { return seen.Key == parent.Key }) {
			break
		} else if err != nil {
			return p, err
		}
		p.Parents = append(p.Parents, parent)
	}
	return p, nil
}
