package claudecode

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
)

// Claude Code keeps the first 30,000 characters of an output. Of a failure it then
// reports the first and the last 5,000, around a count of those that it left out.
const (
	keptOutput    = 30_000
	shownOfFailed = 10_000
)

func newCommand(e *harness.Event, fields harness.Fields) *evidence.Command {
	input := fields["tool_input"]
	c := &evidence.Command{
		Line:       input.Get("command").Str,
		Dir:        e.Dir,
		Background: input.Get("run_in_background").Bool(),
	}
	if fields["tool_name"].Str == "PowerShell" {
		c.Dialect = evidence.PowerShell
	}
	return c
}

func finishedCommand(e *harness.Event, fields harness.Fields, failed bool) *evidence.Command {
	c := newCommand(e, fields)
	c.Duration = time.Duration(fields["duration_ms"].Int()) * time.Millisecond
	response := fields["tool_response"]
	if failed {
		readFailure(c, fields["error"].Str)
	} else {
		readSuccess(c, response)
	}
	if fields["is_interrupt"].Bool() {
		c.Exit = nil
	}
	// Only the main agent's shell follows a cd, and only when the line ends with 0.
	if c.Exit != nil && *c.Exit == 0 && fields["agent_id"].Str == "" {
		switch {
		case strings.Contains(response.Get("stderr").Str, "Shell cwd was reset to "):
			c.DirMeaning = evidence.DirReset
		case os.Getenv("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR") == "":
			c.DirMeaning = evidence.DirAtEnd
		}
	}
	return c
}

// readFailure reads an error such as "Exit code 3\nthe output".
func readFailure(c *evidence.Command, text string) {
	c.Output = text
	first, rest, _ := strings.Cut(text, "\n")
	if digits, ok := strings.CutPrefix(first, "Exit code "); ok {
		c.Output = rest
		if code, err := strconv.Atoi(digits); err == nil && code != 0 {
			c.Exit = &code
		}
	}
	if before, _, cut := strings.Cut(c.Output, " characters truncated] ..."); cut {
		leftOut, err := strconv.Atoi(before[strings.LastIndexByte(before, '[')+1:])
		c.StartCut = true
		c.EndCut = err != nil || leftOut+shownOfFailed >= keptOutput
	}
}

func readSuccess(c *evidence.Command, response gjson.Result) {
	fields := harness.Members(response)
	c.Output = strings.Trim(fields["stdout"].Str+"\n"+fields["stderr"].Str, "\n")
	c.TaskID = fields["backgroundTaskId"].Str
	c.Exit = exitOfSuccess(fields)
	if c.Exit == nil {
		c.EndCut = true
		return
	}
	path := fields["persistedOutputPath"].Str
	if path == "" {
		c.EndCut = strings.HasSuffix(c.Output, " truncated] ...")
		return
	}
	output, startCut, err := harness.ReadOutput(path)
	if err != nil {
		c.EndCut = true
		return
	}
	c.Output = strings.Trim(output, "\n")
	c.StartCut = startCut
}

// exitOfSuccess returns the status of a line that Claude Code did not call a failure.
func exitOfSuccess(response harness.Fields) *int {
	// The known shape has stdout and no status. Any other may be reporting a failure.
	if response["stdout"].Type != gjson.String {
		return nil
	}
	for _, name := range []string{"exit_code", "exitCode", "returnCode", "code", "error", "is_error", "isError"} {
		if value := response[name]; value.Exists() && value.Raw != "0" && value.Raw != "false" {
			return nil
		}
	}
	stillRunning := response["backgroundTaskId"].Str != "" || response["backgroundedByUser"].Bool() || response["timedOutAfterMs"].Exists()
	if stillRunning || response["interrupted"].Bool() {
		return nil
	}
	// Claude Code calls status 1 a success if the line ends in grep, diff, test or
	// find, even when an earlier command failed and that one never ran.
	if response["returnCodeInterpretation"].Str != "" || response["exitMeaning"].Str != "" {
		return new(1)
	}
	return new(0)
}
