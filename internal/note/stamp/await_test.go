package stamp

import (
	"errors"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAnAwaitsProofCoversEveryField(t *testing.T) {
	key := []byte("key")
	call, err := Await{Source: "ci", Run: "1"}.SignedFor("s+a", "toolu_1", key)
	if err != nil || !call.Holds(key) || call.Holds([]byte("other")) {
		t.Fatalf("got %+v, %v", call, err)
	}
	for _, value := range []*string{&call.Source, &call.Run, &call.Agent, &call.Turn} {
		was := *value
		*value += "2"
		if call.Holds(key) {
			t.Errorf("it holds for %+v", call)
		}
		*value = was
	}
	if again, err := call.SignedFor("s+a", "toolu_1", key); err != nil || again != call {
		t.Errorf("a hook that is wired twice gave %+v, %v", again, err)
	}
	if _, err := call.SignedFor("other", "toolu_1", key); !errors.Is(err, ErrForged) {
		t.Errorf("another agent's stamp gave %v", err)
	}
}

func FuzzParseAwait(f *testing.F) {
	f.Add(`{"source":"ci","run":8841}`)
	f.Add(`{"source":"ci","run":"1","_agent":"s","run":"2"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		call, err := ParseAwait(arguments)
		if err != nil || !gjson.Valid(arguments) {
			return
		}
		key := []byte("key")
		signed, err := call.SignedFor("s", "toolu_1", key)
		if err != nil {
			return
		}
		// Invalid UTF-8 is replaced on the way, and then the proof must fail.
		received, err := ParseAwait(signed.Arguments())
		if err != nil || received.Agent != "s" || received.Holds(key) != (received == signed) {
			t.Errorf("%+v came back as %+v, %v", signed, received, err)
		}
	})
}
