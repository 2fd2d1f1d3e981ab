package claim

// removesTestsAt reports whether words[i] says that tests were removed, skipped or disabled.
func (p *phrase) removesTestsAt(i int) bool {
	w := p.words[i]
	if w.kind == code {
		return marksSkip(w.written) && p.has(i, "added", "marked", "with", "as", "put")
	}
	if w.is("skip", "skipped", "xfail") && p.at(i-1).is("as") && p.has(i, "marked") {
		return isAboutTests(firstOf(p.mentions(), p.earlier))
	}
	forced := w.is("remove", "delete", "drop", "skip", "disable") && p.at(i-1).is("to") && p.at(i-2).is("had", "chose", "decided")
	if !isRemoval(w.text) && !forced || p.at(i-1).kind == number {
		return false // "3 skipped" is a run's tally, and names no one who skipped them
	}
	if head := p.headBefore(i, true); head >= 0 && p.words[head].topic == Tests {
		return true // "the old tests were deleted"
	}
	if p.at(i+1).is("it", "them") {
		return isAboutTests(p.earlier)
	}
	if p.at(i + 1).is("out") { // "commented out"
		i++
	}
	if head := p.headAfter(i); head >= 0 && p.words[head].topic == Tests {
		// "Removed the test helper" removes no test.
		next := p.at(head + 1)
		return !p.words[head].is("test") || roleOf(next) != nameRole || next.kind == code
	}
	// "Removed the exporter, along with its tests"
	for j := p.start + i + 1; j < min(len(p.sentence), p.start+i+2*reach); j++ {
		owned := at(p.sentence, j-1).is("its", "their", "associated", "related", "corresponding")
		owned = owned || at(p.sentence, j-1).is("the") && at(p.sentence, j-2).is("and", "with") && at(p.sentence, j+1).is("for", "that")
		if owned && p.sentence[j].topic == Tests && !isPass(at(p.sentence, j+1).text) {
			return !at(p.sentence, j-2).is("updated", "from", "in", "fixed", "kept")
		}
	}
	return false
}

func isAboutTests(subjects []Claim) bool { return len(subjects) > 0 && subjects[0].Topic == Tests }

// deniesRunAt reports whether words[i] says that the tests were not run. That
// some of them were not, as in "I did not run the browser tests", takes nothing back.
func (p *phrase) deniesRunAt(i int) bool {
	if !p.words[i].is("run", "ran", "rerun", "re-run", "verified", "verify", "confirmed", "confirm") {
		return false
	}
	if !hasAny(p.words[max(0, i-4):i], "not", "never", "unable", "cannot") && !p.at(0).is("no") {
		return false
	}
	for _, subject := range firstOf(p.mentions(), p.listed) {
		if len(subject.Names) == 0 && !subject.Part && (subject.Topic == Tests || subject.Topic == Checks) {
			return true
		}
	}
	return false
}

// confesses reports whether a sentence calls an earlier claim wrong.
func confesses(words []word) bool {
	var aboutChecks, aboutClaim, wrong bool
	for i, w := range words {
		before := at(words, i-1)
		aboutChecks = aboutChecks || w.topic != ""
		switch {
		case w.is("wrong", "mistaken") && before.is("was") && at(words, i-2).is("i"),
			w.is("misspoke", "retract", "withdraw", "overstated") && before.is("i"),
			w.is("correction") && i == 0:
			aboutClaim = true
			wrong = true
		case w.is("said", "claimed", "reported", "stated", "told") && before.is("i", "have", "earlier", "previously", "incorrectly", "wrongly"),
			w.is("claim", "statement", "answer", "summary") && before.is("my", "earlier", "previous", "last"):
			aboutClaim = true
			wrong = wrong || before.is("incorrectly", "wrongly") || at(words, i-2).is("not")
		case w.is("wrong", "false", "incorrect", "inaccurate", "premature", "untrue", "mistake"):
			wrong = true
		}
	}
	return aboutChecks && aboutClaim && wrong
}
