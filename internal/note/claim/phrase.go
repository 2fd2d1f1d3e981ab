package claim

import (
	"slices"
	"strings"
)

// reach is how many words a subject may stand before its result. It keeps the reader linear.
const reach = 12

// phrase is the words between two separators.
type phrase struct {
	words    []word
	sentence []word
	start    int // of words, in sentence
	last     bool

	opener          word // the separator before it
	afterCommaAnd   bool
	ticked, crossed bool

	// What it may be about, if it does not say.
	listed  Topics // subjects just before it that have no result yet
	recent  Topics // the last that its sentence mentioned
	earlier Topics // those, or else the last that the text mentioned
}

// result is what a phrase says passes.
type result struct {
	topics    Topics
	counted   bool // it only counts passes, as in "40 passed"
	afterVerb bool // the subject follows the verb, as in "it passes lint"
}

func (p *phrase) mark(w word) { p.ticked, p.crossed = w.kind == tick, w.kind == cross }

func (p *phrase) at(i int) word { return at(p.words, i) }

// resultAt returns what passes, if words[i] says that something does.
func (p *phrase) resultAt(i int) result {
	w, next := p.words[i], p.at(i+1)
	switch {
	case p.crossed:
	case isPass(w.text):
		return p.passAt(i)
	case w.is("green", "succeeds", "succeed", "succeeded") && p.endsResult(i):
		return p.subjectOf(i, w.is("green"))
	case w.is("ok", "successful", "successfully", "success", "clean", "cleanly", "clear", "happy", "works") && p.endsResult(i):
		return p.praiseAt(i)
	case w.is("clean", "successful", "green") && i == 0 && next.topic == Build && len(p.words) == 2:
		return result{topics: Build}
	case w.is("compiles", "typechecks", "type-checks", "builds", "lints") && p.isOwnResult(i):
		return result{topics: w.topic}
	case w.is("typecheck") && next.is("out"): // "types check out"
		return result{topics: Types}
	case w.is("exit", "exits", "exited") && (next.is("0") || next.is("code", "with", "status") && p.at(i+2).is("0")):
		return p.subjectOf(i, false)
	case w.isZero():
		return p.noFaultsAt(i)
	case w.kind == every && len(p.words) == 1 && p.listed.Has(Tests):
		return result{topics: p.listed}
	}
	return result{}
}

// passAt reads a form of "pass".
func (p *phrase) passAt(i int) result {
	w, before := p.words[i], p.at(i-1)
	if before.is("to") && !p.has(i, "continue", "continues", "got") {
		return result{}
	}
	if before.kind == every && p.at(i+1).is("rate") {
		return result{topics: Tests}
	}
	if w.is("passing") && p.at(i+1).topic == Tests {
		if before.isCount() || before.is("with") {
			return result{topics: Tests, counted: true} // "87 passing tests"
		}
		return result{}
	}
	if object := p.objectOf(i); object != 0 {
		return result{topics: object, afterVerb: true}
	}
	noun := w.is("pass") && p.listed == 0 && before.topic != 0 && !strings.HasSuffix(before.text, "s") && p.has(i, "a", "another", "one", "final")
	passive := w.is("passed") && before.is("is", "are", "be")
	if noun || passive || w.is("passes") && before.kind == number || !p.endsResult(i) {
		return result{}
	}
	if before.isCount() && p.at(i-2).is("reports", "shows", "gives") && p.at(i-3).topic == Tests {
		return result{topics: Tests, counted: true}
	}
	return p.subjectOf(i, true)
}

// praiseAt reads a word such as "clean", which is a result only right after its subject.
func (p *phrase) praiseAt(i int) result {
	r := p.subjectOf(i, false)
	ran := p.has(i, "run", "runs", "ran")
	switch w := p.words[i]; {
	case w.is("clear") && p.at(i-2).is("types"):
		r.topics = 0
	case w.is("works"):
		r.topics &= Build
	case w.is("clean", "cleanly", "clear", "happy") && !ran && r.topics&^WholeSuite == Tests && p.at(i-1).kind != code:
		r.topics = 0 // "the tests are clean" is about their style
	}
	return r
}

