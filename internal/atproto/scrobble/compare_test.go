package scrobble

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestVouchesOnlyForWhatWasSigned(t *testing.T) {
	const signed = `{"text":"hi","model":"m","byline":{"version":1,"tree":"t","verification":{"status":"failed","own":true}}}`
	decode := func(text string) (r Record) {
		testbed.Check(json.Unmarshal([]byte(text), &r))
		return r
	}
	for _, c := range []struct {
		field string
		shown any // nil leaves it out
		want  bool
	}{
		{"text", "hi", true},
		{"byline.later", "x", true},
		{"byline.verification.later", "x", true},
		{"byline.version", 2, true},
		{"byline.tree", nil, true},
		{"byline.tree", "other", false},
		{"text", "bye", false},
		{"model", nil, false},
		{"parent", "did:plc:x", false},
		{"byline.verification", nil, false},
		{"byline.verification", "failed", false},
		{"byline.verification.status", "passed", false},
		{"byline.verification.own", false, false},
	} {
		if got := Vouches(decode(signed), decode(testbed.Must(sjson.Set(signed, c.field, c.shown)))); got != c.want {
			t.Errorf("with %s shown as %v: got %v", c.field, c.shown, got)
		}
	}
}
