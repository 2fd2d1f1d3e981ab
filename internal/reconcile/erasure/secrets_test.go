package erasure

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/evidence"
)

// A new member that holds text must be scanned for secrets, or be listed here with the reason why not.
func TestEveryTextInTheLedgerIsScannedOrExcused(t *testing.T) {
	excused := slices.Concat(
		strings.Fields("id session_id agent_id parent tree near left commit base"),               // ids
		strings.Fields("terms filter variant extras implied"),                                    // values are digests
		strings.Fields("args output"),                                                            // dropped before they are stored
		strings.Fields("kind scope family skips tests result basis freshness how reason unseen"), // byline's own words
		strings.Fields("root module outside path branch"),                                        // places in the user's repository
	)
	members := textMembers(reflect.TypeFor[evidence.Event](), "")
	if !slices.Contains(members, "failing") {
		t.Fatalf("found only these members: %v", members)
	}
	for _, member := range members {
		if !slices.Contains(rawMembers, member) && !slices.Contains(excused, member) {
			t.Errorf("the member %q is neither in rawMembers nor excused", member)
		}
	}
}

// textMembers returns the JSON names of the strings in a type, which is that of the named member.
func textMembers(kind reflect.Type, member string) []string {
	switch kind.Kind() {
	case reflect.String:
		return []string{member}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return textMembers(kind.Elem(), member)
	case reflect.Struct:
		var members []string
		for field := range kind.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" {
				members = append(members, textMembers(field.Type, name)...)
			}
		}
		return members
	default:
		return nil
	}
}
