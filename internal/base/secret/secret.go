// Package secret finds credentials in text, and masks them. Its rules are those
// of gitleaks and betterleaks, some of its own, and the exact values that a caller knows.
//
// Nothing is loaded until there is text to scan, and a rule is compiled only
// when a text holds one of its keywords.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// minKnown is the length below which a known value is taken for an ordinary word.
const minKnown = 8

// Finding is where a text holds a secret. It never holds the secret itself.
type Finding struct {
	Kind       string // such as "github-pat"
	Start, End int    // in bytes
}

// Known is a secret whose value is known, whatever it looks like.
type Known struct{ Kind, Value string }

// Scanner finds secrets. The zero value uses the rules alone.
type Scanner struct{ Known []Known }

// Find returns the secrets in a text, in order and without overlaps.
func (s Scanner) Find(text string) []Finding {
	if text == "" {
		return nil
	}
	var found []Finding
	for _, known := range s.Known {
		found = append(found, known.find(text)...)
	}
	text = blankColours(text)
	index := newKeywordIndex(text)
	if hasLabel(index.lower) {
		found = append(found, findLabelled(text)...)
		found = append(found, findInColumns(text)...)
	}
	if strings.ContainsAny(text, "*_`") {
		text = blankMarks(text)
	}
	for _, rule := range rules() {
		if index.hasAny(rule.Keywords) {
			found = append(found, rule.find(text)...)
		}
	}
	return merge(found)
}

// Mask returns text with "[masked KIND]" in place of each secret.
func (s Scanner) Mask(text string) string {
	found := s.Find(text)
	if len(found) == 0 {
		return text
	}
	var masked strings.Builder
	end := 0
	for _, f := range found {
		masked.WriteString(text[end:f.Start])
		masked.WriteString("[masked " + f.Kind + "]")
		end = f.End
	}
	masked.WriteString(text[end:])
	return masked.String()
}

func (k Known) find(text string) []Finding {
	if len(k.Value) < minKnown {
		return nil
	}
	var found []Finding
	for from := 0; ; {
		at := strings.Index(text[from:], k.Value)
		if at < 0 {
			return found
		}
		start := from + at
		from = start + len(k.Value)
		found = append(found, Finding{k.Kind, start, from})
	}
}

// merge joins findings that overlap, under the most telling of their kinds.
func merge(found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	var merged []Finding
	for _, f := range found {
		if len(merged) == 0 || f.Start >= merged[len(merged)-1].End {
			merged = append(merged, f)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		if vagueness(f.Kind) < vagueness(last.Kind) {
			last.Kind = f.Kind
		}
	}
	return merged
}

// vagueness is higher for a kind that says less about what a secret opens.
func vagueness(kind string) int {
	return slices.Index([]string{"provider-key", prefixedKind, "url-token", passwordKind, argumentKind, genericKind}, kind)
}

// blankColours puts spaces in place of a terminal's colour codes. Each ends in
// a letter, which would hide the start of the word after it.
func blankColours(text string) string {
	if !strings.Contains(text, "\x1b[") {
		return text
	}
	return patterns().colour.ReplaceAllStringFunc(text, func(code string) string { return strings.Repeat(" ", len(code)) })
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
