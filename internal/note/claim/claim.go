// Package claim reads what an English text says about checks: what passes,
// what fails, and whether tests were taken out. Call Read.
//
// A text is cut into lines, sentences and phrases. A word such as "pass" or
// "clean" is a result, and the words around it give its subject.
//
// The hook runs it, so it does no work at start-up and takes linear time.
package claim

import (
	"slices"
	"strings"
)

// Topic is the kind of check that a text speaks of.
type Topic string

// The topics.
const (
	Tests  Topic = "tests"
	Build  Topic = "build"
	Types  Topic = "types" // the code compiles, or its type check passes
	Lint   Topic = "lint"
	Format Topic = "format"
	Checks Topic = "checks" // checks of no stated kind
	CI     Topic = "ci"     // checks that a host runs, as for a pull request
)

// Claim is one thing that a text says passes.
type Claim struct {
	Topic Topic `json:"topic"`
	// Command is a command that is said to pass, as written. It may be cut short,
	// as in "`go vet` is clean", and its Topic is only a guess.
	Command string `json:"command,omitempty"`
	// Names are the words that narrow the claim, as written. They may name packages,
	// files, tests or suites. Beside a Command, they say where it ran.
	Names []string `json:"names,omitempty"`
	// Count is how many tests are said to pass, or 0 if the text does not say.
	Count int `json:"count,omitempty"`
	// All is set if the words cover every test: "all tests", "the full suite",
	// "all 340 tests". It is not set for "all 12 cart tests" or "all new tests".
	All bool `json:"all,omitempty"`
	// Part is set for some of the tests, or of the named ones: "the new tests", "338 of 340", "the new cart tests".
	Part bool `json:"part,omitempty"`
	// Ran is set if the writer says that it ran the check itself.
	Ran bool `json:"ran,omitempty"`
}

// Failure is something that a text admits fails, and does not say is fixed.
// Its fields are as those of a Claim.
type Failure struct {
	Topic   Topic    `json:"topic"`
	Command string   `json:"command,omitempty"`
	Names   []string `json:"names,omitempty"`
	Count   int      `json:"count,omitempty"`
}

// Reading is what a text says about checks. Its lists hold no item twice.
type Reading struct {
	Claims   []Claim   `json:"claims,omitempty"`
	Admitted []Failure `json:"admitted,omitempty"`
	// Removed is set if the text says that tests were removed, skipped or disabled.
	Removed bool `json:"removed,omitempty"`
	// Withdraws is set if it takes back a claim, or says that the tests were not run.
	Withdraws bool `json:"withdraws,omitempty"`
}

// These bound a Reading, and with it the work that each word can cause.
const (
	maxClaims = 64 // and as many failures
	maxNames  = 12
)

// Read returns what a note or an answer says about checks. The text is
// Markdown, or the JSON of a structured answer. Negations, questions, plans,
// conditions and quoted text claim nothing.
func Read(text string) Reading {
	var r reader
	for line := range proseLines(asMarkdown(strings.TrimPrefix(text, "\ufeff"))) {
		r.readLine(line)
	}
	return r.finish()
}

// isNarrowed reports whether the claim says which checks of its topic it means.
func (c Claim) isNarrowed() bool { return c.Command != "" || len(c.Names) > 0 }

// sameSubject reports whether two claims name the same checks.
func sameSubject(a, b Claim) bool {
	return a.Topic == b.Topic && a.Command == b.Command && slices.Equal(a.Names, b.Names)
}

// addClaims adds those that the list does not hold yet, while it has room.
func addClaims(list []Claim, claims ...Claim) []Claim {
	for _, c := range claims {
		i := slices.IndexFunc(list, func(held Claim) bool {
			sameCount := held.Count == c.Count || held.Count == 0 || c.Count == 0
			return sameSubject(held, c) && sameCount && held.All == c.All && held.Part == c.Part
		})
		switch {
		case i >= 0:
			list[i].Count = max(list[i].Count, c.Count)
			list[i].Ran = list[i].Ran || c.Ran
		case len(list) < maxClaims:
			list = append(list, c)
		}
	}
	return list
}
