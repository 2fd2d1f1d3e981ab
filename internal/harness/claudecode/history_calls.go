package claudecode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
)

// maxAwaited bounds the calls that are kept for a result that may never come.
const maxAwaited = 200

// pastCall is a call in a transcript to a tool that runs or changes something.
type pastCall struct {
	id, tool string
	input    gjson.Result
	began    time.Time
	dir      string // where a shell line started
	reported bool   // as having no result
}

func (a *pastAgent) readCall(block gjson.Result) {
	call := &pastCall{began: a.facts.At}
	for key, value := range block.ForEach {
		switch key.Str {
		case "id":
			call.id = value.Str
		case "name":
			call.tool = value.Str
		case "input":
			call.input = value
		}
	}
	switch call.tool {
	case "Bash", "PowerShell", "Edit", "MultiEdit", "Write", "NotebookEdit", "Agent", "Task", "TaskOutput", "BashOutput":
		a.calls = append(a.calls[max(0, len(a.calls)-maxAwaited):], call)
	default:
		a.file.idleCalls[strings.Clone(call.id)] = true
	}
}

// askedOf returns the type and the task of the subagent that an awaited call gave a prompt.
func (a *pastAgent) askedOf(prompt string) (agentType, task string) {
	for _, call := range a.calls {
		if call.input.Get("prompt").Str == prompt {
			return call.input.Get("subagent_type").Str, call.input.Get("description").Str
		}
	}
	return "", ""
}

// reportUnanswered emits the calls whose result is missing. They may have had any effect.
func (a *pastAgent) reportUnanswered() {
	for _, call := range a.calls {
		if !call.reported {
			call.reported = true
			a.emitCall(call, nil, gjson.Result{})
		}
	}
}

func (a *pastAgent) readResult(row *pastRow, block harness.Fields) {
	id := block["tool_use_id"].Str
	if i := slices.IndexFunc(a.calls, func(call *pastCall) bool { return call.id == id }); i >= 0 {
		call := a.calls[i]
		a.calls = slices.Delete(a.calls, i, i+1)
		a.emitCall(call, block, row.result)
		return
	}
	if !a.file.idleCalls[id] {
		a.emitGap() // the row of the call is lost
	}
}

func (a *pastAgent) emitGap() {
	r := a.record(harness.Other)
	r.Gap = true
	a.emit(r)
}

// emitCall emits a call with the block of its result, which is nil if that is missing.
func (a *pastAgent) emitCall(call *pastCall, block harness.Fields, result gjson.Result) {
	switch call.tool {
	case "Bash", "PowerShell":
		a.emitShell(call, block, result)
	case "Agent", "Task":
		a.emitSubagent(call, result)
	case "TaskOutput", "BashOutput":
		a.readTaskOutput(result)
	default:
		path := cmp.Or(call.input.Get("file_path").Str, call.input.Get("notebook_path").Str)
		if path == "" || block["is_error"].Bool() {
			return
		}
		r := a.record(harness.AfterEdit)
		r.Event.Edits = []harness.Edit{{Path: harness.Abs(a.shellDir, path)}}
		a.emit(r)
	}
}

func (a *pastAgent) emitSubagent(call *pastCall, result gjson.Result) {
	if id := result.Get("agentId").Str; id != "" {
		r := a.record(harness.AfterSubagent)
		r.Event.Subagent = id
		r.SubagentType = cmp.Or(result.Get("agentType").Str, call.input.Get("subagent_type").Str)
		a.emit(r)
	}
}

func (a *pastAgent) emitShell(call *pastCall, block harness.Fields, result gjson.Result) {
	// A call's own row may already name the folder that it ended in.
	call.dir = a.shellDir
	c := call.command()
	c.Background = call.input.Get("run_in_background").Bool()
	switch {
	case block == nil:
		c.EndCut = true
	case block["is_error"].Bool():
		text := textOf(block["content"])
		if wasRefused(text) {
			return
		}
		readFailure(c, text)
	case result.IsObject():
		readSuccess(c, result)
	default:
		readBareSuccess(c, textOf(block["content"]))
	}
	if c.TaskID != "" {
		a.file.tasks[c.TaskID] = call
	}
	a.emitCommand(call, c)
}

func (call *pastCall) command() *evidence.Command {
	c := &evidence.Command{Line: call.input.Get("command").Str, Dir: call.dir}
	if call.tool == "PowerShell" {
		c.Dialect = evidence.PowerShell
	}
	return c
}

func (a *pastAgent) emitCommand(call *pastCall, c *evidence.Command) {
	r := a.record(harness.AfterCommand)
	if !call.began.IsZero() {
		c.Duration = max(0, r.At.Sub(call.began))
	}
	r.Event.CallID = call.id
	r.Event.Command = c
	a.emit(r)
}

// wasRefused reports whether the error of a shell line says that it never started.
func wasRefused(text string) bool {
	openings := []string{"<tool_use_error>", "The user doesn't want to", "Permission to use ", "Permission for this ", "PreToolUse:"}
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// readBareSuccess reads a result that has only the text that the model was shown,
// as some versions write in a subagent's transcript.
func readBareSuccess(c *evidence.Command, text string) {
	c.Output = text
	if c.Background || strings.Contains(text, "Output is being written to: ") {
		c.Background = true
		return
	}
	c.EndCut = strings.HasPrefix(text, "<persisted-output>") || strings.HasSuffix(text, " truncated] ...")
	// Claude Code also calls status 1 a success after these.
	last := strings.TrimSpace(c.Line)
	last = strings.TrimSpace(last[strings.LastIndexAny(last, "|&;\n")+1:])
	program, _, _ := strings.Cut(last, " ")
	if !slices.Contains([]string{"grep", "rg", "diff", "test", "[", "find"}, program) {
		c.Exit = new(0)
	}
}

// endTask emits a background line again, now with its result. One end can show several times.
func (a *pastAgent) endTask(end *harness.TaskEnd) {
	if end == nil || a.file.tasks[end.ID] == nil {
		return
	}
	call := a.file.tasks[end.ID]
	delete(a.file.tasks, end.ID)
	c := call.command()
	c.Exit = end.Exit
	var err error
	c.Output, c.StartCut, err = harness.ReadOutput(end.OutputFile)
	c.EndCut = err != nil
	a.emitCommand(call, c)
}

// readTaskOutput reads the result of a tool that looks at a background line.
func (a *pastAgent) readTaskOutput(result gjson.Result) {
	task := harness.Members(result.Get("task"))
	if task == nil {
		task = harness.Members(result)
	}
	id := cmp.Or(task["task_id"].Str, task["shellId"].Str)
	call := a.file.tasks[id]
	if call == nil || task["exitCode"].Type != gjson.Number {
		return
	}
	delete(a.file.tasks, id)
	c := call.command()
	c.Exit = new(int(task["exitCode"].Int()))
	c.Output = strings.Trim(task["output"].Str+task["stdout"].Str+"\n"+task["stderr"].Str, "\n")
	c.StartCut = true // an earlier look may have taken the start
	a.emitCommand(call, c)
}
