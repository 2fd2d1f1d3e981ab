package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/hook"
	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
)

func wantRefusal(b *testbed.Bed, turn string, arguments any, reason string) {
	b.T.Helper()
	_, err := b.MCP().Call(b.T.Context(), turn, arguments)
	refusal, ok := errors.AsType[standin.Refusal](err)
	if !ok {
		b.T.Fatalf("%v was not refused: %v", arguments, err)
	}
	wantText(b.T, string(refusal), reason)
}

func TestStampHasTheHarnessFacts(t *testing.T) {
	b := parallelBed(t)
	main := b.Main("s", "claude-opus-5-6[1m]")
	wantEqual(t, "the context", testbed.Must(main.Start()).Output.Context, hook.Nudge)
	outer := beginSub(main, "a")
	inner := beginSub(outer, "b")

	got, turn := stampFor(t, main, "hi")
	want := standin.Fields{"text": "hi", "_did": got["_did"], "_proof": got["_proof"], "_turn": turn, "_model": "claude-opus-5-6", "_effort": "medium"}
	if !maps.Equal(got, want) {
		t.Fatalf("the stamp is %v, want %v", got, want)
	}
	for _, a := range []*standin.Agent{main, outer, inner} {
		b.Post(a, "from "+a.ID)
	}
	b.Run("sync")
	notes := b.Log()
	wantEqual(t, "the main agent's parent", notes[0].Parent, "")
	wantEqual(t, "a's parent", notes[1].Parent, notes[0].DID)
	wantEqual(t, "b's parent", notes[2].Parent, notes[1].DID)
	wantEqual(t, "b's facts", notes[2].Model+" "+notes[2].AgentType+" "+notes[2].Status, "haiku Explore published")
	wantEqual(t, "b's parent in the list of agents", b.Agents()[2].Parent, notes[1].DID)
}

func TestParentIsNeverGuessed(t *testing.T) {
	b := parallelBed(t)
	inner := beginSub(beginSub(begin(b, "s"), "a"), "b")
	orphan := *inner
	orphan.ID = "no-sidecar"
	reply := testbed.Must(orphan.Stamp("t", standin.Fields{"text": "hi"}))
	if strings.Contains(reply.Stdout, "_parent") {
		t.Fatalf("a parent was guessed: %s", reply.Stdout)
	}
	wantText(t, reply.Stdout, "_proof")
	wantText(t, reply.Stderr, "without a parent", "sidecar")
}

func TestHookDeniesForgery(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	sub := beginSub(main, "a")
	whole, turn := stampFor(t, main, "hi")
	altered := maps.Clone(whole)
	altered["text"] = "bye"
	asJSON := func(v any) string { return string(testbed.Must(json.Marshal(v))) }
	for name, c := range map[string]struct {
		agent       *standin.Agent
		turn, input string
	}{
		"another DID":           {sub, turn, fmt.Sprintf(`{"text":"hi","_did":%q}`, whole["_did"])},
		"another model":         {main, turn, `{"text":"hi","_model":"gpt"}`},
		"no value for the key":  {main, turn, `{"text":"hi","_parent":"did:plc:x"}`},
		"an empty value":        {main, turn, `{"text":"hi","_parent":""}`},
		"null":                  {main, turn, `{"text":"hi","_parent":null}`},
		"letter case":           {main, turn, `{"text":"hi","_Model":"opus"}`},
		"an escaped key":        {main, turn, `{"text":"hi","\u005fmodel":"gpt"}`},
		"an unknown key":        {main, turn, `{"text":"hi","_admin":true}`},
		"a repeated key":        {main, turn, `{"text":"hi","_model":"opus","_model":"opus"}`},
		"a pass":                {main, turn, `{"text":"hi","_verification":{"status":"passed"}}`},
		"another agent's stamp": {sub, turn, asJSON(whole)},
		"another call's stamp":  {main, "toolu_other", asJSON(whole)},
		"another note's stamp":  {main, turn, asJSON(altered)},
		"no account":            {b.Main("new", ""), turn, `{"text":"hi","_did":"did:plc:x"}`},
	} {
		out := testbed.Must(c.agent.Stamp(c.turn, json.RawMessage(c.input))).Output
		if out.Decision != "deny" || out.Input != nil || !strings.Contains(out.Reason, "forged") {
			t.Errorf("%s: not denied: %+v", name, out)
		}
	}
	wantEqual(t, "agents", len(b.Agents()), 2)

	b.Config("not toml")
	reply := testbed.Must(main.Stamp(turn, standin.Fields{"text": "hi", "_did": "did:plc:x"}))
	wantEqual(t, "the decision under a bad config", reply.Output.Decision, "deny")
}

func TestHookWiredTwiceGivesOneRecord(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	first, turn := stampFor(t, main, "once")
	beside := testbed.Must(main.Stamp(turn, standin.Fields{"text": "once", "_model": "opus"}))
	main.Model = "another" // a whole stamp stands even if the facts have moved on
	chained := testbed.Must(main.Stamp(turn, first))
	wantEqual(t, "decisions", beside.Output.Decision+chained.Output.Decision, "")
	wantEqual(t, "the chained input", string(chained.Output.Input), string(testbed.Must(json.Marshal(first))))
	server := b.MCP()
	atOnce(6, func(i int) {
		testbed.Must(server.Call(t.Context(), turn, []any{first, beside.Output.Input, chained.Output.Input}[i%3]))
	})
	b.Run("sync")
	wantNotes(b, "once:published")
}

