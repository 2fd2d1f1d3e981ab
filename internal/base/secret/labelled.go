package secret

import (
	"regexp"
	"strings"
	"sync"
)

// gitleaks' rules are made for source code. This file reads the ways in which
// prose and Markdown give a secret: "the password is X", "**API key:** `X`", or a
// table with a column of passwords.

const (
	passwordLabel = `pass(?:wo?r?d|phrase|code)s?|[_-]pass|pwd`
	keyLabel      = `(?:api|access|secret|private|auth|licen[cs]e|signing|encryption|master|admin|role|account)[ _-]?keys?|secrets?|tokens?|credentials?`

	// aside may follow a label: "(staging)", "for the admin user".
	aside = `(?: \([^)\n]{1,40}\))?(?: for(?: [^\s:|]{1,40}){1,4}?)?`
	link  = `(?:[ \t]*(?:[:=|→—–-]|=>|->)| (?:(?:is|was|has been) )?(?:now |still )?(?:(?:set|reset|changed|rotated) )?to:?| (?:is|was)(?: now| still)?:?)`
	// gap may reach over the start of a code block.
	gap    = `[*_]{0,3}(?:[ \t]+|\s*\x60{3}\w*\s+|\s*\n\s*)`
	quoted = `(?:\x60([^\s\x60]+)\x60|"([^\s"]+)"|'([^\s']+)'|“([^\s”]+)”)`
	bare   = `([^\s\x60"'\\|[:^ascii:]]+)`
)

type labelPatterns struct{ labelled, label, marks *regexp.Regexp }

var labels = sync.OnceValue(func() labelPatterns {
	label := `(?i)(?:(` + passwordLabel + `)|` + keyLabel + `)[*_\x60]{0,3}`
	return labelPatterns{
		labelled: regexp.MustCompile(`^(?s:.{0,11}?)` + label + aside + `[*_\x60]{0,3}(?:` + link + gap + `(?:\*\*)?(?:` + quoted + `|` + bare + `)| \(?` + quoted + `)`),
		label:    regexp.MustCompile(label + aside + `$`),
		marks:    regexp.MustCompile(`[*_\x60]+ ?[:=][*_]*\s|:[*_]+\s`),
	}
})

// labelWords has a word of every label.
var labelWords = []string{"pass", "pwd", "key", "secret", "token", "credential"}

func hasLabel(lower string) bool { return containsAny(lower, labelWords) }

// blankMarks puts spaces in place of the Markdown between a label and its value,
// so that every rule reads "**Key:** X" as "Key: X".
func blankMarks(text string) string {
	return labels().marks.ReplaceAllStringFunc(text, strings.NewReplacer("*", " ", "_", " ", "`", " ").Replace)
}

// findLabelled finds the values that follow a label. Its pattern is slow, so it
// looks for a label only near the start of what it is given.
func findLabelled(text string) []Finding {
	var found []Finding
	for from, word := 0, nextLabelWord(text, 0); word < len(text); word = nextLabelWord(text, max(from, word+1)) {
		from = max(from, word-len("encryption ")) // the longest start of a label
		groups := labels().labelled.FindStringSubmatchIndex(text[from:])
		if groups == nil {
			continue
		}
		isPassword := groups[2] >= 0
		group := 4
		for groups[group] < 0 {
			group += 2
		}
		start := from + groups[group]
		end := from + groups[group+1]
		if !strings.ContainsAny(text[start-1:start], "`\"'") {
			end = start + len(strings.TrimRight(text[start:end], ".,;:)*"))
		}
		found = appendIfSecret(found, text, start, end, isPassword)
		// A word that was no secret may be the next label, as in "Credentials: password: X".
		from = max(start, end-len("credentials:"))
	}
	return found
}

// nextLabelWord returns the offset of the next of labelWords, or the end of the text.
func nextLabelWord(text string, from int) int {
	const lowerCaseBit = 0x20
	for at := from; at < len(text); at++ {
		for _, word := range labelWords {
			if text[at]|lowerCaseBit == word[0] && strings.EqualFold(text[at:min(len(text), at+len(word))], word) {
				return at
			}
		}
	}
	return len(text)
}

// findInColumns finds the values under a label in the heading of a Markdown table.
func findInColumns(text string) []Finding {
	var found []Finding
	var columns map[int]bool // whether each labelled column holds passwords; nil outside a table
	offset := 0
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		if !strings.HasPrefix(strings.TrimSpace(line), "|") {
			columns = nil
			continue
		}
		isHeading := columns == nil
		if isHeading {
			columns = map[int]bool{}
		}
		for i, cell := range strings.Split(line, "|") {
			value := strings.Trim(cell, " \t\r\n*`")
			if isPassword, labelled := columns[i]; labelled {
				at := start + strings.Index(cell, value)
				found = appendIfSecret(found, text, at, at+len(value), isPassword)
			} else if isHeading {
				if label := labels().label.FindStringSubmatch(value); label != nil {
					columns[i] = label[1] != ""
				}
			}
			start += len(cell) + len("|")
		}
	}
	return found
}

func appendIfSecret(found []Finding, text string, start, end int, isPassword bool) []Finding {
	value := text[start:end]
	switch {
	case isPassword && couldBePassword(value):
		return append(found, Finding{Kind: passwordKind, Start: start, End: end})
	case !isPassword && couldBeKey(value):
		return append(found, Finding{Kind: genericKind, Start: start, End: end})
	}
	return found
}
