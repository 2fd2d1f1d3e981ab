package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
)

// readCall emits a call in a transcript. One whose result is missing may have had any effect.
func (c *pastChat) readCall(id string, object gjson.Result) {
	call := harness.Members(object)
	args := call["args"]
	status := call["status"].Str
	r := c.record(harness.Other)
	r.At = cmp.Or(call["timestamp"].Time(), r.At)
	e := &r.Event
	switch call["name"].Str {
	case shellTool:
		e.Kind = harness.AfterCommand
		e.CallID = call["id"].Str
		e.Command = pastCommand(e.Dir, call)
	case "write_file", "replace":
		path := cmp.Or(call["resultDisplay"].Get("filePath").Str, args.Get("file_path").Str)
		if path == "" || status == "error" || status == "cancelled" {
			return
		}
		e.Kind = harness.AfterEdit
		e.Edits = []harness.Edit{{Path: harness.Abs(e.Dir, path)}}
	case spawnTool:
		e.Kind = harness.AfterSubagent
		e.Subagent = call["agentId"].Str
		r.SubagentType = args.Get("agent_name").Str
	case finishTool:
		if id == "" {
			return
		}
		e.Kind = harness.Stop
		e.Answer = answerOf(args)
		r.ID = id
	default:
		return
	}
	c.emit(r)
}

func pastCommand(dir string, call harness.Fields) *evidence.Command {
	c := newCommand(dir, call["args"])
	if older := call["args"].Get("directory").Str; older != "" {
		c.Dir = harness.Abs(dir, older)
	}
	text := strings.TrimSuffix(unwrap(call["result"].Get("0.functionResponse.response.output").Str), "\n</untrusted_context>")
	// Older versions begin with the command, and a report that was shortened begins with a notice.
	before, report, found := strings.Cut("\n"+text, "\nOutput: ")
	if !found {
		c.EndCut = true
		return c
	}
	if strings.HasPrefix(before, "\nCommand: ") {
		readOlderReport(c, report)
		return c
	}
	readReport(c, "Output: "+report, call["resultDisplay"].Str, call["status"].Str != "success")
	c.StartCut = c.StartCut || before != ""
	return c
}

// readOlderReport reads a report that has every line, with "(none)" where one does not apply.
func readOlderReport(c *evidence.Command, report string) {
	report, _, _ = cutLastLine(report, "Process Group PGID: ")
	report, _, _ = cutLastLine(report, "Background PIDs: ")
	report, signal, _ := cutLastLine(report, "Signal: ")
	report, digits, _ := cutLastLine(report, "Exit Code: ")
	c.Output, _, _ = cutLastLine(report, "Error: ")
	code, err := strconv.Atoi(digits)
	if err != nil || signal != "(none)" && signal != "0" {
		c.EndCut = true
		return
	}
	c.Exit = &code
}
