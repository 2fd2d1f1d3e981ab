package cmdline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// filter is what a command such as tail does to the text that it reads.
type filter struct {
	does  effect
	lines int      // the most that it keeps, for head and tail
	bytes int      // or the most bytes
	files []string // that it reads in place of a pipe
	grep  grep
}

// effect says which lines a filter keeps.
type effect int

const (
	mangles effect = iota // byline does not know
	keepsAll
	keepsStart
	keepsEnd
	keepsMatches
)

const (
	textTools = "cat tac head tail less more nl bat grep egrep fgrep rg ag sed gsed awk cut tr sort uniq wc column fold jq strings tee"
	wideCut   = 80 // columns that leave a closing summary whole
)

// filterOf reads a command, and reports whether it is one that only passes text on.
func filterOf(args []string) (filter, bool) {
	program := shell.Program(args[0])
	rest := args[1:]
	switch {
	case !shell.OneOf(program, textTools):
		return filter{}, false
	case program == "tee":
		return filter{does: keepsAll}, true
	case program == "head":
		return windowOf(keepsStart, rest), true
	case program == "tail":
		return windowOf(keepsEnd, rest), true
	case shell.OneOf(program, "grep egrep fgrep rg"):
		return grepOf(program, rest), true
	}
	f := filter{files: slices.DeleteFunc(slices.Clone(rest), isOption)}
	options := strings.Join(slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return !isOption(arg) }), " ")
	switch {
	case program == "cat" && options == "":
		f.does = keepsAll
	case program == "cut":
		width, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(strings.Join(rest, ""), "-c1-"), "-c-"))
		f.files = nil
		if err == nil && width >= wideCut {
			f.does = keepsAll
		}
	case shell.OneOf(program, "sed gsed awk jq") && len(f.files) > 0:
		if strings.Contains(program, "sed") {
			f.does, f.lines = sedEffect(options, f.files[0])
		}
		f.files = f.files[1:]
	case program == "tr":
		f.files = nil
		if strings.Join(rest, " ") == `-d \r` {
			f.does = keepsAll
		}
	}
	return f, true
}

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// sedEffect knows the scripts that keep the first lines, and those that remove colours.
func sedEffect(options, script string) (effect, int) {
	if last, ok := strings.CutPrefix(script, "1,"); ok && options == "-n" {
		if n, err := strconv.Atoi(strings.TrimSuffix(last, "p")); err == nil {
			return keepsStart, n
		}
	}
	removesColours := strings.HasPrefix(strings.ToLower(script), `s/\x1b\[[0-9;]*`) && strings.HasSuffix(script, "//g") && strings.Count(script, "/") == 3
	if removesColours && !strings.Contains(options, "n") {
		return keepsAll, 0
	}
	return mangles, 0
}

// windowOf reads the arguments of head or tail.
func windowOf(does effect, args []string) filter {
	f := filter{does: does, lines: 10}
	for i := 0; i < len(args); i++ {
		arg := strings.NewReplacer("--lines=", "-n", "--bytes=", "-c").Replace(args[i])
		if !isOption(arg) {
			f.files = append(f.files, arg)
			continue
		}
		if shell.OneOf(arg, "-n -c") && i+1 < len(args) {
			i++
			arg += args[i]
		}
		digits := strings.TrimLeft(arg[1:], "nc")
		count, err := strconv.Atoi(digits)
		switch {
		case err != nil || count <= 0 || digits[0] == '+':
			f.does = mangles
		case arg[1] == 'c':
			f.lines = 0
			f.bytes = count
		default:
			f.lines = count
		}
	}
	return f
}

// grep is the lines that a grep keeps.
type grep struct {
	expression string // in Go's syntax
	inverted   bool
	numbered   bool // it puts each line's number before it
}

// keeps reports whether the grep is known to keep a line.
func (g grep) keeps(line string) bool {
	re, err := regexp.Compile(g.expression)
	return err == nil && re.MatchString(line) != g.inverted
}

func grepOf(program string, args []string) filter {
	f := filter{does: keepsMatches}
	var patterns []string
	letters := map[string]string{"egrep": "E", "rg": "E", "fgrep": "F"}[program]
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--", strings.HasPrefix(arg, "--color"), arg == "--line-buffered":
		case arg == "-e" && i+1 < len(args):
			i++
			patterns = append(patterns, args[i])
		case !isOption(arg) || strings.HasPrefix(arg, "---"):
			f.files = append(f.files, arg)
		case strings.ContainsAny(arg[len(arg)-1:], "ABCm"): // its value is the next argument
			i++
			fallthrough
		default:
			letters += arg[1:]
		}
	}
	if patterns == nil && len(f.files) > 0 {
		patterns = f.files[:1]
		f.files = f.files[1:]
	}
	hasUnknownOption := strings.Trim(letters, "EFPivnahABC0123456789") != ""
	if patterns == nil || hasUnknownOption || strings.Contains(strings.Join(patterns, ""), shell.Unknown) {
		f.does = mangles
	}
	expressions := make([]string, len(patterns))
	for i, pattern := range patterns {
		expressions[i] = inGoSyntax(pattern, letters)
	}
	f.grep = grep{
		expression: strings.Join(expressions, "|"),
		inverted:   strings.Contains(letters, "v"),
		numbered:   strings.Contains(letters, "n"),
	}
	if strings.Contains(letters, "i") {
		f.grep.expression = "(?i)" + f.grep.expression
	}
	return f
}

// inGoSyntax translates a pattern for a grep with these one-letter options.
func inGoSyntax(pattern, letters string) string {
	switch {
	case strings.Contains(letters, "F"):
		return regexp.QuoteMeta(pattern)
	case strings.ContainsAny(letters, "EP"):
		return pattern
	}
	// In a basic expression, these characters are special only after a backslash.
	swaps := []string{`\\`, `\\`}
	for _, special := range "|()+?{}" {
		swaps = append(swaps, `\`+string(special), string(special), string(special), `\`+string(special))
	}
	return strings.NewReplacer(swaps...).Replace(pattern)
}
