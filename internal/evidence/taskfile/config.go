package taskfile

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
)

func parseMise(text string) File {
	f := File{tasks: map[string]Task{}, finish: withShellOptions("errexit"), ParallelNeeds: true}
	var config struct{ Tasks map[string]any }
	if toml.Unmarshal([]byte(text), &config) != nil {
		return f
	}
	for name, value := range config.Tasks {
		table, ok := value.(map[string]any)
		if !ok {
			table = map[string]any{"run": value}
		}
		lines, plainLines := texts(table["run"])
		needs, plainNeeds := texts(table["depends"])
		unread := table["file"] != nil || table["shell"] != nil || table["depends_post"] != nil
		task := Task{Needs: needs, Opaque: unread || !plainLines || !plainNeeds}
		if dir, _ := table["dir"].(string); !strings.Contains(dir, "{{") {
			task.Dir = dir
		}
		for _, line := range lines {
			first, _, _ := strings.Cut(strings.TrimSpace(line), "\n")
			task.Opaque = task.Opaque || strings.HasPrefix(first, "#!") && !strings.HasSuffix(first, "sh")
			task.Commands = append(task.Commands, Command{Code: withoutTemplates(line)})
		}
		f.tasks[name] = task
	}
	return f
}

// texts returns a string or a list of strings as a list, and whether value was one of those or nothing.
func texts(value any) (list []string, ok bool) {
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			return nil, false
		}
		list = append(list, text)
	}
	return list, true
}

func parseDeno(text string) File {
	f := File{tasks: map[string]Task{}, ParallelNeeds: true}
	for name, value := range gjson.Get(text, "tasks").Map() {
		var task Task
		for _, need := range value.Get("dependencies").Array() {
			task.Needs = append(task.Needs, need.Str)
		}
		if value.IsObject() {
			value = value.Get("command")
		}
		if value.Str != "" {
			task.Commands = []Command{{Code: value.Str}}
		}
		f.tasks[name] = task
	}
	return f
}

func parseComposer(text string) File {
	f := File{tasks: map[string]Task{}}
	for name, value := range gjson.Get(text, "scripts").Map() {
		var task Task
		for _, line := range value.Array() {
			code, refers := strings.CutPrefix(line.Str, "@")
			if refers && !strings.HasPrefix(code, "php ") && !strings.HasPrefix(code, "composer ") {
				code = "composer run " + code
			}
			task.Commands = append(task.Commands, Command{Code: code})
		}
		f.tasks[name] = task
	}
	return f
}
