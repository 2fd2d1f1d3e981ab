package erasure

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// minText keeps a slip of the hand from masking half of the history.
	minText = 6
	// MaxText is the most bytes that a text to redact may have.
	MaxText = 64 << 10

	// filler takes the place of each byte. A file keeps its length, so it can be
	// masked in place while another process appends to it.
	filler = '*'
)

// Text is a text to redact.
type Text struct {
	exact string
	forms []string // the ways in which it may be stored, the longest first
}

// ParseText reads a text as a person gives it: a byte order mark, and white
// space at either end, are not part of it. No error quotes the text.
func ParseText(input string) (Text, error) {
	exact := strings.TrimSpace(strings.TrimPrefix(input, "\ufeff"))
	switch {
	case len(input) > MaxText:
		return Text{}, fmt.Errorf("the text has more than %d bytes: give only the secret part", MaxText)
	case !utf8.ValidString(exact) || strings.ContainsRune(exact, 0):
		return Text{}, errors.New("the text is not UTF-8: save it as UTF-8 and try again")
	case exact == "":
		return Text{}, errors.New("no text was given on stdin")
	case len(strings.ReplaceAll(exact, string(filler), "")) < minText:
		return Text{}, fmt.Errorf("the text is too short to redact safely: give at least %d characters other than %c", minText, filler)
	}
	return newText(exact), nil
}

func newText(exact string) Text {
	unix := strings.ReplaceAll(exact, "\r\n", "\n")
	forms := []string{exact, unix, strings.ReplaceAll(unix, "\n", "\r\n")}
	if strings.Contains(exact, "\n") {
		forms = append(forms, strings.Join(strings.Fields(exact), " ")) // as in a title
	}
	// The log quotes a field inside its JSON, so text can be escaped twice.
	for range 2 {
		for _, form := range slices.Clone(forms) {
			quoted, _ := json.Marshal(form)
			forms = append(forms, string(quoted[1:len(quoted)-1]))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return Text{exact, slices.Compact(forms)}
}

func (t Text) isIn(data []byte) bool {
	return slices.ContainsFunc(t.forms, func(form string) bool { return bytes.Contains(data, []byte(form)) })
}

// halvesIn reports whether data has the first or the last half of the text. A
// database splits a long value between pages, at any byte.
func (t Text) halvesIn(data []byte) bool {
	return slices.ContainsFunc(t.forms, func(form string) bool {
		half := max(len(form)/2, minText)
		return bytes.Contains(data, []byte(form[:half])) || bytes.Contains(data, []byte(form[len(form)-half:]))
	})
}

// mask returns a copy of data, of the same length, that does not hold the text.
func (t Text) mask(data []byte) []byte {
	masked := bytes.Clone(data)
	for t.isIn(masked) { // filler can complete a text that itself has some
		for _, form := range t.forms {
			maskAll(masked, []byte(form))
		}
	}
	return masked
}

func maskAll(data, form []byte) {
	for from := 0; ; {
		at := bytes.Index(data[from:], form)
		if at < 0 {
			return
		}
		// Part of an escape would spoil the JSON around it.
		start, _ := escapeAround(data, from+at)
		_, end := escapeAround(data, from+at+len(form))
		for i := start; i < end; i++ {
			data[i] = filler
		}
		from = end
	}
}

// escapeAround returns the bounds of the JSON escape that a cut before data[at]
// would split. If there is none, both are at.
func escapeAround(data []byte, at int) (start, end int) {
	const short, long = len(`\n`), len(`\u003c`)
	for start := at - 1; start >= 0 && start > at-long; start-- {
		through := data[:start+1]
		if backslashes := len(through) - len(bytes.TrimRight(through, `\`)); backslashes%2 == 0 {
			continue
		}
		end := start + short
		if bytes.HasPrefix(data[start:], []byte(`\u`)) {
			end = start + long
		}
		if end > at && end <= len(data) {
			return start, end
		}
	}
	return at, at
}
