package codex

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/harness"
)

// maxJoinedOutput bounds what is kept of a command whose output comes in parts.
const maxJoinedOutput = 1 << 20

// pastCall is a call in a transcript. Only one of command, patch, process and script is set.
type pastCall struct {
	id      string
	began   time.Time
	command *evidence.Command
	patch   string
	process string // the running command that it writes to
	script  bool   // JavaScript that runs commands
}

// readItem reads what newer versions record when a command or an edit has ended.
func (t *pastThread) readItem(event gjson.Result) {
	item := event.Get("item")
	switch item.Get("type").Str {
	case "UserMessage":
		t.emitPrompt(item.Get("content.0.text").Str)
	case "CommandExecution":
		t.readExecution(harness.Members(item))
	case "FileChange":
		t.itemized = true
		delete(t.calls, item.Get("id").Str)
		if item.Get("status").Str == "completed" {
			t.emitChanges(item.Get("changes"))
		}
	case "SubAgentActivity":
		r := t.record(harness.AfterSubagent)
		r.Event.Subagent = item.Get("agent_thread_id").Str
		t.emit(r)
	}
}

func (t *pastThread) readExecution(item harness.Fields) {
	t.itemized = true
	id := item["id"].Str
	delete(t.calls, id)
	delete(t.running, item["process_id"].String())
	if item["status"].Str == "declined" {
		return
	}
	dir := item["cwd"].Str
	if address, err := url.Parse(dir); err == nil && address.Scheme == "file" {
		dir = address.Path
		if len(dir) > 2 && dir[2] == ':' { // as in /C:/work
			dir = dir[1:]
		}
	}
	c := t.commandOf(item["command"], dir)
	setResult(c, item, gjson.Result{})
	took := item["duration"]
	c.Duration = time.Duration(took.Get("secs").Int())*time.Second + time.Duration(took.Get("nanos").Int())
	t.emitCommand(id, c)
}

