package claim

import "slices"

// reader holds what one line of a text needs to know of those before it.
// Until the end, a failure too is held as a Claim, which gives its subject.
type reader struct {
	claims []Claim
	// tallies are counts of passes in this paragraph or list, such as "40 passed".
	tallies []Claim
	// implied are commands that were run, with no word on their result.
	implied []Claim
	// summary is "All checks pass:", which stands unless its list says which checks.
	summary []Claim

	failures []Claim
	// pastFailures are told in the past tense. They stand unless the text gets past them.
	pastFailures []Claim
	block        block

	removed   bool
	withdraws bool

	heading section
	leadIn  section
	// planDepth is the depth of the heading that names a plan, under which all is still to do.
	planDepth int
	// mentioned is what "they" in the next sentence would mean.
	mentioned []Claim
	words     []word // reused from line to line
}

// block is what a paragraph or a list has said so far.
type block struct {
	failures []Claim
	excuses  bool // its failures are older than the work, or beside it
	hosted   bool // it gives the state of a pull request
}

func (r *reader) readLine(l line) {
	if l.text == "" {
		r.endBlock()
		return
	}
	if !l.item {
		r.endList()
	}
	if l.item || l.heading > 0 {
		r.mentioned = nil
	}
	r.words = split(r.words[:0], l.text)
	r.block.hosted = r.block.hosted || hasAny(r.words, "mergeable", "non-draft")

	var under section
	if l.item {
		under = r.heading.with(r.leadIn)
	}
	if l.fenced && under.report < reportsOwnRuns {
		return
	}
	if !under.excludes(l, r.words) {
		for words := range sentences(r.words) {
			r.readSentence(words, l, under)
		}
	}
	switch {
	case l.heading > 0:
		r.enterHeading(l.heading, sectionOf(r.words))
	case l.leadIn:
		r.leadIn = sectionOf(r.words)
	}
}

func (r *reader) enterHeading(depth int, heading section) {
	if depth <= r.planDepth {
		r.planDepth = 0
	}
	switch {
	case r.planDepth > 0:
		heading.purpose = max(heading.purpose, conditions)
	case heading.purpose != facts && hasAny(r.words, "plan"):
		r.planDepth = depth
	}
	r.heading = heading
}

func (r *reader) readSentence(words []word, l line, under section) {
	s := newSentence(words)
	s.earlier = firstOf(r.mentioned, r.leadIn.subjects, r.heading.subjects, r.implied)
	s.ran = under.report == reportsOwnRuns
	s.mends = s.mends || under.mended
	if !l.fenced {
		s.read()
	}
	r.mentioned = s.recent

	if r.block.hosted {
		s.markHosted()
	}
	implied := impliedPasses(words, under.report)
	if l.item && len(s.claims)+len(s.tallies)+len(implied) > 0 {
		r.summary = nil
	}
	for _, c := range s.claims {
		if l.leadIn && c.Topic == Checks && !c.isNarrowed() {
			r.summary = addClaims(r.summary, c)
		} else {
			r.claims = addClaims(r.claims, c)
		}
	}
	r.tallies = addClaims(r.tallies, s.tallies...)
	r.implied = addClaims(r.implied, implied...)

	if s.mends && !under.mended {
		r.pastFailures = nil
	}
	r.failures = addClaims(r.failures, s.failures...)
	r.pastFailures = addClaims(r.pastFailures, s.pastFailures...)
	r.block.failures = addClaims(r.block.failures, s.failures...)
	r.block.excuses = r.block.excuses || s.excuses

	r.removed = r.removed || s.removed
	r.withdraws = r.withdraws || s.withdraws
}

func (r *reader) endList() {
	r.claims = addClaims(r.claims, r.summary...)
	r.summary = nil
	r.leadIn = section{}
}

// endBlock settles the tallies. "40 passed, 2 failed" reports a failed run. With
// an excuse, as in "40 passed, 2 pre-existing failures", it claims the 40.
func (r *reader) endBlock() {
	for _, tally := range r.tallies {
		failed := slices.ContainsFunc(r.block.failures, func(failure Claim) bool {
			return sameSubject(failure, tally) || failure.Topic == tally.Topic && !tally.isNarrowed()
		})
		switch {
		case !failed:
			r.claims = addClaims(r.claims, tally)
		case r.block.excuses:
			r.claims = addClaims(r.claims, partOf(tally))
		}
	}
	r.tallies = nil
	r.mentioned = nil
	r.block = block{}
}

func (r *reader) finish() Reading {
	r.endBlock()
	r.endList()
	for _, failure := range r.pastFailures {
		if !slices.ContainsFunc(r.claims, func(c Claim) bool { return supersedes(c, failure) }) {
			r.failures = addClaims(r.failures, failure)
		}
	}
	for _, c := range r.implied {
		r.addImplied(c)
	}
	reading := Reading{Claims: r.claims, Removed: r.removed, Withdraws: r.withdraws}
	for _, f := range r.failures {
		reading.Admitted = append(reading.Admitted, Failure{Topic: f.Topic, Command: f.Command, Names: f.Names, Count: f.Count})
	}
	return reading
}

// addImplied takes a command to have passed, unless the text gives its result.
func (r *reader) addImplied(c Claim) {
	for _, failure := range r.failures {
		if failure.Command == c.Command || failure.Command == "" && failure.Topic == c.Topic {
			return
		}
	}
	for i, stated := range r.claims {
		if stated.Command == c.Command {
			r.claims[i].Ran = stated.Ran || c.Ran
			return
		}
	}
	r.claims = addClaims(r.claims, c)
}

// supersedes reports whether a claim shows that a failure in the past tense is history.
func supersedes(c, failure Claim) bool {
	if c.Part || c.Topic != failure.Topic && c.Topic != Checks {
		return false
	}
	return !c.isNarrowed() || !failure.isNarrowed() || sameSubject(c, failure)
}

// partOf returns what is left of a claim that has exceptions.
func partOf(c Claim) Claim {
	c.Command = "" // as a whole, it failed
	c.All = false
	c.Part = true
	return c
}

// firstOf returns the first list that is not empty.
func firstOf(lists ...[]Claim) []Claim {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}
