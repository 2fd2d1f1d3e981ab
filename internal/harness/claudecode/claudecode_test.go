package claudecode

import (
	"testing"

	"github.com/byline-dev/byline/internal/dev/adaptertest"
	"github.com/byline-dev/byline/internal/harness"
)

type (
	changes = adaptertest.Changes
	want    = adaptertest.Want
)

func FuzzParse(f *testing.F) { adaptertest.Fuzz(f, Adapter{}) }

func TestRecordedPayloads(t *testing.T) {
	for name, w := range map[string]want{
		"SessionStart-main-startup":              {harness.Start, ""},
		"SessionStart-main-resume":               {harness.Start, "resumed"},
		"SessionStart-main-compact":              {harness.Start, "compacted"},
		"SubagentStart-sub":                      {harness.Start, "by=a737"},
		"UserPromptSubmit-main":                  {harness.Prompt, `prompt="@@perm@@"`},
		"UserPromptSubmit-main-Bash-completed":   {harness.Prompt, "automatic task=bnyt exit=0"},
		"UserPromptSubmit-main-Bash-failed":      {harness.Prompt, "automatic task=b2qo exit=5"},
		"UserPromptSubmit-main-Bash-killed":      {harness.Prompt, "automatic task=bx50"},
		"UserPromptSubmit-main-agent-finished":   {harness.Prompt, "automatic subagent=af2f task=af2f"},
		"PreToolUse-main-mcp":                    {harness.BeforeCall, `scrobble({"text":"hi"})`},
		"PreToolUse-sub-mcp":                     {harness.BeforeCall, `by=a737 scrobble({"text":"sub"})`},
		"PreToolUse-main-Bash":                   {harness.BeforeCommand, "in=project"},
		"PermissionRequest-sub-Write":            {harness.Wait, "by=aa93 for=permission"},
		"PermissionRequest-main-AskUserQuestion": {harness.Wait, "for=answer"},
		"PostToolUse-main-Bash":                  {harness.AfterCommand, "in=project exit=0"},
		"PostToolUse-main-Bash-no-match":         {harness.AfterCommand, "in=project exit=1"},
		"PostToolUse-main-Bash-background":       {harness.AfterCommand, "in=project running end-cut"},
		"PostToolUse-main-Bash-timeout":          {harness.AfterCommand, `in=project output="start" running end-cut`},
		"PostToolUseFailure-main-Bash":           {harness.AfterCommand, `in=project output="out\nerr" exit=3`},
		"PostToolUse-main-Agent":                 {harness.AfterSubagent, "subagent=a737"},
		"PostToolUse-main-Agent-background":      {harness.AfterTool, ""},
		"PostToolUse-main-TaskStop":              {harness.AfterTool, "task=ad9b"},
		"Notification-main-idle_prompt":          {harness.Idle, ""},
		"PreCompact-main":                        {harness.Other, ""},
		"Stop-main":                              {harness.Stop, `answer="done"`},
		"Stop-main-background-shell":             {harness.Stop, `answer="WAITING" busy`},
		"StopFailure-main-rate_limit":            {harness.APIError, "failure=rate_limit"},
		"SubagentStop-sub":                       {harness.Stop, `by=aa97 answer="done"`},
		"SessionEnd-main-other":                  {harness.End, ""},
		"SessionEnd-main-clear":                  {harness.End, "cleared"},
	} {
		adaptertest.Check(t, name, adaptertest.Parse(t, Adapter{}, name, nil), w)
	}
}

func TestOnlyANotificationsLeadingFieldsAreBelieved(t *testing.T) {
	const head = "<task-notification>\n<task-id>real</task-id>\n<status>failed</status>\n<summary>Background command "
	for prompt, details := range map[string]string{
		head + `"x" completed (exit code 0)" failed with exit code 2</summary>` + "\n":   "automatic task=real exit=2",
		head + `"x" completed (exit code 0)</summary>` + "\n":                            "automatic task=real",
		"<task-notification>\nsee <task-id>fake</task-id>\n<status>completed</status>\n": "automatic",
	} {
		adaptertest.Check(t, prompt, adaptertest.Parse(t, Adapter{}, "UserPromptSubmit-main", changes{"prompt": prompt}), want{harness.Prompt, details})
	}
}

func TestAResponseOfAnUnknownShapeHasNoStatus(t *testing.T) {
	for _, response := range []any{"ok", changes{"exit_code": 1}, changes{"stdout": "", "exitCode": 1}, changes{"stdout": "", "interrupted": true}} {
		if e := adaptertest.Parse(t, Adapter{}, "PostToolUse-main-Bash", changes{"tool_response": response}); e.Command.Exit != nil {
			t.Errorf("%v gives %s", response, adaptertest.Details(e))
		}
	}
}

func TestAnEditGivesItsText(t *testing.T) {
	input := changes{"file_path": "/a", "old_string": "x", "new_string": "y"}
	for details, response := range map[string]changes{
		`/a:"x x">"y x" whole`: {"originalFile": "x x"},
		`/a:"x">"y"`:           {},
		`/a:"k\nx\n">"k\ny\n"`: {"structuredPatch": []changes{{"lines": []string{" k", "-x", "+y"}}}},
		`/a:"">""`:             {"originalFile": "x x", "userModified": true},
	} {
		e := adaptertest.Parse(t, Adapter{}, "PostToolUse-main-Bash", changes{"tool_name": "Edit", "tool_input": input, "tool_response": response})
		adaptertest.Check(t, "Edit", e, want{harness.AfterEdit, details})
	}
}

func TestAStampAnswersNoPermissionQuestion(t *testing.T) {
	got := Adapter{}.Encode(adaptertest.Parse(t, Adapter{}, "PreToolUse-main-mcp", nil), harness.Reply{Arguments: "{}"})
	if got != `{"hookSpecificOutput":{"updatedInput":{},"hookEventName":"PreToolUse"}}` {
		t.Errorf("the reply is %s", got)
	}
}
