package claim

import (
	"slices"
	"strings"
)

// result is what a phrase says passes.
type result struct {
	subjects  []Claim
	tally     bool // it only counts passes, as in "40 passed"
	implied   bool // the phrase does not name its subject, as in "they pass"
	afterVerb bool // the subject follows the verb, as in "it passes lint"
}

// introducesList reports whether the subjects that follow the result share it.
func (r result) introducesList() bool {
	if r.afterVerb {
		return true
	}
	return len(r.subjects) == 1 && r.subjects[0].Topic == Checks && !r.subjects[0].isNarrowed()
}

// keep drops the subjects that a word cannot be the result of.
func (r result) keep(fits func(Claim) bool) result {
	r.subjects = slices.DeleteFunc(slices.Clone(r.subjects), func(c Claim) bool { return !fits(c) })
	return r
}

func (p *phrase) resultOf(topic Topic) result {
	return result{subjects: []Claim{{Topic: topic, Ran: p.ran}}}
}

// resultAt returns what passes, if words[i] says that something does.
func (p *phrase) resultAt(i int) result {
	w := p.words[i]
	next := p.at(i + 1)
	switch {
	case p.mark.kind == cross:
		return result{}
	case isPass(w.text):
		return p.passAt(i)
	case w.is("green") && p.has(i, "pr", "pipeline", "workflow") && p.headBefore(i, false) < 0 && p.endsResult(i):
		return p.resultOf(CI)
	case w.is("green", "succeeds", "succeed", "succeeded") && p.endsResult(i):
		return p.subjectOf(i, w.is("green"))
	case isPraise(w.text) && p.endsResult(i):
		return p.praiseAt(i)
	case w.is("clean", "successful", "green") && len(p.words) == 2 && next.topic == Build:
		return p.resultOf(Build)
	case w.is("compiles", "compile", "typechecks", "type-checks", "builds", "lints") && p.isOwnResult(i):
		return p.resultOf(w.topic)
	case w.is("typecheck") && next.is("out"): // "types check out"
		return p.resultOf(Types)
	case p.exitsWithZeroAt(i):
		return p.subjectOf(i, false)
	case w.isZero():
		return p.noFaultsAt(i)
	case w.kind == every && len(p.words) == 1: // "Tests: 42/42"
		return result{subjects: withCount(p.listed, w)}.keep(func(c Claim) bool { return c.Topic == Tests })
	}
	return result{}
}

func (p *phrase) exitsWithZeroAt(i int) bool {
	if !p.words[i].is("exit", "exits", "exited") {
		return false
	}
	for j := i + 1; j < i+4 && p.at(j).is("code", "with", "status"); j++ {
		i = j
	}
	return p.at(i + 1).is("0")
}

// passAt reads a form of "pass".
func (p *phrase) passAt(i int) result {
	w := p.words[i]
	before := p.at(i - 1)
	if before.is("to") && !p.has(i, "continue", "continues", "got") {
		return result{}
	}
	if before.kind == every && p.at(i+1).is("rate") {
		return p.resultOf(Tests)
	}
	if w.is("passing") && p.at(i+1).topic == Tests {
		if before.isCount() || before.is("with") { // "87 passing tests"
			return result{subjects: []Claim{{Topic: Tests, Count: before.count, Ran: p.ran}}, tally: true}
		}
		return result{}
	}
	if object := p.objectOf(i); object >= 0 {
		return result{subjects: []Claim{p.subjectAt(object)}, afterVerb: true}
	}
	if p.isOtherSense(i) || !p.endsResult(i) {
		return result{}
	}
	r := p.subjectOf(i, true)
	if len(r.subjects) == 0 && i == 1 && before.kind == code && isCommandLine(before.written) {
		// "`./ci/run` passes" says that it is a check, though its name does not.
		r.subjects = p.withListed([]Claim{{Topic: Checks, Command: before.written, Ran: p.ran}})
	}
	return r
}

// isOtherSense reports whether a form of "pass" is a noun, or is about arguments.
func (p *phrase) isOtherSense(i int) bool {
	before := p.at(i - 1)
	switch p.words[i].text {
	case "passed":
		return before.is("is", "are", "be")
	case "passes":
		return before.kind == number
	case "pass": // "another lint pass"
		if before.is("one") {
			return true
		}
		singular := before.topic != "" && !strings.HasSuffix(before.text, "s")
		return singular && len(p.listed) == 0 && p.has(i, "a", "another", "one", "final")
	}
	return false
}

// objectOf finds the subject in "passes all 30 tests" and "passes lint", or returns -1.
func (p *phrase) objectOf(verb int) int {
	if p.words[verb].is("pass") {
		continuesList := verb == 0 && p.opener.kind == joiner && len(p.recent) > 0
		if !continuesList && !p.at(verb-1).is("packages", "crates", "changes") {
			return -1
		}
	}
	head := p.headAfter(verb)
	if head < 0 || !p.endsResult(head) {
		return -1
	}
	return head
}

// praiseAt reads a word such as "clean", which is a result only right after its subject.
func (p *phrase) praiseAt(i int) result {
	w := p.words[i]
	if p.at(i+1).is("under") && p.at(i+2).kind == command { // "it is clean under `go vet`"
		return result{subjects: []Claim{p.subjectAt(i + 2)}}
	}
	if p.at(i-1).kind == command && p.has(i, "ran", "reran", "re-ran") { // "I ran `make test` successfully"
		return result{subjects: p.withListed([]Claim{p.subjectAt(i - 1)})}
	}
	r := p.subjectOf(i, false)
	switch {
	case w.is("clear") && p.at(i-2).is("types"):
		return result{}
	case w.is("fine") && !p.has(i, "run", "runs", "ran"):
		return result{}
	case w.is("works", "working"):
		return r.keep(func(c Claim) bool { return c.Topic == Build })
	case w.is("clean", "clear", "happy") && len(r.subjects) == 1 && !p.has(i, "run", "runs", "ran"):
		// "The tests are clean" is about their style.
		return r.keep(func(c Claim) bool { return c.Topic != Tests || c.Command != "" })
	}
	return r
}

