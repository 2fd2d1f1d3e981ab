package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/adaptertest"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note/activity"
)

type (
	changes = adaptertest.Changes
	want    = adaptertest.Want
)

func FuzzParse(f *testing.F) { adaptertest.Fuzz(f, Adapter{}) }

func TestRecordedPayloads(t *testing.T) {
	for name, w := range map[string]want{
		"SessionStart-main-startup":   {harness.Start, ""},
		"SessionStart-main-ephemeral": {harness.Start, ""},
		"SessionStart-main-resume":    {harness.Start, "resumed"},
		"SubagentStart-nested":        {harness.Start, "by=01a2"},
		"UserPromptSubmit-main":       {harness.Prompt, `prompt="Do the task."`},
		"PreToolUse-main-mcp":         {harness.BeforeCall, `scrobble({"text":"stamp"})`},
		"PreToolUse-nested-mcp":       {harness.BeforeCall, `by=01a2 scrobble({"text":"stamp nested"})`},
		"PreToolUse-main-Bash":        {harness.BeforeCommand, "in=shop"},
		"PreToolUse-main-apply_patch": {harness.Other, ""},
		"PermissionRequest-main-Bash": {harness.Wait, "for=permission"},
		// With no transcript there is no exit status.
		"PostToolUse-main-Bash-exit3":            {harness.AfterCommand, `in=shop output="out\nerr"`},
		"PostToolUse-main-Bash-workdir":          {harness.AfterCommand, `in=.git output="/home/dev/shop/.git"`},
		"PostToolUse-sub-Bash":                   {harness.AfterCommand, "by=01a2 in=shop"},
		"PostToolUse-main-apply_patch-add":       {harness.AfterEdit, `/home/dev/shop/a.txt:"">"x\n" whole`},
		"PostToolUse-main-apply_patch-update":    {harness.AfterEdit, `/home/dev/shop/a.txt:"x\n">"y\n"`},
		"PostToolUse-main-apply_patch-via-shell": {harness.AfterEdit, `/home/dev/shop/b.txt:"">"x\n" whole`},
		"PostToolUse-main-mcp":                   {harness.AfterTool, ""},
		"PostToolUse-main-spawn_agent":           {harness.AfterTool, ""},
		"Interrupt-main":                         {harness.Idle, ""},
		"Stop-main":                              {harness.Stop, `answer="final answer"`},
		"Stop-main-sent-back":                    {harness.Stop, `answer="second" continued`},
		"SubagentStop-nested":                    {harness.Stop, `by=01a2 answer="nested answer"`},
		"SessionEnd-main":                        {harness.End, ""},
	} {
		adaptertest.Check(t, name, adaptertest.Parse(t, Adapter{}, name, nil), w)
	}
}

func transcript(t *testing.T, rows ...string) string {
	return adaptertest.Transcript(t, filepath.Join(t.TempDir(), "rollout.jsonl"), rows...)
}

func TestTheExitStatusIsTheTranscripts(t *testing.T) {
	const output = `in=shop output="out\nerr"`
	for name, c := range map[string]struct {
		row  changes
		want string
	}{
		"as recorded":              {nil, output + " exit=3"},
		"a success":                {changes{"payload.item.status": "completed", "payload.item.exit_code": 0}, output + " exit=0"},
		"a failure with status 0":  {changes{"payload.item.exit_code": 0}, output},
		"a success with no status": {changes{"payload.item.status": "completed", "payload.item.exit_code": nil}, output},
		"a signal":                 {changes{"payload.item.exit_code": -1}, output},
		"another call's row":       {changes{"payload.item.id": "other", "payload.item.aggregated_output": "exec-8aa93e96-3f63-4d80-96d5-204f6cfe99d3"}, output},
		"a shortened output":       {changes{"payload.item.aggregated_output": "a…9 tokens truncated…b"}, `in=shop output="a…9 tokens truncated" exit=3 start-cut`},
	} {
		path := transcript(t, adaptertest.Load(t, "transcript-CommandExecution-exit3", c.row), `{"type": "later"}`)
		e := adaptertest.Parse(t, Adapter{}, "PostToolUse-main-Bash-exit3", changes{"transcript_path": path})
		adaptertest.Check(t, name, e, want{harness.AfterCommand, c.want})
	}
}

func TestAPatchOfSeveralFiles(t *testing.T) {
	patch := "*** Begin Patch\r\n*** Delete File: a\r\n*** Update File: /b\n*** Move to: c\n@@ func\n same\n-old\n+*** Add File: d\n *** Add File: e\n*** End of File\n*** End Patch"
	e := adaptertest.Parse(t, Adapter{}, "PostToolUse-main-apply_patch-add", changes{"cwd": "/p", "tool_input.command": patch})
	adaptertest.Check(t, "the patch", e, want{harness.AfterEdit, `/p/a:"">"" /b:"">"" /p/c:"same\nold\n*** Add File: e\n">"same\n*** Add File: d\n*** Add File: e\n"`})
}

