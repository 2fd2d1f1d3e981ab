package codex

import (
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
)

func newCommand(e *harness.Event, fields harness.Fields) *evidence.Command {
	c := &evidence.Command{Line: fields["tool_input"].Get("command").Str, Dir: e.Dir}
	if runtime.GOOS == "windows" { // the tool is named Bash there too
		c.Dialect = evidence.PowerShell
	}
	return c
}

// finishedCommand reads a command's result from the transcript. The payload looks
// the same for a success and a failure, and holds only what the model was shown.
func finishedCommand(e *harness.Event, fields harness.Fields) *evidence.Command {
	c := newCommand(e, fields)
	setResult(c, harness.Members(awaitExecution(e.Transcript, e.CallID)), fields["tool_response"])
	return c
}

// Poll implements harness.Poller. A command that outlasts the model's wait has an
// event only if the model follows it to its end, but it always gets its row.
func (Adapter) Poll(transcript string, c *evidence.Command) (ran bool) {
	item, _ := findExecution(transcript, c.ID)
	if !item.Exists() {
		c.TaskID = c.ID
		return true
	}
	setResult(c, harness.Members(item), gjson.Result{})
	return item.Get("status").Str != "declined"
}

func setResult(c *evidence.Command, item harness.Fields, response gjson.Result) {
	if whole := item["aggregated_output"]; whole.Type == gjson.String {
		response = whole
	}
	c.Output = strings.Trim(response.Str, "\n")
	c.EndCut = response.Type != gjson.String
	c.StartCut = lacksMiddle(c.Output)
	c.Exit = exitOf(item)
}

// exitOf believes an exit code only if the command's status agrees with it.
func exitOf(item harness.Fields) *int {
	code := item["exit_code"]
	status := item["status"].Str
	succeeded := status == "completed" && code.Raw == "0"
	failed := status == "failed" && code.Type == gjson.Number && code.Int() > 0
	if !succeeded && !failed {
		return nil
	}
	return new(int(code.Int()))
}

// lacksMiddle reports whether Codex has shortened an output. It keeps both ends.
func lacksMiddle(output string) bool {
	return strings.Contains(output, " truncated…") || strings.Contains(output, " bytes omitted ...")
}
