package claim

import "slices"

// sentence follows one sentence from phrase to phrase.
type sentence struct {
	words []word
	// earlier is what the text spoke of before this sentence.
	earlier []Claim
	// recent is what the sentence last spoke of.
	recent []Claim
	// listed is the subjects that wait for a result, as in "tests, lint and …" or "tests: …".
	listed []Claim
	// outside is what was listed when a bracket opened.
	outside []Claim
	// pending is what the last result was about. The next phrases may add to it or take it back.
	pending result

	hedge  hedge
	ticked bool // a tick stands before the listed subjects
	ran    bool // the writer has said that it ran what follows
	hosted bool // it has mentioned a pull request

	mends   bool // it tells of a fix
	excuses bool // it calls a failure older than the work, or beside it

	claims       []Claim
	tallies      []Claim
	failures     []Claim
	pastFailures []Claim
	removed      bool
	withdraws    bool
}

func newSentence(words []word) *sentence {
	s := &sentence{words: words}
	for i := range words {
		s.mends = s.mends || mendsAt(words, i)
		s.excuses = s.excuses || excusesAt(words, i)
	}
	return s
}

func (s *sentence) read() {
	question := s.words[len(s.words)-1].is("?")
	for p := range phrases(s.words) {
		if p.last && question {
			break
		}
		s.narrowHedge(&p)
		s.followBrackets(&p)
		if p.afterCommaAnd && len(s.listed) == 1 && s.listed[0].Command == "" && !s.ran && len(p.mentions()) > 0 {
			s.listed = nil // a list of two has no comma, so a new statement starts here
		}
		s.ran = s.ran || p.saysRan()
		s.hosted = s.hosted || hasAny(p.words, "pr", "github")

		p.ran = s.ran
		p.listed = s.listed
		p.recent = s.recent
		p.earlier = firstOf(s.recent, s.earlier)
		s.readPhrase(&p)
	}
	switch {
	case s.ticked && s.hedge == noHedge:
		s.pass(result{subjects: s.listed})
	case s.pending.introducesList() && len(s.listed) > 0:
		// "All checks pass (lint, tests)", "It passes lint and tests"
		if !s.pending.afterVerb {
			s.pending = result{}
		}
		s.pass(result{subjects: s.listed})
	}
	s.settle()
	s.withdraws = s.withdraws || confesses(s.words)
}

// narrowHedge ends a hedge that does not reach the next phrase.
func (s *sentence) narrowHedge(p *phrase) {
	var ends hedge
	switch {
	case p.opener.kind == turn:
		ends = hedgesStatement
	case len(s.listed) > 0:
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

// followBrackets lets a subject wait through an aside, as in "`make check` (vet, tests) passes".
func (s *sentence) followBrackets(p *phrase) {
	if p.opensBracket {
		s.outside = slices.Clone(s.listed)
	}
	if p.closesBracket && len(s.outside) > 0 {
		s.listed = s.outside
		s.outside = nil
	}
}

func (s *sentence) readPhrase(p *phrase) {
	if s.amend(p) {
		return
	}
	passed := false
	for i := range p.words {
		if s.hedge == noHedge {
			passed = s.pass(p.resultAt(i)) || passed
		}
		if s.hedge <= hedgesPhrase {
			s.admit(p, i)
			s.withdraws = s.withdraws || p.deniesRunAt(i)
		}
		if s.hedge <= hedgesPass {
			s.removed = s.removed || p.removesTestsAt(i)
		}
		s.hedge = max(s.hedge, hedgeAt(s.words, p.start+i))
	}
	subjects := p.bareSubjects()
	switch {
	case passed:
		s.endList()
	case p.mark.isFailure():
		s.fail(withoutCounts(firstOf(subjects, s.listed)))
		s.endList()
	case p.mark.kind == tick && s.hedge == noHedge && p.isTickedResult(subjects):
		s.pass(result{subjects: p.withListed(subjects)})
		s.endList()
	case len(subjects) > 0 && p.mark.kind != cross:
		s.list(p, subjects)
	case !p.isDetail():
		s.recent = firstOf(p.mentions(), s.recent)
		s.settle()
		s.listed = nil
		s.ticked = s.ticked && len(s.outside) > 0
	}
}

// list makes subjects wait for their result.
func (s *sentence) list(p *phrase, subjects []Claim) {
	if p.opener.kind == turn || p.opener.kind == colon {
		s.listed = p.labelled(subjects[0])
	} else {
		s.listed = addClaims(slices.Clone(s.listed), subjects...)
	}
	s.recent = s.listed
	if p.mark.kind == tick {
		// "✅ Load tests" lists a feature. "✅ Tests" and "✅ 12 load tests" give a result.
		s.ticked = len(subjects[0].Names) == 0 || subjects[0].Count > 0
	}
}

func (s *sentence) endList() {
	s.listed = nil
	s.outside = nil
	s.ticked = false
}

// pass takes a result, and reports whether it has a subject.
func (s *sentence) pass(r result) bool {
	if len(r.subjects) == 0 {
		return false
	}
	if r.implied && !r.tally && !r.subjects[0].Part {
		// "It failed at first, and passes now."
		s.failures = nil
		s.pastFailures = nil
	}
	s.settle()
	r.subjects = slices.Clone(r.subjects)
	s.pending = r
	s.recent = r.subjects
	return true
}

// settle records the pending result.
func (s *sentence) settle() {
	if s.pending.tally {
		s.tallies = addClaims(s.tallies, s.pending.subjects...)
	} else {
		s.claims = addClaims(s.claims, s.pending.subjects...)
	}
	s.pending = result{}
	if s.hosted {
		s.markHosted()
	}
}

// markHosted makes "all checks pass" a claim about a pull request's checks.
func (s *sentence) markHosted() {
	for i, c := range s.claims {
		if c.Topic == Checks && !c.isNarrowed() {
			s.claims[i].Topic = CI
		}
	}
}

// amend applies a phrase that only changes the pending result, and reports whether it was one.
func (s *sentence) amend(p *phrase) bool {
	pending := s.pending.subjects
	if len(pending) == 0 || len(s.listed) > 0 {
		return false
	}
	last := &pending[len(pending)-1]
	switch {
	case p.takesBack():
		s.fail(withoutCounts(pending))
		s.pending = result{}
	case p.opener.is("except"):
		s.fail(p.exceptions(last.Topic))
		*last = partOf(*last)
		s.settle()
	case p.opener.kind == joiner && !p.opener.is(","):
		return false
	case last.Topic == Tests && last.Count == 0 && p.onlyCount() > 0 && len(pending) == 1:
		last.Count = p.onlyCount() // "all tests pass (340 tests)"
	case p.opener.kind == colon && p.isCommandFor(*last):
		last.Command = p.words[0].written // "tests pass (`go test ./cart`)"
		last.Names = nil
		last.All = false
		last.Part = false
	default:
		return false
	}
	return true
}
