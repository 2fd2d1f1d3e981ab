package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

// manner is what a command that is no check may print.
type manner int

const (
	quiet   manner = iota // nothing but its own errors
	talks                 // lines of its own
	starts                // whatever a runner that it starts prints
	replays               // any text, such as an old log
)

const (
	quietPrograms = ": true false test [ cd set unset export exit source . eval wait sleep read ulimit umask exec mkdir rmdir rm mv cp ln touch chmod kill pkill"
	toolchains    = "git pip pip3 uv poetry bundle brew rustup go cargo nvm fnm mise asdf"
	logExtensions = ".log .txt .out .output .err .tap .tmp"
)

func (c *command) manner() manner {
	program, args := shell.Program(c.Bare[0]), c.Bare[1:]
	f, filters := filterOf(c.Bare)
	_, harmless := harmless(c.Bare)
	switch subcommand := firstOperand(args); {
	case shell.OneOf(c.Bare[0], quietPrograms), program == "git" && subcommand == "add", editsInPlace(program, args):
		return quiet
	case filters && (f.grep.numbered || program == "wc" || len(f.files) > 0 && !slices.ContainsFunc(f.files, mayBeLog)):
		return talks
	case filters, shell.OneOf(program, "gh curl wget kubectl journalctl"), subcommand == "logs":
		return replays
	case shell.OneOf(program, "echo printf") && !c.PrintsStatus && strings.Contains(strings.Join(args, ""), shell.Unknown):
		return replays
	case program == "git" && shell.OneOf(subcommand, "log show cat-file") && !slices.Contains(args, "--oneline"):
		return replays
	case harmless, c.Known && !c.Plan.HasUnknown(), shell.OneOf(program, toolchains) && subcommand != "run", c.isPlainInlineScript():
		return talks
	}
	return starts
}

func editsInPlace(program string, args []string) bool {
	return shell.OneOf(program, "sed gsed perl") && slices.ContainsFunc(args, func(arg string) bool { return holdsOption(arg, "-i") })
}

// mayBeLog reports whether a file is not named like source code.
func mayBeLog(path string) bool {
	extension := filepath.Ext(path)
	return extension == "" || shell.OneOf(extension, logExtensions) || strings.Contains(extension, shell.Unknown)
}

// isPlainInlineScript recognises code on the line itself, such as an edit in Python, that starts no program.
func (c *command) isPlainInlineScript() bool {
	program := shell.Program(c.Bare[0])
	inline := c.Input != "" || len(c.Bare) > 2 && shell.OneOf(c.Bare[1], "-c -e")
	if !inline || !runners.IsPython(program) && !shell.OneOf(program, "node ruby perl") {
		return false
	}
	code := c.Input + strings.Join(c.Bare, " ")
	return !slices.ContainsFunc([]string{"subprocess", "child_process", "system(", "popen", ".main("}, func(word string) bool { return strings.Contains(code, word) })
}
