// Package claim reads whether an English text says that tests, a build or
// checks pass, and judges that against the evidence. Call Read, then Judge.
//
// The hook runs it, so it does no work at start-up and takes linear time.
package claim

import "strings"

// Topics is a set of things that a text says pass.
type Topics uint8

// The topics.
const (
	Tests Topics = 1 << iota
	Build
	Types // the code compiles, or its type check passes
	Lint
	Format
	Checks // checks of no stated kind
	// WholeSuite comes with Tests when the words cover every test, as in "all
	// tests pass". A count or a name, as in "all 12 cart tests pass", does not.
	WholeSuite
)

// Has reports whether t holds any of other.
func (t Topics) Has(other Topics) bool { return t&other != 0 }

// Read returns what a note or an answer says passes. The text is Markdown, or
// the JSON of a structured answer. Negations, questions, plans, conditions and
// quoted text claim nothing.
func Read(text string) Topics {
	var r reader
	for line := range proseLines(asMarkdown(strings.TrimPrefix(text, "\ufeff"))) {
		r.readLine(line)
	}
	r.endBlock()
	return r.claimed
}

// reader holds what one line of a text needs to know of those before it.
type reader struct {
	claimed Topics

	// A count of passes, such as "40 passed", is a claim only if its paragraph
	// or list counts no failures.
	counted, failing Topics

	heading, leadIn section
	// mentioned is what "they" in the next sentence would mean.
	mentioned Topics
	words     []word // reused from line to line
}

// section is what a heading, or a line that introduces a list, says of the items under it.
type section struct {
	topics  Topics
	planned bool // its items are things to do, or conditions to meet
}

func (r *reader) readLine(l line) {
	if l.text == "" {
		r.endBlock()
		return
	}
	if !l.item {
		r.leadIn = section{}
	}
	if l.item || l.heading {
		r.mentioned = 0
	}
	r.words = split(r.words[:0], l.text)
	planned := l.item && (r.heading.planned || r.leadIn.planned)
	if !planned || hasTick(r.words) {
		for s := range sentences(r.words) {
			r.readSentence(s)
		}
	}
	if l.heading {
		r.heading = sectionOf(r.words)
	} else if l.leadIn {
		r.leadIn = sectionOf(r.words)
	}
}

func (r *reader) endBlock() {
	if r.failing.Has(Tests) {
		r.failing |= WholeSuite
	}
	r.claimed |= r.counted &^ r.failing
	r.counted, r.failing, r.mentioned = 0, 0, 0
}

// sectionOf reads the last sentence of a heading or of a list's introduction.
func sectionOf(words []word) section {
	var s section
	for last := range sentences(words) {
		s = section{}
		done := false
		for i, w := range last {
			s.topics |= w.topic
			s.planned = s.planned || namesPlan(w.text) || hedgeAt(last, i) > hedgesPhrase
			done = done || w.is("met", "done", "completed", "verified", "followed", "satisfied") && !at(last, i-1).is("of")
		}
		s.planned = s.planned && !done
	}
	return s
}

func hasTick(words []word) bool {
	for _, w := range words {
		if w.kind == tick {
			return true
		}
	}
	return false
}
