package claim

// hedge is how far a word keeps what follows it from being a claim.
type hedge uint8

const (
	noHedge         hedge = iota
	hedgesPass            // as far as hedgesPhrase, but "some tests fail" still admits a failure
	hedgesPhrase          // up to the next "and", comma or colon: a negation or a modal verb
	hedgesClause          // up to the next comma or colon: a condition or an instruction
	hedgesStatement       // up to the next turn: a supposition, or somebody else's words
)

// hedgeAt returns the hedge that words[i] starts.
func hedgeAt(words []word, i int) hedge {
	before := at(words, i-1)
	after := at(words, i+1)
	first := before.kind != english
	if words[i].kind == some && words[i].count == 0 {
		return hedgesPass // "95% of tests pass"
	}
	switch words[i].text {
	case "most", "some", "almost", "nearly", "only", "few", "half", "several":
		return hedgesPass
	case "not", "no", "never", "none", "neither", "nor", "cannot", "unable", "without", "nothing", "0", "zero",
		"always", "used",
		"will", "would", "should", "must", "may", "might", "could", "can", "ought", "probably", "likely", "presumably",
		"get", "getting", "make", "making", "keep", "keeping", "need", "needs", "want", "wants", "try", "trying", "waiting", "wait":
		if words[i].is("can") && after.is("confirm") {
			return noHedge
		}
		return hedgesPhrase
	case "verify", "confirm", "ensure", "ensures", "ensuring", "verifying", "before", "once", "when", "whenever", "until", "whether",
		"require", "requires", "requiring", "let", "let's", "whose", "why", "how", "tells", "mentions":
		if before.is("can") {
			return noHedge
		} else if first && after.is(":") {
			return hedgesStatement
		}
		return hedgesClause
	case "wrong", "mistaken":
		return hedgeIf(after.is("that", "about"), hedgesStatement)
	case "sure":
		return hedgeIf(!before.is("made"), hedgesClause)
	case "long", "soon":
		return hedgeIf(before.is("as"), hedgesStatement)
	case "case":
		return hedgeIf(before.is("in"), hedgesStatement)
	case "provided":
		return hedgeIf(first, hedgesStatement)
	case "number":
		return hedgeIf(after.is("of"), hedgesPhrase)
	case "check", "checking":
		return hedgeIf(after.is("that", "the", "all"), hedgesClause)
	case "after":
		return hedgeIf(after.topic != "" || after.is("the", "all") && at(words, i+2).topic != "", hedgesClause)
	case "previously", "originally", "initially", "earlier", "yesterday", "baseline":
		return hedgeIf(!isFail(after.text) && !after.is("broken", "skipped", "flaky", "passing") && !before.is("the"), hedgesStatement)
	case "expected":
		return hedgeIf(first, hedgesStatement)
	case "reported", "reports", "states", "stated", "wrote":
		return hedgeIf(after.is("that") && before.topic == "", hedgesStatement)
	case "do", "does", "did", "is", "are":
		return hedgeIf(i == 0, hedgesStatement) // a question
	case "if", "unless", "assuming", "assume", "suppose", "supposedly", "hopefully", "hope", "think", "believe", "expect",
		"say", "says", "said", "saying", "claim", "claims", "claimed", "claiming", "according", "told", "asked",
		"goal", "todo", "criteria", "criterion", "acceptance":
		return hedgesStatement
	}
	return noHedge
}

func hedgeIf(holds bool, h hedge) hedge {
	if holds {
		return h
	}
	return noHedge
}
