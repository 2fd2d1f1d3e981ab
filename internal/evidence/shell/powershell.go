package shell

import (
	"strconv"
	"strings"
)

// ParsePowerShell reads the simple commands of a PowerShell line: words, quotes,
// pipes, redirects and $env: assignments, joined by ";", "&&" and "||". It takes
// any other statement as an unknown command that may change the line's status.
func ParsePowerShell(line, home string) (*Script, error) {
	if len(line) > maxBytes {
		return nil, ErrUnreadable
	}
	return Parse(inBash(strings.ReplaceAll(line, "\r\n", "\n"), 0), home)
}

// maxBlocks is how many blocks, one inside another, are searched for commands.
const maxBlocks = 3

// inBash translates statements that lie within some number of blocks.
func inBash(statements string, within int) string {
	var bash strings.Builder
	for rest := statements; rest != ""; {
		command := psCommand{within: within}
		rest = command.scan(rest)
		if len(command.words) > 0 || command.complex {
			bash.WriteString(command.inBash() + " " + command.joiner + " ")
		}
	}
	return bash.String()
}

// psCommand is the text up to a pipe or the end of a statement.
type psCommand struct {
	words     []string
	redirects []string // in Bash's syntax
	complex   bool     // it is not a simple command
	blocks    []string // the text in its braces
	within    int      // how many blocks lie around it
	joiner    string   // what ends it
}

// scan reads one command, and returns the text after it.
func (c *psCommand) scan(text string) (rest string) {
	for {
		text = strings.TrimLeft(text, " \t")
		for _, joiner := range [...]string{"&&", "||", "|", ";", "\n"} {
			if after, ok := strings.CutPrefix(text, joiner); ok {
				c.joiner = joiner
				return after
			}
		}
		switch {
		case text == "":
			return ""
		case text[0] == '#':
			text = text[strings.IndexByte(text+"\n", '\n'):]
		case strings.HasPrefix(text, "`\n"):
			text = text[2:]
		case strings.HasPrefix(text, "& ") && len(c.words) == 0: // the call operator
			text = text[2:]
		default:
			text = c.scanWord(text)
		}
	}
}

func (c *psCommand) scanWord(text string) (rest string) {
	for _, r := range [...][2]string{{"2>&1", "2>&1"}, {"*>&1", "2>&1"}, {"2>", "2>"}, {"*>", "&>"}, {">>", ">>"}, {">", ">"}} {
		after, ok := strings.CutPrefix(text, r[0])
		if !ok {
			continue
		}
		target := ""
		if !strings.HasSuffix(r[0], "&1") {
			target, after = c.word(strings.TrimLeft(after, " \t"))
			target = quote(target)
		}
		c.redirects = append(c.redirects, r[1]+target)
		return after
	}
	word, rest := c.word(text)
	c.words = append(c.words, word)
	return rest
}

// word reads one word. Brackets and all that they hold are a part of it.
func (c *psCommand) word(text string) (word, rest string) {
	if after, ok := strings.CutPrefix(text, "$null"); ok {
		return Discard, after
	}
	var out strings.Builder
	depth, opened, i := 0, 0, 0
	if strings.HasPrefix(text, "$env:") && len(c.words) == 0 {
		i = len("$env:")
		out.WriteString("$env:")
	}
	for ; i < len(text); i++ {
		switch ch := text[i]; {
		case depth <= 0 && (strings.IndexByte(" \t\n;|", ch) >= 0 || strings.HasPrefix(text[i:], "&&")):
			return out.String(), text[i:]
		case ch == '\'' || ch == '"':
			closer := text[i : i+1]
			if i > 0 && text[i-1] == '@' { // a here-string
				closer = "\n" + closer + "@"
			}
			inner, _, closed := strings.Cut(text[i+1:], closer)
			c.complex = c.complex || !closed || ch == '"' && strings.ContainsAny(inner, "$`")
			out.WriteString(inner)
			i += len(inner) + len(closer)
		case ch == '(' || ch == '{':
			c.complex = true
			if depth == 0 {
				opened = i
			}
			depth++
		case ch == ')' || ch == '}':
			c.complex = true
			depth--
			if depth == 0 && ch == '}' && c.within < maxBlocks {
				c.blocks = append(c.blocks, text[opened+1:i])
			}
		default:
			c.complex = c.complex || strings.IndexByte("$`&<>", ch) >= 0
			out.WriteByte(ch)
		}
	}
	return out.String(), ""
}

func (c *psCommand) inBash() string {
	if c.complex {
		// A block may run any number of times, so a check in it has no known result.
		var loops strings.Builder
		for _, block := range c.blocks {
			loops.WriteString("while eval unknown; do :\n" + inBash(block, c.within+1) + "\ndone; ")
		}
		return "{ " + loops.String() + "eval unknown; }"
	}
	if assignment, ok := strings.CutPrefix(strings.Join(c.words, ""), "$env:"); ok {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
			return "eval unknown"
		}
		return "export " + name + "=" + quote(value)
	}
	var parts []string
	for _, word := range asProgram(c.words) {
		parts = append(parts, quote(word))
	}
	return strings.Join(append(parts, c.redirects...), " ")
}

// quote makes a word literal for Bash, with the slashes of its paths turned forward.
func quote(word string) string {
	return "'" + strings.NewReplacer(`\`, "/", "'", `'\''`).Replace(word) + "'"
}

// asProgram replaces a cmdlet by the program that does the same.
func asProgram(words []string) []string {
	name, args := strings.ToLower(words[0]), words[1:]
	if len(args) > 1 && OneOf(strings.ToLower(args[0]), "-path -literalpath -filepath -pattern") {
		args = args[1:]
	}
	program := ""
	switch name {
	case "set-location", "sl", "chdir", "cd":
		program = "cd"
	case "push-location":
		program = "pushd"
	case "pop-location":
		program = "popd"
	case "write-output", "write-host":
		program = "echo"
	case "get-content", "gc", "type":
		program = "cat"
	case "get-childitem", "gci", "dir", "test-path", "get-location", "get-item", "get-command", "get-date":
		program = "ls"
	case "start-sleep":
		program = "sleep"
	case "tee-object":
		program = "tee"
	case "out-string", "out-host":
		return []string{"cat"}
	case "out-null", "measure-object":
		return []string{"wc"}
	case "select-string", "sls", "findstr":
		return []string{"grep", "-o", "."} // byline does not work out which lines it keeps
	case "select-object", "select":
		if len(args) == 2 && OneOf(strings.ToLower(args[0]), "-first -last") {
			if n, err := strconv.Atoi(args[1]); err == nil && strings.EqualFold(args[0], "-last") {
				return []string{"tail", "-n", strconv.Itoa(n)}
			}
			return []string{"head", "-n", args[1]}
		}
		return []string{"cut"}
	default:
		return words
	}
	return append([]string{program}, args...)
}
