package claim

import (
	"iter"
	"slices"
)

// reach is how many words a rule may look around it. It keeps the reader linear.
const reach = 12

// phrase is the words between two separators.
type phrase struct {
	words    []word
	sentence []word
	start    int // of words, in sentence
	last     bool

	opener        word // the separator before it
	afterCommaAnd bool
	opensBracket  bool // a bracket has opened since the last phrase
	closesBracket bool
	mark          word // its tick or cross
	markLeads     bool

	ran bool // the writer says that it ran what the phrase names

	// What it may be about, if it does not say.
	listed  []Claim // subjects just before it that have no result yet
	recent  []Claim // the last that its sentence mentioned
	earlier []Claim // those, or else the last that the text mentioned
}

// phrases cuts a sentence at its separators and marks. A mark belongs to the
// words after it if the sentence starts with one, and otherwise to those before.
func phrases(words []word) iter.Seq[phrase] {
	marksLead := words[0].isMark()
	return func(yield func(phrase) bool) {
		p := phrase{sentence: words}
		for i := 0; i <= len(words); i++ {
			w := at(words, i)
			if !w.isMark() && !w.separates() && w.kind != none {
				continue
			}
			p.words = words[p.start:i]
			p.last = i >= len(words)-1
			next := phrase{
				sentence:      words,
				start:         i + 1,
				opener:        w,
				afterCommaAnd: w.is("and") && at(words, i-1).is(","),
				opensBracket:  w.is("("),
				closesBracket: w.is(")"),
			}
			switch {
			case w.isMark() && marksLead:
				next.mark = w
				next.markLeads = true
			case w.isMark():
				p.mark = w
			}
			if len(p.words) == 0 && p.mark.kind == none {
				next.closesBracket = next.closesBracket || p.closesBracket
			} else if !yield(p) {
				return
			}
			p = next
		}
	}
}

func (p *phrase) at(i int) word { return at(p.words, i) }

// after returns the word that stands n places after the phrase.
func (p *phrase) after(n int) word { return at(p.sentence, p.start+len(p.words)+n-1) }

// before returns the words that stand shortly before words[i].
func (p *phrase) before(i int) []word {
	i = min(i, len(p.words))
	return p.words[max(0, i-reach):i]
}

// has reports whether one of texts stands shortly before words[i].
func (p *phrase) has(i int, texts ...string) bool { return hasAny(p.before(i), texts...) }

// near reports whether one of texts stands shortly before or after words[i].
func (p *phrase) near(i int, texts ...string) bool {
	return p.has(i, texts...) || hasAny(p.words[i:min(len(p.words), i+reach)], texts...)
}

func (p *phrase) hasCount(i int) bool { return slices.ContainsFunc(p.before(i), word.isCount) }

// saysRan reports whether the phrase says that the writer ran a check, as in
// "I ran the tests" and "Verified:", but not "I ran the migration".
func (p *phrase) saysRan() bool {
	for i := range p.words {
		if saysRanAt(p.sentence, p.start+i) {
			return i == len(p.words)-1 && p.after(1).is(":") || len(p.mentions()) > 0
		}
	}
	return false
}

// isDetail reports whether a phrase, such as "42 files", may stand between a subject and its result.
func (p *phrase) isDetail() bool {
	if len(p.words) == 0 || len(p.words) > 2 {
		return false
	}
	if len(p.words) == 1 && p.opener.kind == joiner && p.after(1).kind == joiner && roleOf(p.words[0]) == nameRole {
		return true // a tool that byline does not know, in a list of checks
	}
	return p.words[0].kind == code || p.words[0].isCount()
}

// onlyCount returns the number of a phrase such as "340 tests", "12/12" or "all 12 passed".
func (p *phrase) onlyCount() int {
	words := p.words
	if p.at(0).is("all") {
		words = words[1:]
	}
	first := at(words, 0)
	switch {
	case len(words) == 1 && first.kind == every:
		return first.count
	case len(words) == 2 && first.isCount() && words[1].is("tests", "specs", "examples"):
		return first.count
	}
	return 0
}

// isCommandFor reports whether the phrase is only a command that shows the claim.
func (p *phrase) isCommandFor(c Claim) bool {
	if len(p.words) != 1 || p.words[0].kind != command {
		return false
	}
	return c.Command == "" && c.Topic == p.words[0].topic && p.after(1).kind != joiner
}

// isTickedResult reports whether the phrase's tick settles that its subjects passed.
// After a leading tick, words that describe a feature may still follow.
func (p *phrase) isTickedResult(subjects []Claim) bool {
	switch {
	case len(p.words) == 0:
		return true
	case len(subjects) == 0:
		return false
	case !p.markLeads || subjects[0].Command != "":
		return true
	}
	return p.after(1).isMark()
}

// takesBack reports whether the phrase undoes the one before it, as in "tests pass: no".
func (p *phrase) takesBack() bool {
	first := p.at(0)
	switch {
	case p.opener.is("but") && first.is("fail", "fails", "failed", "failing"):
		return true // "it passes here but fails in CI"
	case len(p.words) == 0:
		return p.mark.kind == cross
	case len(p.words) == 1:
		return first.kind == some || first.is("no", "false", "unknown", "pending")
	}
	return false
}
