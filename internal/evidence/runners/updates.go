package runners

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// UpdatesSnapshots reports whether a variable with this value tells tests to
// rewrite their snapshots or golden files, as UPDATE_SNAPSHOTS=1 and INSTA_UPDATE=always do.
func UpdatesSnapshots(name, value string) bool {
	const (
		verbs = "UPDATE REGEN REGENERATE REWRITE OVERWRITE ACCEPT BLESS"
		nouns = "SNAP SNAPS SNAPSHOT SNAPSHOTS GOLDEN GOLDENS EXPECT EXPECTED INSTA FIXTURES BASELINE BASELINES TESTDATA TRYBUILD"
	)
	value = strings.ToLower(value)
	if value == "" || shell.OneOf(value, "0 false no off none") {
		return false
	}
	if shell.OneOf(name, verbs) {
		return true
	}
	words := strings.Split(name, "_")
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return shell.OneOf(word, list) })
	}
	return has(nouns) && (has(verbs) || value == "overwrite")
}
