package scrobble

import (
	"fmt"
	"slices"
	"strings"
)

// firstFields are those of the first release's notes. Every release signs each
// of them if it is known, so the lack of one is itself a signed statement.
var firstFields = strings.Fields(`$type text emoji createdAt model agentType parent byline byline.turn byline.effort byline.verification
	byline.verification.status byline.verification.kind byline.verification.scope byline.verification.command byline.verification.own`)

// Vouches reports whether a signed record bears out the record that this release
// would make of the same entry. A later field that only one of them has is no
// difference: the entry was published before it existed, or by a later release.
func Vouches(signed, shown Record) bool { return agree("", signed, shown) }

func agree(prefix string, signed, shown Record) bool {
	for _, record := range []Record{signed, shown} {
		for key := range record {
			if !agreeOn(prefix+key, signed[key], shown[key]) {
				return false
			}
		}
	}
	return true
}

func agreeOn(field string, signed, shown any) bool {
	if field == "byline.version" || field == "version" {
		return true
	}
	if signed == nil || shown == nil {
		return !slices.Contains(firstFields, field)
	}
	signedObject, signedIsObject := signed.(Record)
	shownObject, shownIsObject := shown.(Record)
	if signedIsObject && shownIsObject {
		return agree(field+".", signedObject, shownObject)
	}
	// A decoded record has plain strings where a built one may have named types.
	return fmt.Sprint(signed) == fmt.Sprint(shown)
}