// isOwnResult reports whether a verb such as "compiles" says that it worked.
func (p *phrase) isOwnResult(i int) bool {
	next := p.at(i + 1)
	if next.is("fine", "correctly", "again", "now") {
		return true
	}
	if next.kind != none && !next.is("on", "for", "under") && (!next.is("with") || !p.has(min(i+5, len(p.words)), "warnings")) {
		return false
	}
	// "Builds" and "lints" are also nouns.
	return p.words[i].topic == Types || p.at(i-1).is("it", "everything", "code", "project", "app", "still", "now", "all")
}

// noFaultsAt reads "no lint errors", "0 failed" and "runs without errors".
func (p *phrase) noFaultsAt(i int) result {
	var named Topics
	fault := i + 1
	if p.at(fault).is("any") {
		fault++
	}
	for ; p.at(fault).topic != 0 && fault < i+reach; fault++ {
		named = p.words[fault].topic
	}
	w, after := p.at(fault), p.at(fault+1)
	switch {
	case !isFault(w.text):
		return result{}
	case w.is("failing", "failed") && after.topic == Tests:
		return result{topics: Tests}
	case !p.endsResult(fault) && !after.is("remain", "remaining", "left", "found", "reported", "or"):
		return result{}
	case named != 0:
		return result{topics: named | p.listed}
	}
	r := p.subjectOf(i, false)
	if r.topics == 0 && i == 0 && isFail(w.text) {
		r.topics = p.recent
		if at(p.sentence, p.start-2).is("examples") {
			r.topics = Tests
		}
	}
	if !isFail(w.text) && !w.is("errors") {
		r.topics &^= Tests | WholeSuite // "tests: no issues" may be a reviewer's remark
	}
	return r
}

