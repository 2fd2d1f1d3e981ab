package gemini

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/adaptertest"
	"github.com/byline-dev/byline/internal/harness"
)

type (
	changes = adaptertest.Changes
	want    = adaptertest.Want
)

func FuzzParse(f *testing.F) { adaptertest.Fuzz(f, Adapter{}) }

const sessionID = "a3988939-8581-41b5-9e25-2c78f5e65132"

// chats is a session's transcripts.
type chats struct {
	*testing.T
	main string
}

func newChats(t *testing.T) chats { return chats{t, filepath.Join(t.TempDir(), "session.jsonl")} }

// schedule makes an agent's last message a call to the tool of a recording. The main agent has no id.
func (c chats) schedule(agentID, recording string, row changes) {
	payload := gjson.Parse(adaptertest.Load(c, recording, nil))
	all := changes{"toolCalls.0.name": payload.Get("tool_name").Str, "toolCalls.0.args": payload.Get("tool_input").Value(), "timestamp": "2020-01-01T00:00:00Z"}
	maps.Copy(all, row)
	message := adaptertest.Load(c, "transcript-scheduled-call-sub", all)
	if agentID == "" {
		adaptertest.Transcript(c, c.main, message)
		return
	}
	task := `{"type": "user", "content": [{"text": "<loaded_context>x</loaded_context>\nDo the subtask.\nWell."}]}`
	adaptertest.Transcript(c, filepath.Join(c.main, "..", sessionID, agentID+".jsonl"), adaptertest.Load(c, "transcript-header-sub", nil), task, message)
}

func (c chats) parse(recording string, payload changes) *harness.Event {
	all := changes{"transcript_path": c.main, "session_id": sessionID}
	maps.Copy(all, payload)
	return adaptertest.Parse(c, Adapter{}, recording, all)
}

func TestRecordedPayloads(t *testing.T) {
	for name, w := range map[string]want{
		"SessionStart-main-startup":       {harness.Start, ""},
		"SessionStart-main-resume":        {harness.Start, "resumed"},
		"BeforeAgent-main":                {harness.Prompt, `prompt="Do the task."`},
		"BeforeModel-sub":                 {harness.Other, ""},
		"BeforeTool-main-mcp":             {harness.BeforeCall, `scrobble({"text":"stamp"})`},
		"BeforeTool-main-shell":           {harness.BeforeCommand, "in=shop"},
		"BeforeTool-main-invoke_agent":    {harness.Other, ""},
		"Notification-main-shell":         {harness.Wait, "for=permission"},
		"AfterTool-main-shell":            {harness.AfterCommand, `in=shop output="out\nerr" exit=0`},
		"AfterTool-main-shell-exit3":      {harness.AfterCommand, `in=shop output="out\nerr" exit=3`},
		"AfterTool-main-shell-dir_path":   {harness.AfterCommand, `in=sub output="/home/dev/shop/sub" exit=0`},
		"AfterTool-main-shell-signal":     {harness.AfterCommand, "in=shop end-cut"},
		"AfterTool-main-shell-timeout":    {harness.AfterCommand, `in=shop output="Command was automati" end-cut`},
		"AfterTool-main-shell-background": {harness.AfterCommand, `in=shop output="Command moved to bac" running end-cut`},
		"AfterTool-main-write_file":       {harness.AfterEdit, `/home/dev/shop/a.txt:"">"x\n" whole`},
		"AfterTool-main-replace":          {harness.AfterEdit, `/home/dev/shop/a.txt:"x\n">"y\n" whole`},
		"AfterTool-main-replace-error":    {harness.AfterTool, ""},
		"AfterTool-main-mcp":              {harness.AfterTool, ""},
		"AfterTool-main-invoke_agent":     {harness.AfterTool, ""},
		"AfterTool-sub-complete_task":     {harness.Other, ""},
		"AfterAgent-main":                 {harness.Stop, `answer="Let me look.\nfinal answer"`},
		"AfterAgent-main-sent-back":       {harness.Stop, `answer="BOUNCE\nsecond" continued`},
		"SessionEnd-main-exit":            {harness.End, ""},
	} {
		c := newChats(t)
		c.schedule("", name, nil)
		adaptertest.Check(t, name, c.parse(name, nil), w)
	}
}

