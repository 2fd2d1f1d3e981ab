package claim

import "slices"

// section is what a heading, or a line that introduces a list, says of the items under it.
type section struct {
	subjects []Claim
	purpose  purpose
	report   report
	mended   bool // its items are faults that were fixed
}

// purpose tells facts from things to do.
type purpose uint8

const (
	facts      purpose = iota
	conditions         // such as a checklist, where a tick says that one is met
	goals              // where a tick is only a bullet
)

// sectionOf reads the last sentence of a heading or of a list's introduction.
func sectionOf(words []word) section {
	var last []word
	for sentence := range sentences(words) {
		last = sentence
	}
	s := section{purpose: purposeOf(last), mended: hasAny(last, "fixed", "fixes", "resolved", "cause")}
	for _, w := range last {
		if w.topic != "" && w.kind == english {
			s.subjects = addClaims(s.subjects, Claim{Topic: w.topic})
		}
	}
	if s.purpose == facts {
		s.report = reportOf(last)
	}
	return s
}

func purposeOf(words []word) purpose {
	found := facts
	conditional := false
	for i, w := range words {
		before := at(words, i-1)
		conditional = conditional || w.is("when", "once", "if", "definition")
		switch {
		case saysDone(w.text) && !conditional && !before.is("be", "to"):
			return facts
		case before.is("plan") && w.is("verification", "review", "status", "report"):
			return facts
		case namesGoals(w.text), w.is("criteria", "metrics") && before.is("success"):
			found = goals
		case namesConditions(w.text), hedgeAt(words, i) > hedgesPhrase:
			found = max(found, conditions)
		}
	}
	return found
}

// with returns what holds for a list that has both a heading and an introduction.
func (s section) with(leadIn section) section {
	both := section{purpose: max(s.purpose, leadIn.purpose), mended: s.mended || leadIn.mended}
	if both.purpose == facts {
		both.report = max(s.report, leadIn.report)
	}
	return both
}

// excludes reports whether a line under the section is something to do, and so no fact.
func (s section) excludes(l line, words []word) bool {
	switch s.purpose {
	case conditions:
		return !slices.ContainsFunc(words, func(w word) bool { return w.kind == tick || w.is("passed", "succeeded") })
	case goals:
		return !l.checked
	}
	return false
}
