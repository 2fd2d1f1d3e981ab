package gemini

import (
	"runtime"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
)

func newCommand(dir string, input gjson.Result) *evidence.Command {
	c := &evidence.Command{
		Line:       input.Get("command").Str,
		Dir:        harness.Abs(dir, input.Get("dir_path").Str),
		Background: input.Get("is_background").Bool(),
	}
	if runtime.GOOS == "windows" {
		c.Dialect = evidence.PowerShell
	}
	return c
}

// finishedCommand reads the report that the model is given:
//
//	<untrusted_context>
//	Output: what the command printed
//	Exit Code: 3
//	Signal: 9
//	Background PIDs: 56, 57
//	Process Group PGID: 55
//	</untrusted_context>
//
// Each line between the output and the last is there only if it applies. A command
// can print such lines itself, so they are read from the end. A command that was
// cancelled or is still running gets a sentence instead.
func finishedCommand(dir string, input, response gjson.Result) *evidence.Command {
	c := newCommand(dir, input)
	fields := harness.Members(response)
	readReport(c, fields["llmContent"].Str, fields["returnDisplay"].Str, fields["error"].Exists())
	return c
}

// readReport is given the report, what the person was shown, and whether the tool itself failed.
func readReport(c *evidence.Command, text, shown string, failed bool) {
	report, isReport := strings.CutPrefix(unwrap(text), "Output: ")
	output, _, ended := cutLastLine(report, "Process Group PGID: ")
	if !isReport || !ended || failed {
		c.Output = report
		c.EndCut = true
		return
	}
	c.Exit = new(0)
	// What the person is shown is the output alone. If that is all of it, nothing follows.
	if output != shown {
		output, c.Exit, c.EndCut = readEnding(output)
	}
	if output != "(empty)" {
		c.Output = output
	}
	c.StartCut = strings.Contains(output, "[GEMINI_CLI_WARNING: Output truncated")
}

// readEnding takes the lines that say how a command ended off its output.
func readEnding(text string) (output string, exit *int, killed bool) {
	text, _, _ = cutLastLine(text, "Background PIDs: ")
	text, _, killed = cutLastLine(text, "Signal: ")
	output, digits, failed := cutLastLine(text, "Exit Code: ")
	code, err := strconv.Atoi(digits)
	switch {
	case killed:
		return output, nil, true
	case !failed:
		return output, new(0), false
	case err != nil || code == 0: // Gemini CLI writes no such line
		return text, nil, false
	}
	return output, &code, false
}

// unwrap returns what is inside the element that marks a text as untrusted.
func unwrap(text string) string {
	if !strings.HasPrefix(text, "<untrusted_context") {
		return text
	}
	_, inside, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(inside, "\n</untrusted_context>")
}

// cutLastLine takes the last line off text if it starts with label, and returns its value.
func cutLastLine(text, label string) (rest, value string, found bool) {
	at := strings.LastIndexByte(text, '\n')
	if value, found = strings.CutPrefix(text[at+1:], label); !found || at < 0 {
		return text, "", false
	}
	return text[:at], value, true
}
