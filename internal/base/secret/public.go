package secret

import (
	"regexp"
	"strings"
	"sync"
)

const (
	// genericKind matches any random-looking value near a word such as "key" or "auth".
	genericKind = "generic-api-key"
	// sourcegraphKind matches any commit id in a text that mentions Sourcegraph.
	sourcegraphKind = "sourcegraph-access-token"
	// vaultKind matches "s." and any 24 letters or digits, as in a method call.
	vaultKind = "vault-service-token"

	passwordKind = "password"
	// argumentKind matches whatever is given to a client in place of a password.
	argumentKind = "password-argument"
	// prefixedKind matches any long word with a short prefix.
	prefixedKind = "prefixed-key"
)

type patternSet struct{ colour, id, labelled, assigned, word *regexp.Regexp }

var (
	compilePatterns  sync.Once
	compiledPatterns patternSet
)

func patterns() *patternSet {
	compilePatterns.Do(func() {
		compiledPatterns = patternSet{
			colour: regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`),
			// A commit or tree id, a range of two, a checksum in hex, or a UUID.
			id: regexp.MustCompile(`^(?i:[0-9a-f]{7,128}(?:\.{2,3}[0-9a-f]{7,64})?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`),
			// A value that says what it is: a checksum, a CID, a public key or a tool call's id.
			labelled: regexp.MustCompile(`^(?:sha\d+[-=]|baf[ky][a-z2-7]{55}$|zQ3s|zDn|toolu_)`),
			// A name that can only mean a credential, and is given the value directly.
			assigned: regexp.MustCompile(`(?i)(?:(?:(?:api|access|secret|private|auth)[ _.-]?key|passw(?:or)?d|[_-](?:secret|token))["']?\s*[:=]|` +
				`(?:secret|token)(?:\s*=|["']\s*:))[=>\x60"'\s]*$`),
			word: regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}[_.-]|[_.-][A-Z]{3,}$`),
		}
	})
	return &compiledPatterns
}

// isPublicName reports whether a match of one of gitleaks' broadest rules is
// something that agents cite all day: an id, a checksum, a DID or an identifier.
func isPublicName(kind string, c candidate) bool {
	if kind == vaultKind {
		return isIdentifier(c.secret())
	}
	if kind != genericKind && kind != sourcegraphKind {
		return false
	}
	p := patterns()
	value, before := c.secret(), c.before()
	if p.id.MatchString(value) {
		return !p.assigned.MatchString(before)
	}
	if kind != genericKind {
		return false
	}
	afterComma := strings.HasSuffix(strings.TrimRight(before, " \t\r\n`"), ",") // in prose, a comma assigns nothing
	inDID := strings.HasSuffix(c.text[:c.start], "did:key:")
	return afterComma || inDID || p.labelled.MatchString(value) || isIdentifier(value) && !p.assigned.MatchString(before)
}

// isIdentifier reports whether a value is mostly made of words.
func isIdentifier(value string) bool {
	inWords := 0
	for _, word := range patterns().word.FindAllString(value, -1) {
		if strings.ContainsAny(word, "aeiouyAEIOUY") {
			inWords += len(word)
		}
	}
	return inWords*3 >= len(value)*2
}
