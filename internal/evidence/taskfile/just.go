package taskfile

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

func parseJustfile(text string) File {
	f := File{tasks: map[string]Task{}, Unannounced: strings.Contains(text, "no-exit-message")}
	lines := strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
	for len(lines) > 0 {
		header := lines[0]
		end := slices.IndexFunc(lines[1:], func(line string) bool { return line != "" && line[0] != ' ' && line[0] != '\t' }) + 1
		if end == 0 {
			end = len(lines)
		}
		f.addJustItem(header, lines[1:end])
		lines = lines[end:]
	}
	return f
}

// addJustItem reads a line that is not indented, and the indented ones after it.
func (f *File) addJustItem(header string, body []string) {
	header, _, _ = strings.Cut(header, "#")
	left, right, ok := strings.Cut(header, ":")
	words := strings.Fields(left)
	switch {
	case !ok || len(words) == 0 || strings.HasPrefix(header, "["):
	case len(words) == 2 && words[0] == "alias":
		f.tasks[words[1]] = Task{Needs: strings.Fields(strings.TrimPrefix(right, "="))}
	case len(words) == 2 && words[0] == "set" && words[1] == "shell":
		options := strings.FieldsFunc(right, func(r rune) bool { return strings.ContainsRune(`=[]"', `, r) })
		f.finish = withShellOptions(options...)
	case !strings.HasPrefix(right, "="):
		name := strings.TrimPrefix(words[0], "@")
		task := justBody(body)
		task.TakesArguments = len(words) > 1
		if strings.ContainsAny(right, `(&"'`) { // needs with arguments, or that run afterwards
			task.Opaque = true
		}
		task.Needs = strings.Fields(right)
		f.tasks[name] = task
		if f.Default == "" {
			f.Default = name
		}
	}
}

func justBody(lines []string) (task Task) {
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if interpreter, ok := strings.CutPrefix(line, "#!"); ok && i == 0 {
			if !slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool { return shell.OneOf(shell.Program(word), shell.Names) }) {
				return Task{Opaque: true}
			}
			return Task{Commands: []Command{{Code: withoutTemplates(strings.Join(lines[1:], "\n"))}}, hasOwnShell: true}
		}
		if code := strings.TrimLeft(line, "@-"); code != "" && code[0] != '#' {
			marks := strings.TrimSuffix(line, code)
			task.Commands = append(task.Commands, Command{Code: withoutTemplates(code), MayFail: strings.Contains(marks, "-")})
		}
	}
	return task
}
