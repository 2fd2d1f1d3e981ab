package claim

import (
	"slices"
	"strings"
	"unicode"
)

// codeWord reads a piece of inline code: a command that checks something, or else a name.
func codeWord(text string) word {
	text = strings.TrimSpace(strings.TrimPrefix(text, "$ "))
	w := word{kind: code, written: text}
	isScript := strings.HasSuffix(text, ".sh") || strings.HasPrefix(text, "./") && !strings.Contains(text[2:], ".")
	script, _, _ := strings.Cut(text, ":") // as in "test:unit"
	switch {
	case strings.Contains(text, " ") || isScript || text == "make" || toolTopic(text) != "":
		w.topic = commandTopic(text)
		if w.topic != "" {
			w.kind = command
		}
	case namesTest(text):
		w.topic = Tests
	case script != text && topicOf(script) != "":
		w.topic = topicOf(script)
	case text == "test" || text == "lint" || text == "build" || text == "typecheck":
		return word{kind: english, text: text, written: text, topic: topicOf(text)}
	}
	return w
}

// commandTopic guesses what a command line checks. Where it has several commands, tests count first.
func commandTopic(line string) Topic {
	var found Topic
	for part := range strings.SplitSeq(line, "&&") {
		topic := simpleCommandTopic(strings.Fields(part))
		if found == "" || topic == Tests {
			found = topic
		}
	}
	return found
}

func simpleCommandTopic(args []string) Topic {
	for len(args) > 0 && (args[0] == "env" || strings.Contains(args[0], "=")) {
		args = args[1:]
	}
	if len(args) == 0 || runsNoCheck(args[0]) {
		return ""
	}
	line := strings.Join(args[:min(len(args), 3)], " ")
	switch {
	case args[0] == "gh":
		if line == "gh pr checks" || strings.HasPrefix(line, "gh run ") {
			return CI
		}
		return ""
	case strings.HasPrefix(line, "cargo check"):
		return Types
	case strings.HasPrefix(line, "ruff format"), strings.HasPrefix(line, "biome format"):
		return Format
	case args[0] == "xcodebuild" && strings.Contains(strings.Join(args, " ")+" ", " test "):
		return Tests
	case line == "make":
		return Build
	case strings.HasSuffix(args[0], "mvn") || strings.HasSuffix(args[0], "mvnw"):
		if slices.Contains(args, "package") || slices.Contains(args, "install") {
			return Build
		}
	case line == "npm ci", len(args) > 1 && (args[1] == "add" || args[1] == "install"):
		return ""
	}
	for _, arg := range args {
		if topic := argumentTopic(arg); topic != "" {
			return topic
		}
	}
	return ""
}

// argumentTopic reads a program, a script or a task, such as "bin/rspec", "run_tests.sh" or "test:unit".
func argumentTopic(arg string) Topic {
	if arg == "--test" {
		return Tests
	}
	if strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, "=(") {
		return ""
	}
	name := arg[strings.LastIndexByte(arg, '/')+1:]
	if topic := toolTopic(name); topic != "" {
		return topic
	}
	if strings.HasPrefix(name, "type-check") || strings.HasPrefix(name, "check-types") || name == "check:types" {
		return Types
	}
	var general Topic
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch part {
		case "check", "verify", "validate", "ci", "precommit":
			general = Checks
		case "format":
			return Format
		case "assemble":
			return Build
		case "analyze":
			return Lint
		case "ts", "types":
		default:
			if topic := topicOf(part); topic != "" {
				return topic
			}
		}
	}
	return general
}

// runsNoCheck reports whether a program only handles the files or words that it is given.
func runsNoCheck(program string) bool {
	switch program {
	case "git", "cd", "cat", "ls", "rg", "grep", "find", "sed", "echo", "rm", "mv", "cp", "mkdir", "touch", "chmod", "curl", "wc", "diff":
		return true
	}
	return false
}

// launchesTasks reports whether a word starts a command even outside backticks, as in "npm test".
func launchesTasks(written string) bool {
	switch written {
	case "go", "cargo", "make", "npm", "pnpm", "yarn", "bun", "npx", "deno", "mise", "mix", "mvn", "gradle", "dotnet", "swift", "flutter":
		return true
	}
	return false
}

// namesTest reports whether a word is the name of a test, or of a file of tests.
func namesTest(text string) bool {
	if rest, ok := strings.CutPrefix(text, "Test"); ok && rest != "" && unicode.IsUpper(rune(rest[0])) {
		return true
	}
	class := strings.TrimSuffix(text, "s")
	if len(class) > len("Test") && strings.HasSuffix(class, "Test") {
		return true
	}
	for _, part := range [...]string{"test_", "_test", ".test.", ".spec.", "_spec.", "tests/", "test/"} {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// marksSkip reports whether code is a runner's way to skip a test.
func marksSkip(text string) bool {
	text = strings.ToLower(text)
	for _, mark := range [...]string{".skip", "xfail", "@disabled", "@ignore", "[ignore"} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// isCommandLine tells a command from other code, and from a command's output.
func isCommandLine(line string) bool {
	program, _, _ := strings.Cut(strings.TrimPrefix(line, "$ "), " ")
	switch {
	case launchesTasks(program) || toolTopic(program) != "":
		return true
	case strings.HasPrefix(program, "./") || strings.Contains(program, "="):
		return true
	}
	return program == "uv" || program == "python" || program == "python3" || program == "env" || program == "cd" || program == "just"
}
