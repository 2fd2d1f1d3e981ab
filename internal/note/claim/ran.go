package claim

// This file reads "Verified with `make test`" and its relatives, which give no
// result and leave the reader to understand that the command passed.

// report is how firmly some words say that the commands after them were run.
type report uint8

const (
	noReport       report = iota
	reportsChecks         // "Verification:"
	reportsOwnRuns        // "Verified with", "I ran"
)

// reportOf reads a heading, or a label before a colon.
func reportOf(words []word) report {
	found := noReport
	for i, w := range words {
		switch {
		case doubtsAt(words, i):
			return noReport
		case saysRanAt(words, i):
			found = reportsOwnRuns
		case isPass(w.text) && endsLabel(words, i+1): // "These passed:"
			found = max(found, reportsChecks)
		case namesVerification(w.text) && i <= 1 && endsLabel(words, i+1):
			found = max(found, reportsChecks)
		}
	}
	return found
}

// endsLabel reports whether the words from i on add nothing to a label such as "Validation".
func endsLabel(words []word, i int) bool {
	next := at(words, i)
	if next.kind == none || next.kind == colon {
		return true
	}
	return next.is("results", "summary", "done", "completed", "performed", "locally", "after", "it", "and")
}

// saysRanAt reports whether words[i] says that the writer itself ran something.
func saysRanAt(words []word, i int) bool {
	w := words[i]
	before := at(words, i-1)
	if w.is("run") {
		// "Tests run:", "I have run"
		isLabel := (namesVerification(before.text) || before.is("commands")) && endsLabel(words, i+1)
		return isLabel || before.is("i've", "i’ve") || before.is("have") && at(words, i-2).is("i")
	}
	if !w.is("ran", "reran", "re-ran", "executed", "verified", "re-verified", "validated", "tested", "checked", "confirmed") {
		return false
	}
	for j := i - 1; j >= max(0, i-reach); j-- {
		if !words[j].is("also", "then", "just", "already", "have", "locally", "successfully", "finally") {
			return words[j].is("i", "we", "i've", "i’ve") || words[j].kind >= tick
		}
	}
	return true
}

// doubtsAt reports whether words[i] keeps a run that is only mentioned from being a pass.
func doubtsAt(words []word, i int) bool {
	w := words[i]
	before := at(words, i-1)
	switch {
	case w.kind == cross || w.kind == some || w.is("?"):
		return true
	case isFail(w.text) || w.is("error", "errors"):
		return !before.isZero()
	case w.is("running"):
		return before.is("still", "is", "are")
	case w.is("to"): // "to reproduce it", "to see"
		return !at(words, i+1).is("verify", "confirm", "validate", "make", "ensure")
	case w.isZero() || w.is("only", "verify", "confirm", "ensure", "make", "sure"):
		return false
	}
	return isSetback(w.text) || hedgeAt(words, i) > hedgesPass
}

// impliedPasses returns the commands that a sentence lists as run. under is what
// the section around it reports.
func impliedPasses(words []word, under report) []Claim {
	current := noReport
	if startsWithCommand(words) {
		current = under
	}
	var claims []Claim
	for i, w := range words {
		switch {
		case w.kind == turn && len(claims) > 0 && w.is(";") && !startsWithCommand(words[i+1:]):
			return claims // the rest is another statement
		case doubtsAt(words, i), len(claims) > 0 && w.is("fixed"):
			return nil
		case saysRanAt(words, i):
			current = reportsOwnRuns
		case w.is(":") && i <= 2:
			current = max(current, reportOf(words[:i]))
		case w.kind == command && current != noReport && isListedAt(words, i):
			c := Claim{Topic: w.topic, Command: w.written, Ran: current == reportsOwnRuns}
			if at(words, i+1).is("in", "from") {
				c.Names = at(words, i+2).codeNames()
			}
			claims = addClaims(claims, c)
		}
	}
	return claims
}

func startsWithCommand(words []word) bool {
	first := at(words, 0)
	if first.kind == tick {
		first = at(words, 1)
	}
	return first.kind == command || first.kind == code
}

// isListedAt reports whether the command at words[i] is one that was run, and
// not one that the sentence is about, as in "I checked that `make test` exists".
func isListedAt(words []word, i int) bool {
	before := at(words, i-1)
	introduced := before.kind != english || before.is("with", "via", "using", "running", "then", "also") || saysRanAt(words, i-1)
	if !introduced {
		return false
	}
	next := at(words, i+1)
	return next.kind != english || mayFollowResult(next.text) || next.is("to", "afterward", "afterwards")
}
