package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

// outputKind is what a command that is no check may print.
type outputKind int

const (
	printsNothing  outputKind = iota // but its own errors
	printsOwnLines                   // none of which is a runner's
	mayStartRunner                   // and print whatever that does
	printsAnyText                    // such as an old log
)

const (
	quietPrograms = ": true false test [ cd set unset export exit source . eval wait sleep read ulimit umask exec mkdir rmdir rm mv cp ln touch chmod kill pkill"
	toolchains    = "git pip pip3 uv poetry bundle brew rustup go cargo nvm fnm mise asdf"
	logExtensions = ".log .txt .out .output .err .tap .tmp"
)

// runs reports whether the command, without its launchers, is one of some programs.
func (c *command) runs(programs string) bool {
	return len(c.Bare) > 0 && shell.OneOf(shell.Program(c.Bare[0]), programs)
}

func (c *command) outputKind() outputKind {
	args := c.Bare[1:]
	subcommand := firstOperand(args)
	if shell.OneOf(c.Bare[0], quietPrograms) || c.editsInPlace() {
		return printsNothing
	}
	if f, isTextTool := filterOf(c.Bare); isTextTool {
		return c.outputKindOfTextTool(f)
	}
	switch {
	case c.runs("git") && subcommand == "add":
		return printsNothing
	case c.runs("gh") && subcommand == "pr" && len(args) > 1 && shell.OneOf(args[1], "create checks merge ready"):
		return printsOwnLines
	case c.runs("gh curl wget kubectl journalctl"), subcommand == "logs":
		return printsAnyText
	case c.runs("echo printf") && !c.PrintsStatus && strings.Contains(strings.Join(args, ""), shell.Unknown):
		return printsAnyText
	case c.runs("git") && shell.OneOf(subcommand, "log show cat-file") && !slices.Contains(args, "--oneline"):
		return printsAnyText
	case c.Known && !c.Plan.HasUnknown(), c.runs(toolchains) && subcommand != "run", c.isPlainInlineScript():
		return printsOwnLines
	}
	if _, ok := harmless(c.Bare); ok {
		return printsOwnLines
	}
	return mayStartRunner
}

func (c *command) outputKindOfTextTool(f filter) outputKind {
	readsSource := len(f.files) > 0 && !slices.ContainsFunc(f.files, mayBeLog)
	if readsSource || f.grep.numbered || c.runs("wc") {
		return printsOwnLines
	}
	return printsAnyText
}

func (c *command) editsInPlace() bool {
	return c.runs("sed gsed perl") && slices.ContainsFunc(c.Bare[1:], func(arg string) bool { return holdsOption(arg, "-i") })
}

// mayBeLog reports whether a file is not named like source code.
func mayBeLog(path string) bool {
	extension := filepath.Ext(path)
	return extension == "" || shell.OneOf(extension, logExtensions) || strings.Contains(extension, shell.Unknown)
}

// isPlainInlineScript recognises code on the line itself, such as an edit in Python, that starts no program.
func (c *command) isPlainInlineScript() bool {
	if !c.runs("node ruby perl") && !runners.IsPython(shell.Program(c.Bare[0])) {
		return false
	}
	inArgument := len(c.Bare) > 2 && shell.OneOf(c.Bare[1], "-c -e")
	if c.Input == "" && !inArgument {
		return false
	}
	code := c.Input + strings.Join(c.Bare, " ")
	startsProgram := []string{"subprocess", "child_process", "system(", "popen", ".main("}
	return !slices.ContainsFunc(startsProgram, func(word string) bool { return strings.Contains(code, word) })
}