func TestOnlyOurToolIsStamped(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	for tool, ours := range map[string]bool{
		"mcp__plugin_byline_vibescrobble__scrobble": true, "mcp__other__scrobble": false,
		"mcp__plugin_other_vibescrobble__scrobble": false, standin.Tool + "2": false, "Bash": false,
	} {
		reply := testbed.Must(main.Send("PreToolUse", standin.Fields{"tool_name": tool, "tool_input": standin.Fields{"text": "hi"}}))
		wantEqual(t, tool+" is answered", reply.Stdout != "", ours)
		wantEqual(t, tool+" is stamped", strings.Contains(reply.Stdout, "_proof"), ours)
	}
}

func TestServerChecksTheProof(t *testing.T) {
	b := parallelBed(t)
	b.Write("project/go.mod", "module m\n")
	main := begin(b, "s")
	whole, turn := stampFor(t, beginSub(main, "a"), "hi")
	wantRefusal(b, turn, standin.Fields{"text": "hi"}, "hook is missing, failed or timed out, or another hook replaced")
	wantRefusal(b, turn, standin.Fields{"text": "hi", "_did": whole["_did"]}, "proof does not hold")
	for key, value := range (standin.Fields{
		"text": "bye", "emoji": "🎉", "_did": whole["_parent"], "_model": "x", "_effort": "x", "_agent_type": "x",
		"_parent": whole["_did"], "_verification": standin.Fields{"status": "passed"}, "_proof": "v1.x",
	}) {
		changed := maps.Clone(whole)
		changed[key] = value
		wantRefusal(b, turn, changed, "proof does not hold")
		if delete(changed, key); key[0] == '_' {
			wantRefusal(b, turn, changed, "proof does not hold")
		}
	}
	wantNotes(b, "")
}

func TestServerBindsTheStampToItsCall(t *testing.T) {
	b := parallelBed(t)
	whole, _ := stampFor(t, begin(b, "s"), "hi")
	wantRefusal(b, "toolu_other", whole, "another tool call")
	wantNotes(b, "")
	testbed.Must(b.MCP().Call(t.Context(), "", whole)) // a client that sends no call id
	wantEqual(t, "notes", len(b.Log()), 1)
}

func TestServerCreditsTheStampAndNotItsOwnSession(t *testing.T) {
	b := parallelBed(t)
	begin(b, "first")
	b.Env = append(b.Env, "CLAUDE_CODE_SESSION_ID=first")
	b.MCP()
	second := begin(b, "second")
	b.Post(second, "hi")
	wantEqual(t, "the author", b.Log()[0].DID, didOf(t, second))
}

func TestToolSchemaAndLimits(t *testing.T) {
	b := parallelBed(t)
	tools := testbed.Must(b.MCP().ListTools(t.Context(), nil)).Tools
	wantEqual(t, "tools", len(tools), 1)
	wantEqual(t, "alwaysLoad", tools[0].Meta["anthropic/alwaysLoad"], any(true))
	wantEqual(t, "the description", tools[0].Description, hook.Nudge)
	wantEqual(t, "advertised arguments", len(tools[0].InputSchema.(map[string]any)["properties"].(map[string]any)), 2)

	main := begin(b, "s")
	for reason, arguments := range map[string]standin.Fields{
		"text is empty": {"text": " \n"}, "257 characters": {"text": strings.Repeat("é", 257)},
		"2575 bytes": {"text": strings.Repeat("👩‍👩‍👧‍👦", 103)}, "must be a string": {"text": 7},
		"emoji is too long": {"text": "hi", "emoji": "a sentence"}, `unknown argument "Text"`: {"text": "hi", "Text": "bye"},
	} {
		_, err := main.Post(t.Context(), b.MCP(), arguments)
		wantText(t, fmt.Sprint(err), reason)
	}
	longest := strings.Repeat("e\u0301", 255) + "\x00"
	b.Post(main, longest)
	b.Run("sync")
	wantNotes(b, longest+":published")
}

func TestModelComesFromTheAgentsOwnTranscript(t *testing.T) {
	b := parallelBed(t)
	row := func(model string) string { return `{"type":"assistant","message":{"model":"` + model + `"}}` + "\n" }
	main := begin(b, "s")
	sub := beginSub(main, "a")
	main.Model, sub.Model = "", ""
	b.Write(main.Transcript(), row("first")+row("switched")+row("<synthetic>")+`{"type":"assistant","message":{"model":"half`)
	stamp, _ := stampFor(t, main, "hi")
	wantEqual(t, "the main agent's model", stamp["_model"], any("switched"))

	reply := testbed.Must(sub.Stamp("t", standin.Fields{"text": "hi"}))
	wantEqual(t, "a subagent with no transcript has a model", strings.Contains(reply.Stdout, "_model"), false)
	wantText(t, reply.Stderr, "without a model")
	b.Write(sub.Transcript(), row("its-own"))
	stamp, _ = stampFor(t, sub, "hi")
	wantEqual(t, "the subagent's model", stamp["_model"], any("its-own"))
}

func TestTurnJoinsDebugLines(t *testing.T) {
	b := parallelBed(t)
	b.Env = append(b.Env, "BYLINE_DEBUG=1")
	main := begin(b, "s")
	b.Post(main, "hi")
	b.Run("sync")
	var said []string
	turn := "turn=" + b.Log()[0].Turn
	for _, entry := range home.LogSince(b.Home, time.Time{}) {
		if strings.Contains(entry.Message, turn) {
			said = append(said, strings.Fields(entry.Message)[0])
		}
	}
	slices.Sort(said)
	wantEqual(t, "the lines of the turn", strings.Join(said, " "), "journalled published stamped")

	quiet := withEnv(b, "BYLINE_DEBUG=").Main("s", "opus")
	wantEqual(t, "stderr of a stamp", testbed.Must(quiet.Stamp("t", standin.Fields{"text": "hi"})).Stderr, "")
}