func TestTheTranscriptGivesParentEffortAndProcess(t *testing.T) {
	const session = "01a2b4a6-a890-7690-a271-28572b80420e"
	meta := func(c changes) string { return adaptertest.Load(t, "transcript-session_meta-nested", c) }
	nested := transcript(t, meta(nil), adaptertest.Load(t, "transcript-turn_context", changes{"payload.effort": "high"}))
	if spawn, err := (Adapter{}).Spawn(nested); err != nil || spawn != (harness.Spawn{ParentID: "01a2b4a6-b223-7bd1-81dc-6a33fa47ba0d", Task: "task14"}) {
		t.Errorf("a nested subagent: %+v, %v", spawn, err)
	}
	terminal := transcript(t, meta(changes{"payload.parent_thread_id": session, "payload.originator": "codex-tui"}))
	if spawn, err := (Adapter{}).Spawn(terminal); err != nil || spawn.ParentID != "" {
		t.Errorf("the main agent's subagent: %+v, %v", spawn, err)
	}
	if _, err := (Adapter{}).Spawn(transcript(t)); err == nil {
		t.Error("an empty transcript names a parent")
	}

	t.Setenv("CLAUDE_PID", "7")
	e := adaptertest.Parse(t, Adapter{}, "SubagentStop-nested", changes{"agent_transcript_path": nested, "transcript_path": terminal})
	if model, effort := (Adapter{}).Model(e); model == "" || effort != "high" || e.SharedProcess || e.PID != 0 {
		t.Errorf("%q, %q for %+v", model, effort, e)
	}
	if e = adaptertest.Parse(t, Adapter{}, "Stop-main", changes{"transcript_path": terminal}); !e.SharedProcess {
		t.Error("the daemon is taken for a terminal session's own process")
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		event string
		reply harness.Reply
		want  string
	}{
		{"PreToolUse-main-mcp", harness.Reply{Arguments: "{}"}, `{"hookSpecificOutput":{"permissionDecision":"allow","updatedInput":{},"hookEventName":"PreToolUse"}}`},
		{"PreToolUse-main-mcp", harness.Reply{Deny: "no"}, `{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no","hookEventName":"PreToolUse"}}`},
		{"PreToolUse-main-mcp", harness.Reply{Message: "m"}, `{"systemMessage":"m"}`},
		{"PreToolUse-main-Bash", harness.Reply{Arguments: "{}"}, ""},
		{"Stop-main", harness.Reply{SendBack: "why", Context: "c"}, `{"decision":"block","reason":"why"}`},
	} {
		if got := (Adapter{}).Encode(adaptertest.Parse(t, Adapter{}, c.event, nil), c.reply); got != c.want {
			t.Errorf("%+v to %s is %s", c.reply, c.event, got)
		}
	}
}

func TestAnAPIErrorIsSeenUntilTheNextTurn(t *testing.T) {
	const failed = `{"timestamp":"2026-12-29T05:17:00.911Z","type":"event_msg","payload":{"type":"task_complete","error":{"message":"","codex_error_info":"other"}}}`
	for next, errored := range map[string]bool{
		`{"payload":{"type":"token_count"}}`: true, `{"payload":{"type":"task_started"}}`: false, `{"payload":{"type":"task_complete"}}`: false,
	} {
		if seen := (Adapter{}).Observe(harness.OpenSession{Transcript: transcript(t, failed, next)}); (seen.Activity == activity.Errored) != errored {
			t.Errorf("after %s: %+v", next, seen)
		}
	}
}

func TestOnlyAPersonsApprovalIsAWait(t *testing.T) {
	for settings, want := range map[string]harness.Kind{
		`"approval_policy":"on-request","approvals_reviewer":"user"`:              harness.Wait,
		`"approval_policy":"on-request","approvals_reviewer":"auto_review"`:       harness.Other,
		`"approval_policy":"on-request","approvals_reviewer":"guardian_subagent"`: harness.Other,
		`"approval_policy":"untrusted","approvals_reviewer":"auto_review"`:        harness.Wait,
	} {
		transcript := filepath.Join(t.TempDir(), "rollout.jsonl")
		rows := `{"type":"turn_context","payload":{"approvals_reviewer":"user"}}` + "\n" + `{"type":"turn_context","payload":{` + settings + "}}\n"
		if err := os.WriteFile(transcript, []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
		payload := fmt.Sprintf(`{"hook_event_name":"PermissionRequest","session_id":"s1","transcript_path":%q,"tool_name":"Bash"}`, transcript)
		if e, err := (Adapter{}).Parse(gjson.Parse(payload)); err != nil || e.Kind != want {
			t.Errorf("with %s: got %+v and %v, want the kind %v", settings, e, err, want)
		}
	}
}
