package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

const (
	maxCall     = 500 // bytes of a call's arguments that are read
	maxLiterals = 16  // paths taken from one program
)

// inline looks for the usual ways to write a file in Python or Node given on the command line.
func (c *command) inline(args []string) {
	code := strings.ReplaceAll(c.input+strings.Join(value(args, "-c -e"), ""), `"`, "'")
	var files []string
	unknown := containsAny(code, "write_text(", "write_bytes(", "writeFile", "appendFile", "inplace=True",
		"os.remove(", "os.rename(", "os.replace(", "shutil.copy", "shutil.move(", "shutil.rmtree(")
	for before, rest, found := strings.Cut(code, "open("); found; before, rest, found = strings.Cut(rest, "open(") {
		params := arguments(rest[:min(len(rest), maxCall)])
		at := slices.IndexFunc(params, isWriteMode)
		if at < 0 || at == 0 && !strings.HasSuffix(before, ".") { // only Path.open takes the mode first
			continue
		}
		if file, ok := literal(params[0]); ok && at > 0 && len(files) < maxLiterals && !strings.Contains(code, "chdir(") {
			files = append(files, file)
		} else {
			unknown = true
		}
	}
	if unknown { // the file is in this folder, or at some path that the program names
		files = append(append(files, "."), farPaths(append(strings.Split(code, "'"), args...))...)
	}
	if files != nil {
		c.edit(files...)
	}
}

// arguments splits the text that follows a call's opening bracket.
func arguments(text string) (params []string) {
	depth, start, quoted := 0, 0, false
	for i, r := range text {
		switch {
		case r == '\'':
			quoted = !quoted
		case quoted:
		case r == '(' || r == '[':
			depth++
		case depth > 0 && (r == ')' || r == ']'):
			depth--
		case depth == 0 && (r == ',' || r == ')'):
			if params, start = append(params, strings.TrimSpace(text[start:i])), i+1; r == ')' {
				return params
			}
		}
	}
	return params
}

func literal(param string) (string, bool) {
	parts := strings.Split(param, "'")
	if len(parts) != 3 || parts[0]+parts[2] != "" {
		return "", false
	}
	return parts[1], true
}

func isWriteMode(param string) bool {
	mode, _ := literal(strings.TrimLeft(strings.TrimPrefix(param, "mode"), " ="))
	return shell.OneOf(strings.Trim(mode, "bt"), "w a x w+ a+ r+ wb+ rb+")
}

// farPaths returns the words that may be paths outside the command's folder.
func farPaths(words []string) (paths []string) {
	for _, word := range words {
		if len(word) > 1 && startsWith(word, "/", "..") && !strings.Contains(word, "\n") && len(paths) < maxLiterals && !slices.Contains(paths, word) {
			paths = append(paths, word)
		}
	}
	return paths
}
