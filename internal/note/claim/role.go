package claim

import "strings"

// role is what a word adds to the subject that it stands in.
type role uint8

const (
	noRole      role = iota // it is no part of a subject
	neutralRole             // "existing", "local"
	articleRole             // "the", "our"
	countRole               // "12", "12/12"
	wholeRole               // "all", "full"
	partRole                // "new", "targeted"
	hostRole                // "CI", "GitHub"
	kindRole                // "release", which names some tests, but is only a kind of build
	nameRole                // "cart", "integration"
)

func roleOf(w word) role {
	switch {
	case w.isCount() || w.kind == some:
		return countRole
	case w.kind == code && len(w.names()) > 0:
		return nameRole
	case w.kind == code:
		return neutralRole
	case w.kind != english:
		return noRole
	case w.topic == CI:
		return hostRole
	case namesSuite(w.text):
		return nameRole
	case w.topic != "" && !isVerb(w.text):
		return neutralRole
	}
	return englishRole(strings.TrimSuffix(strings.TrimSuffix(w.text, "'s"), "’s"))
}

func englishRole(text string) role {
	switch text {
	case "the", "a", "an", "its", "their", "my", "our", "your", "of", "any", "this", "both":
		return articleRole
	case "all", "every", "full", "entire", "whole", "complete", "full-repo", "repo-wide":
		return wholeRole
	case "github", "pr", "hosted", "remote":
		return hostRole
	case "new", "newly", "other", "remaining", "rest", "these", "those", "relevant", "targeted", "focused", "related", "affected",
		"added", "updated", "changed", "touched", "modified", "impacted", "associated", "corresponding", "selected", "specific", "scoped",
		"failing", "failed", "flaky", "broken", "previously", "previously-failing", "regression", "reproduction", "repro", "additional",
		"extra", "individual", "old", "older", "obsolete", "outdated", "stale", "dead", "unused", "redundant", "duplicate", "narrow":
		return partRole
	case "existing", "pre-existing", "preexisting", "unrelated", "known", "original", "current", "local", "automated", "total", "overall",
		"final", "latest", "same", "default", "standard", "normal", "regular", "main", "comprehensive", "required", "visible", "project",
		"repo", "monorepo", "workspace", "package", "packages", "module", "crate", "hook", "code", "file", "files", "folder", "directory", "clean",
		"fresh", "strict", "race", "race-enabled", "passing", "fast", "quick", "broader", "wider", "actual", "real":
		return neutralRole
	case "quality", "static", "status", "validation", "repository", "release", "production", "debug", "type":
		return kindRole
	}
	if isFunctionWord(text) || isFiller(text) || isPronoun(text) || isPass(text) || isFault(text) {
		return noRole
	}
	// Verbs and adverbs, but not "feed" or "assembly".
	isParticiple := strings.HasSuffix(text, "ed") && !strings.HasSuffix(text, "eed")
	isAdverb := strings.HasSuffix(text, "ly") && !strings.HasSuffix(text, "mbly")
	if isParticiple || isAdverb {
		return noRole
	}
	return nameRole
}

// isFunctionWord reports whether a word that may stand next to a subject is sure to name nothing.
func isFunctionWord(text string) bool {
	switch text {
	case "i", "me", "we", "you", "hence", "thus", "therefore", "otherwise", "i've", "i’ve", "that", "there", "here", "then", "than", "yes", "no", "not", "or", "nor", "as", "if", "when", "once",
		"in", "on", "at", "by", "for", "from", "into", "via", "under", "over", "about", "around", "across", "after", "before", "without",
		"including", "against", "using", "like", "only", "just", "even", "most", "some", "several", "few", "many", "more", "none", "yet",
		"be", "had", "got", "get", "gets", "make", "makes", "made", "keeps", "kept", "keeping", "leaves", "leaving", "left", "means", "sure",
		"confirm", "confirms", "confirming", "showing", "running", "reran", "re-ran", "rerun", "wrote", "adds", "contains", "includes",
		"can", "could", "will", "would", "should", "may", "might", "must", "why", "how", "what", "where", "whether",
		"done", "good", "great", "ok", "green", "red", "ready", "note", "summary", "fix", "fixes", "change", "changes", "work", "works":
		return true
	}
	return false
}
