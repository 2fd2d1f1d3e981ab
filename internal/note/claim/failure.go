package claim

import "slices"

// admit records the failure that words[i] admits, if it admits one.
func (s *sentence) admit(p *phrase, i int) {
	subjects := p.failureAt(i, s.excuses)
	if len(subjects) == 0 || p.isMendedAt(i) {
		return
	}
	stands := s.excuses || p.near(i, "still", "remain", "remains", "remaining")
	switch {
	case stands:
		s.fail(subjects)
	case s.mends:
	case p.isPastAt(i):
		s.pastFailures = addFailures(s.pastFailures, subjects)
	default:
		s.fail(subjects)
	}
}

func (s *sentence) fail(subjects []Claim) { s.failures = addFailures(s.failures, subjects) }

func addFailures(list, subjects []Claim) []Claim {
	for _, c := range subjects {
		list = addClaims(list, Claim{Topic: c.Topic, Command: c.Command, Names: c.Names, Count: c.Count})
	}
	return list
}

// withoutCounts returns subjects without their counts, which are not counts of failures.
func withoutCounts(subjects []Claim) []Claim {
	subjects = slices.Clone(subjects)
	for i := range subjects {
		subjects[i].Count = 0
	}
	return subjects
}

// failureAt returns what fails, if words[i] says that something does.
func (p *phrase) failureAt(i int, excused bool) []Claim {
	w := p.words[i]
	switch {
	case w.kind == some && w.total > w.count:
		return p.shortfallAt(i)
	case isPass(w.text) || w.is("green", "compile", "build"):
		return p.deniedPassAt(i)
	case !isFault(w.text) && !w.is("red", "broken", "flaky", "flakes"):
		return nil
	case p.isUnrealAt(i):
		return nil
	}
	var subjects []Claim
	head := p.headAfter(i)
	switch {
	case w.is("failing", "failed", "broken", "flaky", "red") && head >= 0 && roleOf(p.at(i+1)) != articleRole:
		// "2 failing tests", but not "a failing test"
		subjects = []Claim{p.subjectAt(head)}
		if subjects[0].Count == 0 && !excused && !p.near(i, "still", "remain", "remaining") {
			return nil
		}
	case w.is("fail", "fails", "failed", "failing", "red", "broken"):
		subjects = p.failingSubjects(i)
	default:
		subjects = p.faultsAt(i, excused)
	}
	if len(subjects) == 1 {
		subjects[0].Names = addNames(subjects[0].Names, p.culpritsAfter(i))
	}
	return subjects
}

// failingSubjects reads "two tests fail", "2 failed" and "lint: failed".
func (p *phrase) failingSubjects(i int) []Claim {
	if p.at(i+1).is("closed", "fast", "open", "if", "when", "unless", "whenever") {
		return nil // how a check is meant to behave
	}
	if i == 1 && p.at(0).is("it", "that") && len(p.earlier) > 0 && p.earlier[0].Command != "" {
		return withoutCounts(p.earlier)
	}
	r := p.subjectOf(i, true)
	if r.implied && !p.hasCount(i) {
		if i > 0 && len(p.listed)+len(p.recent) == 0 && !p.has(i, "they", "both") {
			return nil
		}
		return withoutCounts(r.subjects)
	}
	return r.subjects
}

// faultsAt reads "3 pre-existing failures" and "lint still reports errors".
func (p *phrase) faultsAt(i int, excused bool) []Claim {
	w := p.words[i]
	if !isPlural(w.text) && roleOf(p.at(i+1)) == nameRole && !p.has(i, "pre-existing", "preexisting", "unrelated", "known") {
		return nil // "the failure rate"
	}
	var fault Claim
	p.readModifiers(&fault, i)
	reported := p.has(i, "reports", "shows", "has", "have", "finds", "gives", "are") && !p.near(i, "handling", "messages")
	stands := excused || p.near(i, "still", "remain", "remains", "remaining")
	if fault.Count == 0 && !stands && (!reported || !isPlural(w.text)) {
		return nil
	}
	var about []Claim
	for j := i - 1; j >= max(0, i-reach) && about == nil; j-- {
		if p.words[j].topic != "" {
			about = []Claim{p.subjectAt(j)}
		}
	}
	if about == nil {
		about = p.listed
	}
	if about == nil && isFail(w.text) {
		if !excused && len(p.earlier) == 0 {
			return nil
		}
		about = firstOf(p.recent, []Claim{{Topic: Tests}})
	}
	if about == nil && excused {
		about = p.earlier // "The type check is clean for my files. The remaining errors are pre-existing."
	}
	if len(about) == 0 {
		return nil
	}
	subject := about[len(about)-1]
	if !isFail(w.text) && !faultFits(w.text, subject.Topic, stands) {
		return nil
	}
	if w.is("error", "errors") && subject.Topic == Tests && fault.Count == 0 && p.at(i-1).topic != Tests {
		return nil // the errors that a test is about
	}
	if p.has(i, "pre-existing", "preexisting", "unrelated", "other") && subject.Command == "" && !p.has(i, "tests", "test") && len(p.listed) == 0 {
		subject.Names = nil // they are those of the passes
	}
	subject.Names = addNames(fault.Names, subject.Names)
	subject.Count = fault.Count
	return []Claim{subject}
}

// faultFits reports whether a word such as "errors" is a failure of a check of this topic.
func faultFits(text string, topic Topic, stands bool) bool {
	switch text {
	case "errors", "error":
		return topic != Tests || stands
	case "warnings", "warning":
		return topic == Lint && stands
	case "output":
		return false
	}
	return topic == Lint || topic == Format || topic == Types
}