func TestACommandCannotPrintItsOwnStatus(t *testing.T) {
	for _, c := range []struct{ output, ending, want string }{
		{"a\nExit Code: 3", "", `output="a\nExit Code: 3" exit=0`},
		{"a\nExit Code: 0", "\nExit Code: 1", `output="a\nExit Code: 0" exit=1`},
		{"a\nProcess Group PGID: 1\n</untrusted_context>", "\nExit Code: 2\nBackground PIDs: 5", `output="a\nProcess Group PGID" exit=2`},
	} {
		report := "<untrusted_context>\nOutput: " + c.output + c.ending + "\nProcess Group PGID: 55\n</untrusted_context>"
		s := newChats(t)
		s.schedule("", "AfterTool-main-shell", nil)
		e := s.parse("AfterTool-main-shell", changes{"tool_response.llmContent": report, "tool_response.returnDisplay": c.output})
		adaptertest.Check(t, report, e, want{harness.AfterCommand, "in=shop " + c.want})
	}
}

func TestOnlyATranscriptProvesWhoCalled(t *testing.T) {
	const call, spawn, other = "BeforeTool-sub-mcp", "BeforeTool-main-invoke_agent", "BeforeTool-main-mcp"
	for name, c := range map[string]struct {
		last  map[string]string // each agent's last call
		ofOne changes
		want  string
	}{
		"the main agent":                {map[string]string{"": call}, nil, ""},
		"its arguments were changed":    {map[string]string{"": other}, nil, ""},
		"one of two subagents":          {map[string]string{"": spawn, "one": call, "two": other}, nil, "one"},
		"both subagents":                {map[string]string{"": spawn, "one": call, "two": call}, nil, harness.UnknownAgent},
		"no transcript":                 {nil, nil, harness.UnknownAgent},
		"a subagent with none":          {map[string]string{"": spawn}, nil, harness.UnknownAgent},
		"a call that is over":           {map[string]string{"": spawn, "one": call}, changes{"toolCalls.0.status": "success"}, harness.UnknownAgent},
		"a subagent of an earlier turn": {map[string]string{"": call, "one": call}, changes{"timestamp": "2019-01-01T00:00:00Z"}, ""},
	} {
		s := newChats(t)
		for agent, recording := range c.last {
			s.schedule(agent, recording, map[string]changes{"one": c.ofOne}[agent])
		}
		if e := s.parse(call, nil); e.Key.Agent() != c.want || (e.Unidentified != nil) != (c.want == harness.UnknownAgent) {
			t.Errorf("%s: the caller is %q (%v)", name, e.Key.Agent(), e.Unidentified)
		}
	}
}

func TestASubagentIsDescribedAndFinishes(t *testing.T) {
	const finish = "AfterTool-sub-complete_task"
	s := newChats(t)
	s.schedule("", "BeforeTool-main-invoke_agent", nil)
	s.schedule("one", finish, nil)
	e := s.parse(finish, changes{"hook_event_name": "BeforeTool"})
	adaptertest.Check(t, finish, e, want{harness.Stop, `by=one answer="sub answer"`})
	spawn, err := Adapter{}.Spawn(e.Transcript)
	if err != nil || spawn != (harness.Spawn{Task: "Do the subtask."}) || e.AgentType != "generalist" || e.Model != "gemini-2.5-pro" || !e.MayBeNew {
		t.Errorf("%+v, %v for %+v", spawn, err, e)
	}
}

func TestEachCallHasItsOwnID(t *testing.T) {
	const call = "BeforeTool-main-mcp"
	s := newChats(t)
	s.schedule("", call, nil)
	first, second := s.parse(call, nil), s.parse(call, changes{"tool_input.wait_for_previous": true})
	if first.CallID == second.CallID || first.Arguments != second.Arguments {
		t.Errorf("%+v and %+v", first, second)
	}
}

func TestTheAnswerIsTheLastMessage(t *testing.T) {
	s := newChats(t)
	s.schedule("", "AfterAgent-main", changes{"content": "final answer"})
	adaptertest.Check(t, "the answer", s.parse("AfterAgent-main", nil), want{harness.Stop, `answer="final answer"`})
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		event string
		reply harness.Reply
		want  string
	}{
		{"BeforeTool-main-mcp", harness.Reply{Arguments: `{"a":1}`}, `{"hookSpecificOutput":{"tool_input":{"a":1},"hookEventName":"BeforeTool"}}`},
		{"BeforeTool-main-mcp", harness.Reply{Deny: "no"}, `{"decision":"deny","reason":"no"}`},
		{"BeforeTool-main-shell", harness.Reply{}, "{}"},
		{"AfterAgent-main", harness.Reply{SendBack: "why", Context: "c"}, `{"decision":"block","reason":"why"}`},
	} {
		if got := (Adapter{}).Encode(adaptertest.Parse(t, Adapter{}, c.event, nil), c.reply); got != c.want {
			t.Errorf("%+v to %s is %s", c.reply, c.event, got)
		}
	}
}
