package stamp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// AwaitTool is the MCP tool with which an agent waits for an outside run.
const AwaitTool = "await_run"

// Await is the arguments of a call to AwaitTool. The model gives Source and Run,
// and the hook adds the rest.
type Await struct {
	Source, Run string

	Agent string // the key of the agent that waits
	Turn  string
	Proof string
}

func (a *Await) reserved() []field {
	return []field{{"_agent", &a.Agent}, {"_turn", &a.Turn}, {proofKey, &a.Proof}}
}

// ParseAwait reads a JSON object. It fails with ErrForged as Parse does, and
// with another error if the model's own arguments are not the two that it may give.
func ParseAwait(arguments string) (Await, error) {
	var a Await
	var invalid error
	err := members(gjson.Parse(arguments), func(key string, value gjson.Result) error {
		switch {
		case strings.HasPrefix(key, "_"):
			return setString(a.reserved(), key, value)
		case key == "source" && value.Type == gjson.String:
			a.Source = value.Str
		case key == "run" && value.Type == gjson.String:
			a.Run = value.Str
		case key == "run" && value.Type == gjson.Number: // many run ids are numbers
			a.Run = value.Raw
		case key == "source" || key == "run":
			invalid = fmt.Errorf("%s must be a string", key)
		default:
			invalid = fmt.Errorf("unknown argument %.40q: pass only source and run", key)
		}
		return nil
	})
	if err != nil {
		return Await{}, err
	}
	if invalid == nil && (a.Source == "" || a.Run == "") {
		invalid = errors.New("source and run are both needed")
	}
	return a, invalid
}

// SignedFor returns the call as the hook stamps it for an agent. It fails, with
// ErrForged, if the call already says anything else.
func (a Await) SignedFor(agent, turn string, key []byte) (Await, error) {
	truth := Await{Source: a.Source, Run: a.Run, Agent: agent, Turn: turn}
	truth.Proof = truth.prove(key)
	want := truth.reserved()
	for i, f := range a.reserved() {
		if *f.value != "" && *f.value != *want[i].value {
			return Await{}, forged(f.key, "is not what the harness reports")
		}
	}
	return truth, nil
}

// Holds reports, in constant time, whether the proof is right for every other field.
func (a Await) Holds(key []byte) bool { return hmac.Equal([]byte(a.Proof), []byte(a.prove(key))) }

// prove starts with the tool's name, so a note's proof is never a wait's.
func (a Await) prove(key []byte) string {
	sum := digest(hmac.New(sha256.New, key), []string{AwaitTool, proofVersion, a.Source, a.Run, a.Agent, a.Turn})
	return proofVersion + "." + base64.RawURLEncoding.EncodeToString(sum)
}

// Arguments returns the call's arguments, as JSON.
func (a Await) Arguments() string {
	own := []field{{"source", &a.Source}, {"run", &a.Run}}
	return setFields("{}", append(own, a.reserved()...))
}
