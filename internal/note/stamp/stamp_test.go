package stamp

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

func TestMain(m *testing.M) { testbed.Seeded(m, 500) }

var key = []byte("0123456789abcdef0123456789abcdef")

func anyStamp(t *rapid.T, text *rapid.Generator[string]) *Stamp {
	s := &Stamp{Text: text.Draw(t, "text"), Emoji: text.Draw(t, "emoji")}
	for _, f := range s.facts() {
		*f.value = text.Draw(t, f.key)
	}
	if rapid.Bool().Draw(t, "verified") {
		s.Verification = &note.Verification{Status: note.Status("s" + text.Draw(t, "status")), Kind: note.Kind(text.Draw(t, "kind")), Own: rapid.Ptr(rapid.Bool(), true).Draw(t, "own")}
	}
	s.Sign(key)
	return s
}

func TestStampSurvivesTheHarness(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyStamp(t, rapid.String())
		call := testbed.Must(Parse(string(testbed.Must(json.Marshal(map[string]string{"text": s.Text, "emoji": s.Emoji})))))
		var decoded any // the harness decodes the arguments, and encodes them in its own way
		testbed.Check(json.Unmarshal([]byte(call.With(s)), &decoded))
		got := testbed.Must(Parse(string(testbed.Must(json.Marshal(decoded)))))
		if !reflect.DeepEqual(&got.Stamp, s) || !got.Holds(key) || got.AgreesWith(s) != nil || got.Holds(key[1:]) {
			t.Fatalf("%+v became %+v", s, got.Stamp)
		}
	})
}

func TestProofFitsOnlyItsOwnStamp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := anyStamp(t, rapid.SampledFrom([]string{"", "a", "aa", "\x00", "\x00\x00\x00\x01a"}))
		b := *a
		fields := append(b.facts(), field{"text", &b.Text}, field{"emoji", &b.Emoji})
		from, to := rapid.SampledFrom(fields).Draw(t, "from"), rapid.SampledFrom(fields).Draw(t, "to")
		*from.value, *to.value = "", *from.value+*to.value
		if rapid.Bool().Draw(t, "drop the verification") {
			b.Verification = nil
		}
		if same := reflect.DeepEqual(a, &b); b.Holds(key) != same {
			t.Fatalf("the proof of %+v holds for %+v: %v", a, b, !same)
		}
	})
}

// The first vector was computed from the definition in docs/dev/stamp.md, without this package.
func TestVectors(t *testing.T) {
	const stamped = `{"text":"hi","_did":"did:plc:a","_turn":"t1","_verification":{"status":"passed","own":true},"_proof":"v1.RgbkV8LQ7wwx-xqlCLd13qqy0_h2wMFUo9xkHLnt4Bw"`
	errProof := errors.New("the proof does not hold")
	for arguments, want := range map[string]error{
		stamped + `}`:                                             nil,
		stamped + `,"emoji":null}`:                                nil,
		stamped + `,"_model":"opus"}`:                             errProof,
		stamped + `,"_did":"did:x:y"}`:                            ErrForged,
		stamped + `,"text":"bye"}`:                                ErrForged,
		stamped + `,"_DID":"did:x:y"}`:                            ErrForged,
		stamped + `,"_model":""}`:                                 ErrForged,
		`{"_verification":"passed"}`:                              ErrForged,
		`{"_verification":{"status":"failed","status":"passed"}}`: ErrForged,
		`{"_verification":{"status":"passed","Own":true}}`:        ErrForged,
	} {
		call, err := Parse(arguments)
		if err == nil && !call.Holds(key) {
			err = errProof
		}
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", arguments, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"text":"hi","emoji":"x"}`)
	f.Add(`{"text":"\ud83d","_did":"d","_verification":{"status":"passed","own":false},"_proof":"v1.x"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		call, err := Parse(arguments)
		var object map[string]json.RawMessage
		if err != nil || json.Unmarshal([]byte(arguments), &object) != nil || object == nil {
			return
		}
		truth := &Stamp{Text: call.Text, Emoji: call.Emoji, DID: "d", Verification: &note.Verification{Status: "passed", Own: new(false)}}
		if truth.Sign(key); call.AgreesWith(truth) != nil {
			return
		}
		stamped := call.With(truth)
		if got, err := Parse(stamped); err != nil || !json.Valid([]byte(stamped)) || !got.Holds(key) {
			t.Fatalf("%q was stamped as %q: %v", arguments, stamped, err)
		}
	})
}
