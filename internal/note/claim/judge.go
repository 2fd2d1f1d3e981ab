package claim

import (
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

// Verdict is what the evidence says of a claim.
type Verdict struct {
	Claim note.Claim
	// Topic is the part of the claim that decided, and Check the check that did, if any.
	Topic Topics
	Check *note.Run
}

// Judge compares what a text says passes with the evidence as it stood then,
// which may be nil. Each topic is judged by itself, and the worst verdict wins.
func Judge(said Topics, evidence *note.Snapshot) Verdict {
	checks := standing(evidence)
	var worst Verdict
	for _, topic := range [...]Topics{saysTests | said&saysWholeSuite, saysBuild, saysTypes, saysLint, saysFormat, saysChecks} {
		if !said.Has(topic) {
			continue
		}
		if v := judgeTopic(topic, checks); severity(v.Claim) > severity(worst.Claim) {
			worst = v
		}
	}
	return worst
}

func severity(c note.Claim) int {
	return slices.Index([]note.Claim{"", note.Backed, note.Unbacked, note.Contradicted}, c)
}

// judgeTopic asks the checks of the topic's own kind. A general check, such as
// `make check`, may be of any kind, so it decides only where those do not.
func judgeTopic(topic Topics, checks []note.Run) Verdict {
	own := judgeBy(topic, checks, func(c note.Run) bool { return isOfKind(c, topic) })
	if own.Claim != note.Unbacked {
		return own
	}
	general := judgeBy(topic, checks, func(c note.Run) bool {
		return c.Kind == note.General && (!topic.Has(saysTests) || c.Tests != note.WithoutTests)
	})
	if general.Claim != note.Unbacked || own.Check == nil {
		return general
	}
	return own
}

func judgeBy(topic Topics, checks []note.Run, relevant func(note.Run) bool) Verdict {
	v := Verdict{Claim: note.Unbacked, Topic: topic}
	for i, c := range checks {
		switch {
		case !relevant(c):
		case c.Result == note.Failed:
			return Verdict{note.Contradicted, topic, &checks[i]}
		case v.Claim != note.Backed && backs(c, topic):
			v.Claim, v.Check = note.Backed, &checks[i]
		case v.Check == nil:
			v.Check = &checks[i]
		}
	}
	return v
}

func isOfKind(c note.Run, topic Topics) bool {
	switch c.Kind {
	case note.Test:
		return topic.Has(saysTests | saysChecks)
	case note.Build, note.Typecheck: // either is a run of the compiler
		return topic.Has(saysBuild | saysTypes | saysChecks)
	case note.Lint:
		return topic.Has(saysLint | saysChecks)
	case note.Format:
		return topic.Has(saysFormat | saysChecks)
	case note.General:
		return topic.Has(saysChecks)
	}
	return false
}

func backs(c note.Run, topic Topics) bool {
	needsFull := topic.Has(saysWholeSuite) || c.Kind == note.General
	return c.Result == note.Passed && isCurrent(c) && (c.Scope == note.Full || !needsFull)
}

func isCurrent(c note.Run) bool { return c.Freshness == note.Fresh || c.Freshness == note.ProseOnly }

// standing returns a snapshot's checks, each with its freshness. Version 1 kept
// none, and a note that came without its snapshot has only a verification.
func standing(evidence *note.Snapshot) []note.Run {
	if evidence == nil {
		return nil
	}
	v, checks := evidence.Verification, slices.Clone(evidence.Checks)
	if len(checks) == 0 {
		checks = []note.Run{{Kind: v.Kind, Scope: v.Scope, Command: v.Command, Result: v.Status}}
		if v.Status == note.Stale {
			checks[0].Result = v.Was
		}
	}
	// The deciding check was fresh unless the status says otherwise, and then so was any that began after it.
	for i, c := range checks {
		fresh := (v.Status == note.Passed || v.Status == note.Failed || v.ProseOnly) && !c.Began.Before(checks[0].Began)
		if c.Freshness == "" && fresh {
			checks[i].Freshness = note.Fresh
		}
	}
	return checks
}

// LeftFailing returns a check that an agent ran, which failed and has not passed since.
func LeftFailing(evidence *note.Snapshot, who note.Actor) *note.Run {
	if evidence == nil {
		return nil
	}
	for i, c := range evidence.Checks {
		if c.Result == note.Failed && c.Kind != note.AdHoc && c.Is(who) {
			return &evidence.Checks[i]
		}
	}
	return nil
}