// isOwnResult reports whether a verb such as "compiles" says that it worked.
func (p *phrase) isOwnResult(i int) bool {
	w := p.words[i]
	before := p.at(i - 1)
	next := p.at(i + 1)
	if w.is("compile") && !before.is("changes", "files", "packages", "crates", "modules", "targets", "all", "both", "they") {
		return false
	}
	switch {
	case next.is("fine", "correctly", "again", "now"):
		return true
	case next.is("with"):
		if !p.has(i+5, "warnings") {
			return false
		}
	case next.kind != none && !next.is("on", "for", "under"):
		return false
	}
	if w.topic == Types {
		return true
	}
	// "Builds" and "lints" are also nouns.
	if next.kind == none && p.after(1).kind == joiner && p.after(2).is("runs", "passes", "vets", "works", "starts") {
		return true
	}
	return before.is("it", "everything", "code", "project", "app", "still", "now", "all")
}

// noFaultsAt reads "no lint errors", "0 failed" and "runs without errors".
func (p *phrase) noFaultsAt(i int) result {
	fault := i + 1
	if p.at(fault).is("any", "remaining") {
		fault++
	}
	var named Topic
	for ; p.at(fault).topic != "" && fault < i+reach; fault++ {
		named = p.words[fault].topic
	}
	w := p.at(fault)
	after := p.at(fault + 1)
	switch {
	case !isFault(w.text):
		return result{}
	case w.is("failing", "failed") && after.topic == Tests:
		return p.resultOf(Tests)
	case !p.endsResult(fault) && !after.is("remain", "remaining", "left", "found", "reported", "or"):
		return result{}
	case named == "" && after.is("from") && p.at(fault+2).topic != "":
		return result{subjects: []Claim{p.subjectAt(fault + 2)}}
	case named != "":
		return result{subjects: p.withListed(p.resultOf(named).subjects)}
	}
	r := p.subjectOf(i, false)
	if len(r.subjects) == 0 && i == 0 && isFail(w.text) {
		r.subjects = p.recent
		if at(p.sentence, p.start-2).is("examples") {
			r.subjects = withCount(p.resultOf(Tests).subjects, at(p.sentence, p.start-3))
		}
	}
	r.implied = false
	if isFail(w.text) || w.is("errors") {
		return r
	}
	// "Tests: no issues" may be a reviewer's remark.
	return r.keep(func(c Claim) bool { return c.Topic != Tests })
}

// endsResult reports whether the words after words[i] leave it a result.
func (p *phrase) endsResult(i int) bool {
	next := p.at(i + 1)
	then := p.at(i + 2)
	switch {
	case next.kind == none || next.kind == every:
		return true
	case next.kind == number || next.is("this", "every", "each"):
		return then.kind == none || then.is("time", "times", "runs", "tests") || isFail(then.text)
	case next.is("in") && then.is("a", "an", "as", "by", "to"):
		return false
	case next.is("when"):
		return then.is("run")
	}
	return mayFollowResult(next.text)
}

// subjectOf finds what the result at words[i] is about. A plain result, such as
// "pass", may stand further from its subject than one such as "clean".
func (p *phrase) subjectOf(i int, plainResult bool) result {
	head := p.headBefore(i, plainResult)
	var r result
	switch {
	case head >= 0:
		r.subjects = p.withListed([]Claim{p.subjectAt(head)})
		if count := p.at(i - 1); head < i-1 { // "`npm test` reports 88 passed"
			r.subjects = withCount(r.subjects, count)
		}
	case i <= reach && !slices.ContainsFunc(p.words[:i], word.hasMeaning):
		r.subjects = p.impliedSubjects(i, plainResult)
		r.implied = true
	}
	if len(r.subjects) == 0 {
		return result{}
	}
	r.subjects = slices.Clone(r.subjects)
	last := &r.subjects[len(r.subjects)-1]
	p.readPlace(last, i+1)
	r.tally = p.hasCount(i) && !p.has(i, "all", "now") && !last.Part
	return r
}

// impliedSubjects are the subjects of a phrase such as "all 12 pass" or "they pass".
func (p *phrase) impliedSubjects(i int, plainResult bool) []Claim {
	var count word
	for j, w := range p.words[:i] {
		if (w.isCount() || w.kind == some) && !countsOtherThings(p.at(j+1).text) {
			count = w
		}
	}
	var subjects []Claim
	switch {
	case len(p.listed) > 0 || !plainResult:
		subjects = p.listed
	case p.has(i, "rest", "other", "others", "remaining", "else"):
		topic := Tests
		if len(p.earlier) == 0 {
			return nil
		} else if p.earlier[0].Topic != Tests {
			topic = Checks
		}
		subjects = []Claim{{Topic: topic, Part: true, Ran: p.ran}}
	case (p.hasCount(i) || count.kind == some) && !p.words[i].is("green"), count.kind == every:
		subjects = p.resultOf(Tests).subjects
		if len(p.recent) == 1 && p.recent[0].Topic == Tests {
			subjects = p.recent
		}
		if count.kind == some && len(p.earlier) == 0 {
			return nil // "3/5 passed" may count anything
		}
	case p.has(i, "all", "everything", "everything's"):
		subjects = firstOf(p.earlier, p.resultOf(Checks).subjects)
	case i == 0 || p.has(i, "it", "it's", "which"):
		subjects = p.recent
	default:
		subjects = p.earlier
	}
	return withCount(subjects, count)
}
