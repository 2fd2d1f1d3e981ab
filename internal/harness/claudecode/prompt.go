package claudecode

import (
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/harness"
)

// readPrompt reads a person's prompt, or the notification by which Claude Code
// wakes an agent. A model's text may follow a notification's leading fields, and
// may imitate them, so they are read in their fixed order and nothing is searched for.
func readPrompt(e *harness.Event, prompt string) {
	e.Kind = harness.Prompt
	e.Prompt = prompt
	rest, ok := strings.CutPrefix(prompt, "<task-notification>\n")
	if !ok {
		return
	}
	e.Automatic = true
	task := new(harness.TaskEnd)
	task.ID, rest = cutField(rest, "task-id")
	task.CallID, rest = cutField(rest, "tool-use-id")
	task.OutputFile, rest = cutField(rest, "output-file")
	status, rest := cutField(rest, "status")
	summary, _ := cutField(rest, "summary")
	if task.ID == "" || status == "" {
		return
	}
	e.Task = task
	switch {
	case strings.HasPrefix(summary, "Agent "):
		e.Subagent = task.ID
	case strings.HasPrefix(summary, "Background command "):
		task.Exit = exitOfTask(status, summary)
	}
}

// cutField takes the named element off the front of text, if it is there.
func cutField(text, name string) (value, rest string) {
	inside, ok := strings.CutPrefix(text, "<"+name+">")
	if !ok {
		return "", text
	}
	value, rest, ok = strings.Cut(inside, "</"+name+">\n")
	if !ok {
		return "", ""
	}
	return value, rest
}

// exitOfTask reads the end of a summary. That quotes the model's command first,
// so the number counts only if the status agrees with it.
func exitOfTask(status, summary string) *int {
	if status == "completed" && strings.HasSuffix(summary, `" completed (exit code 0)`) {
		return new(0)
	}
	const failedWith = `" failed with exit code `
	at := strings.LastIndex(summary, failedWith)
	if status != "failed" || at < 0 {
		return nil
	}
	code, err := strconv.Atoi(summary[at+len(failedWith):])
	if err != nil || code == 0 {
		return nil
	}
	return &code
}
