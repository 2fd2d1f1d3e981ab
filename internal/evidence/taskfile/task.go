package taskfile

import (
	"slices"
	"strings"
)

// parseTaskfile reads the block style in which Taskfiles are written. The YAML
// libraries compile patterns as a program starts, which the hook cannot afford.
func parseTaskfile(text string) File {
	f := File{tasks: map[string]Task{}, Default: "default", finish: withShellOptions("errexit"), ParallelNeeds: true}
	for _, top := range entries(strings.Split(text, "\n")) {
		switch top.key {
		case "set":
			f.finish = withShellOptions(append(top.texts(), "errexit")...)
		case "tasks":
			for _, e := range entries(top.below) {
				f.tasks[e.key] = readTask(e)
			}
		}
	}
	return f
}

func readTask(e entry) (task Task) {
	if e.value != "" {
		return Task{Commands: []Command{readCommand(e)}}
	}
	mayFail := false
	for _, field := range entries(e.below) {
		switch field.key {
		case "cmd", listItem:
			task.Commands = append(task.Commands, readCommand(field))
		case "cmds":
			for _, item := range field.items() {
				task.Commands = append(task.Commands, readCommand(item))
			}
		case "deps":
			for _, item := range field.items() {
				task.Needs = append(task.Needs, strings.TrimPrefix(item.text(), "task: "))
			}
		case "set":
			task.ShellOptions = field.texts()
		case "dir":
			if !strings.Contains(field.value, "{{") {
				task.Dir = field.text()
			}
		case "ignore_error":
			mayFail = field.value == "true"
		}
	}
	for i := range task.Commands {
		task.Commands[i].MayFail = task.Commands[i].MayFail || mayFail
	}
	task.Opaque = task.Commands == nil && task.Needs == nil
	return task
}

func readCommand(item entry) (command Command) {
	key, _, _ := strings.Cut(item.value, ": ")
	if !slices.Contains([]string{"cmd", "task", "defer", "for", "silent", "set", "ignore_error"}, key) {
		return Command{Code: withoutTemplates(item.text())}
	}
	// The first field of a mapping shares its line with the list's dash.
	first := item.value
	if len(item.below) > 0 {
		first = strings.Repeat(" ", item.indent+len("- ")) + first
	}
	setUp := ""
	for _, field := range entries(append([]string{first}, item.below...)) {
		switch field.key {
		case "cmd":
			command.Code = withoutTemplates(field.text())
		case "task":
			command.Code = "task " + withoutTemplates(field.text())
		case "ignore_error":
			command.MayFail = field.value == "true"
		case "set":
			if slices.Contains(field.texts(), "pipefail") {
				setUp = "set -o pipefail\n"
			}
		}
	}
	command.Code = setUp + command.Code
	return command
}

const listItem = "-"

// entry is "key: value" or "- value", with the lines that are nested in it.
type entry struct {
	key, value string
	indent     int
	below      []string
}

// entries splits the lines of one block.
func entries(lines []string) (list []entry) {
	for _, line := range lines {
		text := strings.TrimSpace(line)
		if text == "" || text[0] == '#' {
			continue
		}
		e := entry{indent: len(line) - len(strings.TrimLeft(line, " "))}
		item, isItem := strings.CutPrefix(text, "- ")
		if n := len(list) - 1; n >= 0 && (e.indent > list[n].indent || isItem && list[n].key != listItem) {
			list[n].below = append(list[n].below, line)
			continue
		}
		if isItem {
			e.key, e.value = listItem, item
		} else {
			e.key, e.value, _ = strings.Cut(text+" ", ": ")
		}
		e.key, e.value = unquote(e.key), strings.TrimSpace(e.value)
		list = append(list, e)
	}
	return list
}

// items returns the entries of a list, in either style.
func (e entry) items() (list []entry) {
	inline, ok := strings.CutPrefix(e.value, "[")
	if !ok {
		return entries(e.below)
	}
	for value := range strings.SplitSeq(strings.TrimSuffix(inline, "]"), ",") {
		list = append(list, entry{value: strings.TrimSpace(value)})
	}
	return list
}

// texts returns the values of a list.
func (e entry) texts() (list []string) {
	for _, item := range e.items() {
		list = append(list, item.text())
	}
	return list
}

func (e entry) text() string {
	switch {
	case strings.HasPrefix(e.value, "|"):
		return strings.Join(e.below, "\n")
	case strings.HasPrefix(e.value, ">"):
		return strings.Join(e.below, " ")
	}
	return unquote(e.value)
}

func unquote(text string) string {
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return text
}
