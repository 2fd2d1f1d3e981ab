package claim

import "iter"

// sentence follows one sentence from phrase to phrase.
type sentence struct {
	claimed, counted Topics
	last             Topics // what the previous phrase claimed

	hedge hedge
	// listed is the subjects that wait for a result, as in "tests, lint and …" or "tests: …".
	listed Topics
	// listsPasses is set when subjects that follow have their result already,
	// as in "all checks pass (lint, tests)".
	listsPasses bool
}

func (r *reader) readSentence(words []word) {
	question := words[len(words)-1].is("?")
	earlier := r.mentioned
	r.mentioned = 0
	var s sentence
	for p := range phrases(words) {
		s.narrowHedge(p)
		if p.last && question {
			break
		}
		p.listed, p.recent = s.listed, r.mentioned
		p.earlier = firstOf(r.mentioned, earlier, r.leadIn.topics, r.heading.topics)
		s.read(&p)
		r.mentioned = firstOf(s.listed, p.mentions(), r.mentioned)
		if s.hedge < hedgesStatement && p.countsFailures() {
			r.failing |= firstOf(p.mentions(), p.earlier, Tests)
		}
	}
	if s.listsPasses && s.listed != 0 {
		s.claimed = s.claimed&^Checks | s.listed
	}
	r.claimed |= s.claimed
	r.counted |= s.counted
}

// narrowHedge ends a hedge that does not reach the next phrase.
func (s *sentence) narrowHedge(p phrase) {
	var ends hedge
	switch {
	case p.opener.kind == turn:
		ends = hedgesStatement
	case s.listed != 0:
		return
	case p.afterCommaAnd:
		ends = hedgesStatement
	case p.opener.is("and"):
		ends = hedgesPhrase
	default:
		ends = hedgesClause
	}
	if s.hedge <= ends {
		s.hedge = noHedge
	}
}

func (s *sentence) read(p *phrase) {
	if p.takesBack() {
		s.claimed &^= s.last
		s.counted &^= s.last
		s.last, s.listed = 0, 0
		return
	}
	s.last = 0
	for i := range p.words {
		if s.hedge == noHedge {
			s.add(p.resultAt(i))
		}
		s.hedge = max(s.hedge, hedgeAt(p.sentence, p.start+i))
		if p.words[i].kind == some {
			s.hedge = max(s.hedge, hedgesPhrase)
		}
	}
	subject := p.bareSubject()
	switch {
	case p.ticked && s.hedge == noHedge && s.last == 0 && (subject != 0 || len(p.words) == 0):
		s.add(result{topics: subject | s.listed})
		s.listed = 0
	case subject != 0 && s.last == 0:
		if p.opener.kind == turn || p.opener.kind == colon && subject != s.listed&^WholeSuite {
			s.listed = 0
		}
		s.listed |= subject
	case s.last != 0 || !p.isDetail():
		s.listsPasses = s.listsPasses && s.last != 0
		s.listed = 0
	}
}

func (s *sentence) add(r result) {
	if r.topics == 0 {
		return
	}
	s.last |= r.topics
	s.listsPasses = r.topics == Checks || r.afterVerb
	if r.counted {
		s.counted |= r.topics
	} else {
		s.claimed |= r.topics
	}
}

// firstOf returns the first set that is not empty.
func firstOf(sets ...Topics) Topics {
	for _, set := range sets {
		if set != 0 {
			return set
		}
	}
	return 0
}

// phrases cuts a sentence at its separators and marks. A mark belongs to the
// words after it if the sentence starts with one, and otherwise to those before.
func phrases(words []word) iter.Seq[phrase] {
	marksLead := words[0].kind == tick || words[0].kind == cross
	return func(yield func(phrase) bool) {
		p := phrase{sentence: words}
		for i := 0; i <= len(words); i++ {
			w := at(words, i)
			mark := w.kind == tick || w.kind == cross
			if !mark && !w.separates() && w.kind != none {
				continue
			}
			p.words, p.last = words[p.start:i], i >= len(words)-1
			next := phrase{sentence: words, start: i + 1, opener: w, afterCommaAnd: w.is("and") && at(words, i-1).is(",")}
			if mark && marksLead {
				next.mark(w)
			} else if mark {
				p.mark(w)
			}
			if (len(p.words) > 0 || p.ticked || p.crossed) && !yield(p) {
				return
			}
			p = next
		}
	}
}
