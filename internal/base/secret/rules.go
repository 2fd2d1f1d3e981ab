package secret

import (
	_ "embed" // for the rules
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// The rules of the gitleaks release that go.mod requires. They are copied out of
// that module because linking its config package would slow every command's start.
//
//go:generate go run ../../dev/tools/secretrules
//go:embed gitleaks/gitleaks.toml
var gitleaksRules string

// The rules of betterleaks for newer keys, in gitleaks' format.
//
//go:embed betterleaks/prefixed.toml
var betterleaksRules string

//go:embed own.toml
var ownRules string

// ruleSet is a file of rules, in gitleaks' format.
type ruleSet struct {
	Allowlist *allowlist // for every rule in the file
	Rules     []*rule
}

type rule struct {
	ID          string
	Regex       string
	SecretGroup int      // zero means the first group that matched, or else the whole match
	Entropy     float64  // a secret has more than this, in bits for each character
	Keywords    []string // in lower case; a text without any cannot match
	Path        string   // a rule for some files only, which never applies here
	Allowlists  []*allowlist

	// skipsNames stands in for betterleaks' filters, which tell a key from a name such as "lip_sync_frame_buffer".
	skipsNames bool

	compile  sync.Once
	compiled *regexp.Regexp
}

// allowlist describes matches that are not secrets.
type allowlist struct {
	Condition   string // "AND" if the path must match as well
	Paths       []string
	RegexTarget string // "match", "line", or by default the secret
	Regexes     []string
	Stopwords   []string

	compile  sync.Once
	compiled []*regexp.Regexp
}

var (
	loadRules   sync.Once
	loadedRules []*rule
)

func rules() []*rule {
	loadRules.Do(func() {
		newer := parseRules(betterleaksRules)
		for _, r := range newer {
			r.skipsNames = true
		}
		loadedRules = slices.Concat(parseRules(ownRules), parseRules(gitleaksRules), newer)
	})
	return loadedRules
}

func parseRules(file string) []*rule {
	var set ruleSet
	if err := toml.Unmarshal([]byte(file), &set); err != nil {
		panic(err) // the files are embedded, and a test reads them
	}
	for _, r := range set.Rules {
		if set.Allowlist != nil {
			r.Allowlists = append(r.Allowlists, set.Allowlist)
		}
	}
	return slices.DeleteFunc(set.Rules, func(r *rule) bool { return r.Path != "" })
}

const (
	// Many rules start with nameStart, which makes them ten times slower. It is
	// left out of the pattern, and added to each match afterwards.
	nameStart    = `[\w.-]{0,50}?`
	maxNameStart = 50

	// gitleaks reads code. In prose, punctuation also ends a secret.
	endInCode        = `(?:[\x60'"\s;]|\\[nr]|$)`
	endInBetterleaks = `(?:\\?['"\x60]|[\s;]|\\[nr]|$)`
	endInProse       = `(?:[\x60'"\s;.,:!?&*|)\]}<>]|[^\x00-\x7f]|\\[nr"]|$)`
)

func (r *rule) pattern() *regexp.Regexp {
	r.compile.Do(func() {
		r.compiled = regexp.MustCompile(strings.NewReplacer(nameStart, "", endInCode, endInProse, endInBetterleaks, endInProse).Replace(r.Regex))
	})
	return r.compiled
}

// candidate is a match of a rule, which may yet prove harmless.
type candidate struct {
	text                 string
	matchStart, matchEnd int
	start, end           int // of the secret within the match
}

func (c candidate) secret() string { return c.text[c.start:c.end] }

// before returns the part of the match that leads up to the secret.
func (c candidate) before() string { return c.text[c.matchStart:c.start] }

// line returns the match with the rest of its line, as far as that is near.
func (c candidate) line() string {
	const near = 200
	left, right := c.text[max(0, c.matchStart-near):c.matchStart], c.text[c.end:min(len(c.text), c.end+near)]
	right, _, _ = strings.Cut(right, "\n")
	return left[strings.LastIndexByte(left, '\n')+1:] + c.text[c.matchStart:c.end] + right
}

func (r *rule) find(text string) []Finding {
	var found []Finding
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		c := r.candidate(text, groups)
		if !r.isHarmless(c) {
			found = append(found, Finding{Kind: r.ID, Start: c.start, End: c.end})
		}
	}
	return found
}

func (r *rule) isHarmless(c candidate) bool {
	value := c.secret()
	switch {
	case value == "":
		return true
	case r.Entropy > 0 && entropy(value) <= r.Entropy:
		return true
	case r.skipsNames && isName(value):
		return true
	case r.ID == argumentKind && !couldBePassword(value):
		return true
	case r.ID == prefixedKind && !isRandom(value):
		return true
	case isPublicName(r.ID, c):
		return true
	}
	return slices.ContainsFunc(r.Allowlists, func(a *allowlist) bool { return a.allows(c) })
}

func (r *rule) candidate(text string, groups []int) candidate {
	c := candidate{text: text, matchStart: groups[0], matchEnd: groups[1], start: groups[0], end: groups[1]}
	for group := max(r.SecretGroup, 1); 2*group < len(groups); group++ {
		if start, end := groups[2*group], groups[2*group+1]; start < end {
			c.start = start
			c.end = end
			break
		}
	}
	c.end = c.start + len(strings.TrimRight(c.secret(), ".")) // a sentence's full stop
	if strings.Contains(r.Regex, nameStart) {
		left := text[max(0, c.matchStart-maxNameStart):c.matchStart]
		c.matchStart -= len(left) - len(strings.TrimRightFunc(left, isNameRune))
	}
	return c
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '.' || r == '-'
}

func (a *allowlist) allows(c candidate) bool {
	if a.Condition == "AND" && len(a.Paths) > 0 {
		return false
	}
	a.compile.Do(func() {
		for _, regex := range a.Regexes {
			a.compiled = append(a.compiled, regexp.MustCompile(regex))
		}
	})
	target := c.secret()
	switch a.RegexTarget {
	case "match":
		target = c.text[c.matchStart:c.matchEnd]
	case "line":
		target = c.line()
	}
	return containsAny(strings.ToLower(c.secret()), a.Stopwords) ||
		slices.ContainsFunc(a.compiled, func(re *regexp.Regexp) bool { return re.MatchString(target) })
}

// entropy returns the Shannon entropy of a text's bytes.
func entropy(text string) float64 {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
