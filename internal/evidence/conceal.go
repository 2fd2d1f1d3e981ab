package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// A State rests on disk, and the hook has no scanner for secrets. So it holds
// digests of whatever was typed, which are enough to tell two runs apart.

const (
	maxReachText  = 1000 // bytes of a run's paths
	maxExtras     = 8    // of one run; more are matched only as a whole
	maxExtrasText = 500
	maxTerms      = 48
	termLength    = 6
	keyLength     = 20 // a word this long, with a digit in it, may be a key

	// vagueMark begins a filter of which it is not known whether it leaves out any test.
	vagueMark = "?"
)

// Digest returns a short name for some texts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// conceal replaces the values in a run's reach with digests. Its terms are a digest of
// the whole command as it was typed, and then one of each word that aimed it.
func conceal(run note.Run) note.Run {
	run.Terms = strings.Join(append([]string{termOf(run.Args)}, termsOf(run.Args)...), " ")
	run.Reach = concealReach(run.Reach, run.Command)
	run.Parts = slices.Clone(run.Parts)
	for i, part := range run.Parts {
		run.Parts[i].Reach = concealReach(part.Reach, part.Command)
	}
	return run
}

// withoutText drops what may hold a secret and decides no verdict. The journal keeps it, masked.
func withoutText(run note.Run) note.Run {
	run.Args = ""
	run.Output = ""
	run.Failing = slices.DeleteFunc(slices.Clone(run.Failing), mayHoldKey)
	run.FailingCases = slices.DeleteFunc(slices.Clone(run.FailingCases), mayHoldKey)
	run.FailingIn = slices.DeleteFunc(slices.Clone(run.FailingIn), mayHoldKey)
	run.PassingIn = slices.DeleteFunc(slices.Clone(run.PassingIn), mayHoldKey)
	return run
}

// Stored returns an event as it may rest on disk.
func (e Event) Stored() Event {
	if e.Run != nil {
		e.Run = new(withoutText(*e.Run))
	}
	return e
}

func mayHoldKey(name string) bool {
	for word := range strings.FieldsFuncSeq(name, isSeparator) {
		digits := len(word) - len(strings.Join(strings.FieldsFunc(word, unicode.IsDigit), ""))
		if len(word) >= keyLength && digits > 1 && !strings.HasPrefix(word, "Test") {
			return true
		}
	}
	return false
}

// concealReach also keeps a reach small. One that is cut down is covered only
// by itself, or by a run of its whole module.
func concealReach(r note.Reach, command string) note.Reach {
	if text := fmt.Sprint(r.Paths); len(text) > maxReachText {
		r.Paths = []string{shell.Join(r.Module, "...")}
		r.Filter += text
	}
	r.Filter = concealFilter(r.Filter, command)
	if r.Variant != "" {
		r.Variant = Digest(r.Variant)
	}
	r.Extras = concealValues(r.Extras)
	r.Implied = concealValues(r.Implied)
	return r
}

// concealFilter marks a filter that is only a script's name, or an option that byline does not know.
// The digest of any other is followed by the terms of the words with which it picks tests.
func concealFilter(filter, command string) string {
	if filter == "" {
		return ""
	}
	if known := strings.ReplaceAll(filter, vagueMark, ""); strings.HasSuffix(command, known) {
		return vagueMark + Digest(filter)
	}
	if shell.OneOf(command, "tox nox") {
		return Digest(filter) // they pick environments, each of which may run every test
	}
	var values []string
	for word := range strings.FieldsSeq(filter) {
		option, value, _ := strings.Cut(word, "=")
		if strings.HasPrefix(option, "-") && !slices.ContainsFunc(wordsOf(option), leavesOut) {
			word = value
		}
		// A file of settings, or the unit tests, may well take in every test of a change.
		if !strings.Contains(word, "config") && word != "unit" {
			values = append(values, word)
		}
	}
	return strings.Join(append([]string{Digest(filter)}, termsOf(strings.Join(values, " "))...), " ")
}

// afterFirst returns the terms of single words among a run's terms, or in its filter.
func afterFirst(terms string) []string {
	_, rest, _ := strings.Cut(terms, " ")
	return strings.Fields(rest)
}

// wereTypedAlike reports whether two runs had the very same command, in whichever folders.
func wereTypedAlike(a, b *note.Run) bool {
	first, _, _ := strings.Cut(a.Terms, " ")
	return first != "" && strings.HasPrefix(b.Terms, first)
}

func isVague(filter string) bool { return strings.HasPrefix(filter, vagueMark) }

func concealValues(extras []string) []string {
	extras = slices.Compact(slices.Sorted(slices.Values(extras)))
	if text := strings.Join(extras, " "); len(extras) > maxExtras || len(text) > maxExtrasText {
		return []string{Digest(text)}
	}
	for i, extra := range extras {
		if name, value, ok := strings.Cut(extra, "="); ok {
			extras[i] = name + "=" + Digest(value)
		}
	}
	return extras
}

// termsOf returns digests of a command's words, up to the first that leaves tests out.
func termsOf(args string) []string {
	args, _, _ = strings.Cut(args, "!")
	var terms []string
	for _, word := range wordsOf(args) {
		if leavesOut(word) || len(terms) == maxTerms {
			break
		}
		if term := termOf(word); !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

func leavesOut(word string) bool {
	return shell.OneOf(word, "ignore skip exclude deselect not invert")
}

func termOf(word string) string { return Digest(word)[:termLength] }