// commandOf reads a command, which is a shell line or a list of arguments.
func (t *pastThread) commandOf(command gjson.Result, dir string) *evidence.Command {
	c := &evidence.Command{Line: command.Str, Dir: harness.Abs(t.facts.Event.Dir, dir)}
	if strings.Contains(t.facts.Event.Dir, `:\`) {
		c.Dialect = evidence.PowerShell
	}
	if !command.IsArray() {
		return c
	}
	args := command.Array()
	if last := len(args) - 1; last >= 2 && startsShell(args[0].Str, args[last-1].Str) {
		c.Line = args[last].Str
		return c
	}
	var words []string
	for _, arg := range args {
		word, _ := syntax.Quote(arg.Str, syntax.LangBash)
		words = append(words, word)
	}
	c.Line = strings.Join(words, " ")
	return c
}

// startsShell reports whether a program takes the argument after an option as a shell line.
func startsShell(program, option string) bool {
	if option == "-Command" {
		return true
	}
	return strings.HasSuffix(path.Base(program), "sh") && (option == "-c" || option == "-lc")
}

func (t *pastThread) emitCommand(id string, c *evidence.Command) {
	r := t.record(harness.AfterCommand)
	r.Event.CallID = id
	r.Event.Command = new(*c)
	t.emit(r)
}

func (t *pastThread) readPatchEnd(event gjson.Result) {
	delete(t.calls, event.Get("call_id").Str)
	if event.Get("success").Bool() {
		t.emitChanges(event.Get("changes"))
	}
}

func (t *pastThread) emitChanges(changes gjson.Result) {
	var edits []harness.Edit
	for file, change := range changes.ForEach {
		for _, changed := range []string{file.Str, change.Get("move_path").Str} {
			if changed != "" {
				edits = append(edits, harness.Edit{Path: harness.Abs(t.facts.Event.Dir, changed)})
			}
		}
	}
	t.emitEdits(edits)
}

func (t *pastThread) emitEdits(edits []harness.Edit) {
	r := t.record(harness.AfterEdit)
	r.Event.Edits = edits
	t.emit(r)
}

// readCall reads what the model asked for, which is all that older versions record.
func (t *pastThread) readCall(item gjson.Result) {
	call := &pastCall{id: item.Get("call_id").Str, began: t.facts.At}
	arguments := func() harness.Fields { return harness.Members(gjson.Parse(item.Get("arguments").Str)) }
	switch item.Get("name").Str {
	case "exec_command", "shell_command", "shell":
		args := arguments()
		if args["command"].Get("0").Str == "apply_patch" {
			call.patch = args["command"].Get("1").Str
		} else if args["cmd"].Exists() {
			call.command = t.commandOf(args["cmd"], args["workdir"].Str)
		} else {
			call.command = t.commandOf(args["command"], args["workdir"].Str)
		}
	case "apply_patch":
		call.patch = cmp.Or(item.Get("input").Str, arguments()["input"].Str)
	case "write_stdin":
		call.process = arguments()["session_id"].String()
	case "exec":
		script := item.Get("input").Str
		call.script = strings.Contains(script, "tools.exec_command") || strings.Contains(script, "tools.shell") || strings.Contains(script, "tools.apply_patch")
	default:
		return
	}
	t.calls[call.id] = call
}

func (t *pastThread) readOutput(item gjson.Result) {
	id := item.Get("call_id").Str
	call := t.calls[id]
	if call == nil {
		return
	}
	delete(t.calls, id)
	if call.command == nil && call.patch == "" && call.process == "" {
		t.endScript(call)
		return
	}
	report := parseReport(item.Get("output").Str)
	switch {
	case call.patch != "":
		if report.exit != nil && *report.exit == 0 || strings.HasPrefix(report.output, "Success.") {
			t.emitEdits(readPatch(t.facts.Event.Dir, call.patch))
		}
	case call.command != nil:
		t.addReport(call, report)
	case t.running[call.process] != nil && (report.exit != nil || report.process != ""):
		running := t.running[call.process]
		delete(t.running, call.process)
		t.addReport(running, report)
	}
}

// endScript notes a script whose commands have left no record. What it printed proves nothing about them.
func (t *pastThread) endScript(call *pastCall) {
	if call.script && !t.itemized {
		r := t.record(harness.Other)
		r.Gap = true
		t.emit(r)
	}
}

// addReport adds a part of a command's result. It emits the command when that goes to the background, and when it ends.
func (t *pastThread) addReport(call *pastCall, report shellReport) {
	c := call.command
	wasRunning := c.TaskID != ""
	c.Output += report.output
	if extra := len(c.Output) - maxJoinedOutput; extra > 0 {
		c.Output = c.Output[extra:]
		c.StartCut = true
	}
	c.StartCut = c.StartCut || lacksMiddle(report.output)
	c.Exit = report.exit
	c.EndCut = report.exit == nil
	c.TaskID = report.process
	c.Duration = max(0, t.facts.At.Sub(call.began))
	if report.process != "" {
		t.running[report.process] = call
	}
	if report.process == "" || !wasRunning {
		t.emitCommand(call.id, c)
	}
}

// reportUnanswered emits the calls whose result is missing. They may have had any effect.
func (t *pastThread) reportUnanswered() {
	for _, id := range slices.Sorted(maps.Keys(t.calls)) {
		switch call := t.calls[id]; {
		case call.command != nil:
			t.addReport(call, shellReport{})
		case call.patch != "":
			t.emitEdits(readPatch(t.facts.Event.Dir, call.patch))
		default:
			t.endScript(call)
		}
	}
	clear(t.calls)
}

// shellReport is what the model was told of a command.
type shellReport struct {
	output  string
	exit    *int
	process string // set while it is still running
}

// parseReport reads a JSON object, or some lines about the command and then its output.
func parseReport(text string) shellReport {
	if strings.HasPrefix(text, "{") {
		report := shellReport{output: gjson.Get(text, "output").Str}
		if code := gjson.Get(text, "metadata.exit_code"); code.Type == gjson.Number && code.Num >= 0 {
			report.exit = new(int(code.Int()))
		}
		return report
	}
	head, output, found := strings.Cut(text, "\nOutput:\n")
	if !found {
		return shellReport{output: text}
	}
	// The head may quote the command first, so the last line of a kind holds.
	var report shellReport
	for line := range strings.SplitSeq(head, "\n") {
		label := strings.TrimRight(line, "0123456789")
		number, err := strconv.Atoi(line[len(label):])
		switch {
		case err != nil:
		case label == "Exit code: " || label == "Process exited with code ":
			report = shellReport{exit: &number}
		case label == "Process running with session ID ":
			report = shellReport{process: line[len(label):]}
		}
	}
	report.output = output
	return report
}