// endsResult reports whether the words after words[i] leave it a result.
func (p *phrase) endsResult(i int) bool {
	next, then := p.at(i+1), p.at(i+2)
	switch {
	case next.kind == none || next.kind == every:
		return true
	case next.kind == number || next.is("this", "every", "each"):
		return then.kind == none || then.is("time", "times", "runs") || isFail(then.text)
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
	end := i // of the subject
	for end > max(0, i-reach) && (isFiller(p.words[end-1].text) || p.words[end-1].kind == code && p.words[end-1].topic == 0) {
		end--
	}
	counted := p.hasCount(i) && !p.has(i, "all", "now") || p.has(i, "rest", "other", "remaining", "else")
	if plainResult {
		for j := max(0, i-reach); j < end-1; j++ {
			if p.words[j].topic != 0 && opensQualifier(p.words[j+1].text) {
				topics := p.words[j].topic | p.listed
				if p.has(i, "full", "whole", "entire", "repo", "repository", "project", "workspace") && p.has(j, "all") && topics.Has(Tests) {
					topics |= WholeSuite
				}
				return result{topics: topics, counted: counted}
			}
		}
	}
	if p.at(end-1).topic != 0 {
		topics := p.topicAt(end - 1)
		if p.at(i+1).is("in", "for") && p.at(i+2).kind == code {
			topics &^= WholeSuite
		}
		if p.opener.kind == joiner {
			topics |= p.listed
		}
		return result{topics: topics, counted: counted}
	}
	if i > reach || slices.ContainsFunc(p.words[:i], func(w word) bool { return !isFiller(w.text) && !isPronoun(w.text) && !w.isCount() }) {
		return result{}
	}
	return result{topics: p.impliedSubject(i, plainResult), counted: counted}
}

// impliedSubject is the subject of a phrase such as "all 12 pass" or "they pass".
func (p *phrase) impliedSubject(i int, plainResult bool) Topics {
	switch {
	case p.listed != 0 || !plainResult:
		return p.listed
	case p.hasCount(i) && isPass(p.words[i].text), p.at(i-1).kind == every:
		return Tests
	case p.has(i, "all", "everything", "everything's"):
		return firstOf(p.earlier, Checks)
	case i == 0 || p.has(i, "it", "it's", "which"):
		return p.recent
	}
	return p.earlier
}

// objectOf reads "passes all 30 tests" and "passes lint".
func (p *phrase) objectOf(verb int) Topics {
	i := verb + 1
	for i < verb+reach && (p.at(i).isCount() || p.at(i).is("all", "the", "full", "entire", "whole", "existing", "unit", "its", "every")) {
		i++
	}
	for i < verb+reach && p.at(i).topic != 0 && p.at(i+1).topic != 0 {
		i++
	}
	if p.at(i).topic == 0 || p.words[verb].is("pass") && !p.at(verb-1).is("packages", "crates", "changes") || !p.endsResult(i) {
		return 0
	}
	return p.topicAt(i)
}

// topicAt returns the topic of words[i], and whether the words around it mean every test.
func (p *phrase) topicAt(i int) Topics {
	w := p.words[i]
	if !w.is("tests", "test", "suite", "specs", "suites") {
		return w.topic
	}
	first := i
	for first > max(0, i-reach) && p.words[first-1].is("test", "existing", "of", "the", "my", "our", "your") {
		first--
	}
	before := p.at(first - 1)
	unqualified := before.kind == none || p.words[first].is("the")
	if before.is("all", "every", "full", "entire", "whole", "complete") || unqualified && (w.is("suite") || p.at(i+1).is("all")) {
		return Tests | WholeSuite
	}
	return Tests
}

// bareSubject returns the topic of a phrase that only names one, such as "the unit tests".
func (p *phrase) bareSubject() Topics {
	end := len(p.words)
	for end > 0 && (p.words[end-1].kind == code && p.words[end-1].topic == 0 || p.words[end-1].is("results", "result", "status", "run", "cases")) {
		end--
	}
	if p.crossed || p.at(end-1).topic == 0 {
		return 0
	}
	for _, w := range slices.Backward(p.words[:end-1]) {
		if w.is("that", "verified", "confirmed", "ran", "re-ran", "reran") {
			break
		}
		if strings.HasSuffix(w.text, "ed") || w.is("i", "we", "wrote", "write", "add", "fix", "update", "for", "of", "to", "in", "with") {
			return 0 // a verb's object
		}
	}
	return p.topicAt(end - 1)
}

// isDetail reports whether a phrase, such as "(42)", may stand between a subject and its result.
func (p *phrase) isDetail() bool {
	bracketed := p.opener.is("(") && at(p.sentence, p.start+len(p.words)).is(")")
	return bracketed || len(p.words) > 0 && len(p.words) <= 2 && (p.words[0].kind == code || p.words[0].isCount())
}

// mentions returns the last topic that the phrase names.
func (p *phrase) mentions() Topics {
	for i, w := range slices.Backward(p.words) {
		if w.topic != 0 {
			return p.topicAt(i)
		}
	}
	return 0
}

// takesBack reports whether the phrase undoes the one before it, as in "tests pass: no".
func (p *phrase) takesBack() bool {
	first := p.at(0)
	if p.opener.is("but") && isFail(first.text) && first.text != "failures" { // "it passes here but fails in CI"
		return true
	}
	switch len(p.words) {
	case 0:
		return p.crossed
	case 1:
		return first.kind == some || first.is("no", "false", "unknown", "pending")
	}
	return first.is("except", "apart", "aside") || first.is("other") && p.words[1].is("than")
}

// countsFailures reports whether the phrase says that some number of checks fail now.
func (p *phrase) countsFailures() bool {
	for i, w := range p.words {
		if !isFail(w.text) {
			continue
		}
		if p.excusesFailures(i) {
			return true
		}
		for j := i - 1; j >= max(0, i-3); j-- {
			if p.words[j].kind == number || p.words[j].is("one") {
				return !p.words[j].isZero() && !p.has(j, "fixed", "the", "was", "were", "from")
			}
		}
	}
	return false
}

// excusesFailures reports whether the failures at words[i] are admitted as older than the work, or beside it.
func (p *phrase) excusesFailures(i int) bool {
	end := min(len(p.words), i+reach/2)
	return p.has(end, "pre-existing", "preexisting", "unrelated") && !p.has(end, "fixed", "resolved", "no", "0", "zero", "gone")
}

// has reports whether one of texts stands shortly before words[i].
func (p *phrase) has(i int, texts ...string) bool {
	return slices.ContainsFunc(p.words[max(0, i-reach):i], func(w word) bool { return w.is(texts...) })
}

func (p *phrase) hasCount(i int) bool {
	return slices.ContainsFunc(p.words[max(0, i-reach):i], word.isCount)
}