// shortfallAt reads "338 of 340 tests pass" as two failures.
func (p *phrase) shortfallAt(i int) []Claim {
	if p.near(i, "fail", "failed", "failing") {
		return nil
	}
	subjects := firstOf(p.mentions(), p.listed)
	if len(subjects) != 1 || subjects[0].Topic != Tests {
		return nil
	}
	if len(p.words) > 1 && !p.near(i, "pass", "passed", "passing", "green") {
		return nil
	}
	subject := subjects[0]
	subject.Count = p.words[i].total - p.words[i].count
	return []Claim{subject}
}

// deniedPassAt reads "the tests do not pass" and "I could not get the tests to pass".
func (p *phrase) deniedPassAt(i int) []Claim {
	not := i - 1
	if p.at(not).is("yet", "all", "currently", "actually", "fully") {
		not--
	}
	w := p.words[i]
	switch {
	case p.has(i, "would", "will", "might", "may", "should"):
		return nil
	case !p.endsResult(i) && !p.at(i+1).is("yet"):
		return nil
	case p.at(not).is("not") && w.topic != "":
		if p.has(i, "i", "we") {
			return nil // "I did not build it"
		}
		return []Claim{{Topic: w.topic}}
	case w.topic != "":
		return nil
	case p.at(not).is("not"):
		return p.subjectOf(not, true).subjects
	case p.has(i, "not", "unable", "cannot") && p.has(i, "get", "make"), p.has(i, "none"):
		return p.subjectOf(i, true).subjects
	}
	return nil
}

// exceptions reads the phrase after "all tests pass except".
func (p *phrase) exceptions(topic Topic) []Claim {
	exception := firstOf(p.mentions(), []Claim{{Topic: topic}})[0]
	exception.Names = addNames(exception.Names, p.culpritsAfter(-1))
	for _, w := range p.before(3) {
		if w.kind == number {
			exception.Count = w.count
		}
	}
	return []Claim{exception}
}

// culpritsAfter returns the names in "… in `mail_test.go`" and "… (`TestSend`)".
func (p *phrase) culpritsAfter(i int) []string {
	var names []string
	for j := i + 1; j < min(len(p.words), i+reach); j++ {
		w := p.words[j]
		if w.kind == code && (w.topic == Tests || p.at(j-1).is("in")) {
			names = addNames(names, w.codeNames())
		}
	}
	if next := p.after(2); !p.after(1).is(";") && p.after(1).kind >= colon && next.kind == code && next.topic == Tests {
		names = addNames(names, next.codeNames())
	}
	return names
}

// isUnrealAt reports whether the failure at words[i] is denied, or only possible.
func (p *phrase) isUnrealAt(i int) bool {
	for j, w := range p.before(i) {
		switch {
		case w.isZero(), w.is("never", "none", "neither", "nothing"):
			return true
		case w.is("will", "would", "should", "must", "may", "might", "can", "could", "used", "prevent", "prevents", "avoid", "avoids"):
			return true
		case w.is("not") && !at(p.before(i), j+1).is("fix", "touch", "address", "fixed", "investigate"):
			return true
		}
	}
	return false
}

// isMendedAt reports whether the phrase itself says that the failure at words[i] is over.
func (p *phrase) isMendedAt(i int) bool {
	if p.near(i, "not", "unfixed") {
		return false
	}
	if p.near(i, "fixed", "resolved", "addressed", "corrected", "repaired", "gone", "fixes", "resolves", "fixing") {
		return true
	}
	if p.has(i, "removed", "deleted", "dropped") {
		return true
	}
	return hasAny(p.words[i+1:min(len(p.words), i+reach)], "pass", "passes") && p.words[i].kind == english
}

// isPastAt reports whether the failure at words[i] may be history. "2 failed" is a run's tally.
func (p *phrase) isPastAt(i int) bool {
	w := p.words[i]
	switch {
	case p.has(i, "was", "were", "had"):
		return true
	case w.is("failed"):
		return p.at(i-1).kind != number
	case w.is("failure", "failures") || !isFail(w.text) && isFault(w.text):
		// "The 3 type errors came from …" has no tense of its own.
		return i > 1 && !p.has(i, "reports", "shows", "has", "have", "finds", "gives", "are", "with")
	}
	return false
}

// mendsAt reports whether words[i] puts a failure before a fix.
func mendsAt(words []word, i int) bool {
	before := at(words, i-1)
	switch words[i].text {
	case "fixed", "resolved", "addressed", "corrected", "repaired":
		return !before.is("not", "be")
	case "fixing", "pre-fix", "reverted", "reverting", "previously", "initially", "originally":
		return true
	case "fix", "patch":
		return at(words, i-2).is("without", "before")
	case "change", "changes":
		return at(words, i-2).is("without")
	case "old":
		return at(words, i-2).is("on", "against", "with")
	case "problem", "issue", "bug", "cause", "symptom":
		return i <= 1 && at(words, i+1).is(":")
	case "first":
		return before.is("at")
	}
	return false
}

// excusesAt reports whether words[i] calls a failure older than the work, or beside it.
func excusesAt(words []word, i int) bool {
	before := at(words, i-1)
	next := at(words, i+1)
	switch words[i].text {
	case "pre-existing", "preexisting", "unrelated", "known", "predate", "predates":
		return true
	case "already":
		return isFail(next.text) || next.is("red", "broken")
	case "existing":
		return isFault(next.text) || isFault(at(words, i+2).text)
	case "related", "caused":
		return before.is("not")
	case "main", "master":
		return before.is("on") && !isPass(at(words, i-2).text)
	case "before":
		if before.is("there") {
			return true
		}
		return next.is("i", "we") && !at(words, i+2).is("fixed") || next.is("my", "this", "these") && !at(words, i+2).is("fix")
	}
	return false
}
