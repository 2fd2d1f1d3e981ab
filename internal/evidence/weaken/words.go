package weaken

import (
	"slices"
	"strings"
	"unicode"
)

// words is the names, numbers and words of strings in some code, in lower case.
type words map[string]bool

type tally map[string]int

// common holds the words that tests share whatever they test.
const common = " assert assertequal assertequals assertthat assert_eq assert_equal async await const def do end equal err error errorf " +
	"expect expected fatal fatalf fn func function got if is it let new nil public return self should t test testing to tobe toequal " +
	"true v var void want d q s "

func split(code string) []string {
	return strings.FieldsFunc(strings.ToLower(code), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func wordsIn(code string) words {
	found := words{}
	for _, word := range split(code) {
		if !found[word] && !strings.Contains(common, " "+word+" ") {
			found[word] = true
		}
	}
	return found
}

// body returns a test's code without its name.
func (t test) body() string { return strings.Replace(t.code, t.name, "", 1) }

func (c *change) words(t test) words {
	if c.wordsOf[t.code] == nil {
		c.wordsOf[t.code] = wordsIn(t.body())
	}
	return c.wordsOf[t.code]
}

// share returns how much of an old test is found among some words, from 0 to 1.
// A word weighs less the more of its neighbours had it too.
func (c *change) share(old test, among words) float64 {
	if c.spread[old.path] == nil {
		c.spread[old.path] = c.spreadIn(old.path)
	}
	var found, all int
	for word := range c.words(old) {
		weight := 1000/c.spread[old.path][word] + 1
		all += weight
		if among[word] {
			found += weight
		}
	}
	return float64(found) / float64(max(all, 1))
}

func (c *change) spreadIn(path string) tally {
	spread := tally{}
	for _, t := range c.base {
		if t.path == path {
			for word := range c.words(t) {
				spread[word]++
			}
		}
	}
	return spread
}

// lostWords reports whether a test was rewritten, and not only added to or laid out anew.
func lostWords(old, now test) bool {
	left := tally{}
	for _, word := range split(now.body()) {
		left[word]++
	}
	return slices.ContainsFunc(split(old.body()), func(word string) bool {
		left[word]--
		return left[word] < 0
	})
}
