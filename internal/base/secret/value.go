package secret

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	minPassword = 6
	minKey      = 12
	// minHexKey is above the length of a short commit id.
	minHexKey = 20
)

type valuePatterns struct{ placeholder, location, term, measure, unpronounceable *regexp.Regexp }

var values = sync.OnceValue(func() valuePatterns {
	return valuePatterns{
		placeholder: regexp.MustCompile(`^(?:\$[A-Z_][A-Z\d_]*|\$[a-z_][a-z\d_]*|\$(?:[{(]|env:).*|<.*>|\{.*\}|\[.*\]|\[masked|%\w+%|--[a-z-]+(?:=.*)?)$|` +
			`(?i:\.\.\.|…|xxxx|\*\*\*|••|your[_-]|example|changeme|redacted|placeholder)`),
		// A URL, a path, a file or an address.
		location: regexp.MustCompile(`://|^(?:~|\.\.?)/|^/[a-z]+/|^[\w./@-]+\.[a-z]{2,5}(?::[\d,-]+)?$`),
		// What prose says of a password or a key.
		term: regexp.MustCompile(`^(?i:argon2|pbkdf2|(?:hmac-)?sha-?\d|md5|base(?:32|58|64)|aes-?\d|utf-?\d|oauth2|ed25519|rsa-?\d|[ehr]s\d{3}|u?int\d)[\w-]{0,16}$`),
		// A size, a date, a version or a pair of ports.
		measure:         regexp.MustCompile(`^\d{1,4}\+?(?:-?[a-z]{1,10}|(?:-[a-z]+)+)$|^v?\d+(?:[.,:/-]\d+)+$`),
		unpronounceable: regexp.MustCompile(`(?i)[^aeiouy]{6}`),
	}
})

// couldBePassword reports whether a value that stands where a password would is
// one. Words, names in code and placeholders are not.
func couldBePassword(value string) bool {
	if len(value) < minPassword || strings.ContainsAny(value, " \t") {
		return false
	}
	p := values()
	for _, harmless := range []*regexp.Regexp{p.placeholder, p.location, p.term, p.measure} {
		if harmless.MatchString(value) {
			return false
		}
	}
	if name, _, isCall := strings.Cut(strings.NewReplacer("[", "(", "<", "(", "=", "(").Replace(value), "("); isCall && len(name) > 2 && isName(name) {
		return false
	}
	return !isName(strings.Trim(value, "!?(*_"))
}

// couldBeKey is couldBePassword for a value that a machine would have made.
func couldBeKey(value string) bool {
	if len(value) < minKey || !couldBePassword(value) {
		return false
	}
	if patterns().id.MatchString(value) {
		return len(value) >= minHexKey
	}
	isPublic := patterns().labelled.MatchString(value) || strings.HasPrefix(value, "did:")
	return !isPublic && !isIdentifier(value) && entropy(value) > 3
}

// isName reports whether a value is a word, or words joined as in code: "hashed", "cfg.DB_PASS2".
func isName(value string) bool {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("._-/:'", r) })
	for _, part := range parts {
		if len(parts) > 1 && unicode.IsDigit(rune(part[len(part)-1])) {
			part = part[:len(part)-1] // as in "v2"
		}
		if !isWords(part) {
			return false
		}
	}
	return true
}

// isWords reports whether a run of letters is a word, or words in camel case.
func isWords(letters string) bool {
	const tooShortToTell = 7
	switch {
	case strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }):
		return false
	case len(letters) <= tooShortToTell:
		return true
	case letters == strings.ToLower(letters) || letters == strings.ToUpper(letters):
		return !values().unpronounceable.MatchString(letters)
	}
	return isIdentifier(letters)
}

// isRandom reports whether a value has the mix of characters that a generated key has.
func isRandom(value string) bool {
	for _, class := range []func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit} {
		if !strings.ContainsFunc(value, class) {
			return false
		}
	}
	const lettersPerPart = 8 // a name has more marks than chance would give
	marks := strings.Count(value, "_") + strings.Count(value, "-")
	return marks*lettersPerPart < len(value) && !isIdentifier(value)
}
