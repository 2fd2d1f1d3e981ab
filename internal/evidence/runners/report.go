package runners

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// StaleReplay is the reason for which a replay from a cache proves nothing.
const StaleReplay = "a package's result was replayed from a cache, although a package that it depends on has changed"

// Report is how a runner tells what became of its tests. Its patterns pick out
// what they find with named groups. A place is a package or a file, as printed.
type Report struct {
	// Counts has the groups "passed", "failed" and "skipped", or "total" in place
	// of "passed". A group that holds a word and no number counts as one test.
	Counts Pattern
	// First is the line that opens the counts, if they take several lines.
	First Pattern
	// Scattered says that the counts are spread over the output, so that only all of it shows them.
	Scattered bool

	// Heading has the "place" of the lines after it. Without that group, it ends the heading before it.
	Heading Pattern
	// Failing has the "test" that failed, as its source names it, or its "place", or both.
	Failing Pattern
	// Passing has the "place" that passed, unless a Heading gave it.
	Passing Pattern
	// PassingIsPartial says that Passing speaks for only some of the tests in its place.
	PassingIsPartial bool

	// Replayed has a "place" whose result came from a cache, and Executed one that really ran.
	// Executed also has the group "uncached" if the cache was not asked.
	Replayed Pattern
	Executed Pattern
	// Hides is a line that says that some task's output is not shown.
	Hides Pattern
	// CacheCounts has the number of "replayed" or of "executed" tasks, and their "total".
	CacheCounts Pattern
}

// Results is what some lines say of one runner's tests.
type Results struct {
	Counts    *note.Counts // nil if the lines hold none
	Failing   []string
	FailingIn []string
	PassingIn []string
	Replayed  []string
	Missed    []string // the places that were looked for in a cache, and really ran
	// AllReplayed is the runner's own word on whether every task came from a cache, or nil.
	AllReplayed *bool
}

// Read returns what lines say. If the runner ran only once, then only its last
// summary counts, since tests that start a runner print its summary too.
func (r *Report) Read(lines []string, once bool) Results {
	if r == nil {
		return Results{}
	}
	results := Results{Counts: r.count(lines, once)}
	r.readPlaces(lines, &results)
	r.readReplays(lines, &results)
	return results
}

func (r *Report) count(lines []string, once bool) *note.Counts {
	opens := cmp.Or(r.First, r.Counts)
	var sums map[string]int
	for _, line := range lines {
		startsOver := sums == nil || once && !r.Scattered
		if startsOver && opens.Match(line) {
			sums = map[string]int{}
		}
		if sums == nil {
			continue
		}
		for name, text := range r.Counts.groups(line) {
			sums[name] += number(text)
		}
	}
	if sums == nil {
		return nil
	}
	counts := note.Counts{Passed: sums["passed"], Failed: sums["failed"], Skipped: sums["skipped"]}
	if total, ok := sums["total"]; ok {
		counts.Passed = max(0, total-counts.Failed-counts.Skipped)
	}
	return &counts
}

// number returns the value of a group of Counts.
func number(text string) int {
	const most = 1 << 20 // so that no sum overflows
	if strings.Trim(text, "0123456789") != "" {
		return 1
	}
	n, _ := strconv.Atoi(text) // too many digits give the largest int
	return min(n, most)
}

func (r *Report) readPlaces(lines []string, results *Results) {
	heading := ""
	placed := map[string]bool{} // the lines that name a failure and its place
	for _, line := range lines {
		if r.Heading.Match(line) {
			heading = r.Heading.group(line, "place")
		}
		if r.Failing.Match(line) {
			place := cmp.Or(r.Failing.group(line, "place"), heading)
			test := r.Failing.group(line, "test")
			results.Failing = withName(results.Failing, test)
			results.FailingIn = withName(results.FailingIn, place)
			if place != "" {
				placed[place+" "+test] = true
			}
		} else if r.Passing.Match(line) {
			results.PassingIn = withName(results.PassingIn, cmp.Or(r.Passing.group(line, "place"), heading))
		}
	}
	everyFailurePlaced := results.Counts != nil && results.Counts.Failed <= len(placed)
	if r.PassingIsPartial && !everyFailurePlaced {
		results.PassingIn = nil
	}
	results.PassingIn = slices.DeleteFunc(results.PassingIn, func(place string) bool {
		return slices.Contains(results.FailingIn, place)
	})
}

// readReplays goes by the last line about each place, since a package's build comes before its tests.
func (r *Report) readReplays(lines []string, results *Results) {
	for _, line := range lines {
		if r.Replayed.Match(line) {
			results.Replayed = withName(results.Replayed, r.Replayed.group(line, "place"))
		} else if r.Executed.Match(line) {
			place := r.Executed.group(line, "place")
			if r.Executed.group(line, "uncached") == "" {
				results.Missed = withName(results.Missed, place)
			}
			results.Replayed = slices.DeleteFunc(results.Replayed, func(other string) bool { return other == place })
		}
		if r.CacheCounts.Match(line) {
			total := r.CacheCounts.group(line, "total")
			all := r.CacheCounts.group(line, "replayed") == total || r.CacheCounts.group(line, "executed") == "0"
			soFar := results.AllReplayed == nil || *results.AllReplayed
			results.AllReplayed = new(soFar && all && total != "0")
		}
	}
}

// withName adds a name to a list, unless it is empty or is there already.
func withName(list []string, name string) []string {
	name = strings.TrimSpace(name)
	if name == "" || slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}
