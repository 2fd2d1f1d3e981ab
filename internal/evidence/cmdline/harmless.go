package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// harmlessCommand is a group of commands that change no file in a workspace,
// or none but those that they are given. Every other command may change anything.
type harmlessCommand struct {
	program string // if set, names lists its subcommands
	names   string
	needs   string // it is harmless only with one of these arguments
	unless  string // nor with an argument that starts with one of these
	changes operands
}

// operands says which of its operands a command changes.
type operands int

const (
	noOperand operands = iota
	lastOperand
	everyOperand
)

var harmlessCommands = [...]harmlessCommand{
	{names: ": true false test [ cd pushd popd pwd dirs set unset export exit return break continue shift read wait sleep jobs ulimit umask exec " +
		"echo printf yes seq expr date cal clear tput hash type which whereis command printenv env"},
	{names: "cat tac head tail less more nl wc grep egrep fgrep rg ag ack cut tr column fold fmt paste join comm rev diff cmp jq strings od hexdump " +
		"base64 md5sum sha1sum sha256sum shasum cksum bat tee", unless: "--pre"}, // the files of tee are a step of their own
	{names: "ls stat file du df readlink realpath basename dirname mkdir mktemp " +
		"ps pgrep kill pkill lsof ss netstat uname hostname whoami id uptime free nproc sysctl"},
	{names: "cover", unless: "-html -mode"}, // go tool cover
	{names: "sort tree", unless: "-o --output"},
	{names: "uniq", changes: lastOperand},
	{names: "find", unless: "-delete -exec -ok -fprint -fls"},
	{names: "fd", unless: "-x -X --exec"},
	{names: "sed gsed", unless: "-i -I --in-place -f"},
	{names: "yq", unless: "-i --inplace -s --split"},
	{names: "curl", unless: "-o -O -D -c --output --remote-name --dump-header --cookie-jar"},
	{names: "rm rmdir unlink mv touch truncate chmod", changes: everyOperand},
	{names: "cp ln", unless: "-t --target", changes: lastOperand},

	{program: "git", unless: "--output", names: "status diff log show blame grep shortlog describe reflog branch tag remote fetch add commit push config " +
		"ls-files ls-tree ls-remote rev-parse rev-list cat-file merge-base show-ref for-each-ref symbolic-ref check-ignore diff-tree name-rev version"},
	{program: "git", names: "stash worktree submodule", needs: "list show status"},
	{program: "gh", names: "pr issue run repo release workflow auth", needs: "view list status checks diff watch comment create"},
	{program: "gh", names: "api search"},
	{program: "go", names: "version env list doc help"},
	{program: "cargo", names: "tree metadata version"},
	{program: "npm", names: "ls list view info outdated why"},
	{program: "pnpm", names: "ls list view info outdated why"},
	{program: "pip", names: "list show freeze"},
	{program: "docker", names: "ps images logs inspect version"},
}

// harmless reports whether a command is known to change no file but those in paths.
func harmless(args []string) (paths []string, ok bool) {
	program := shell.Program(args[0])
	rest := args[1:]
	switch {
	case len(rest) == 1 && rest[0] == "--version":
		return nil, true
	case shell.OneOf(program, "source ."):
		return nil, len(rest) == 1 && shell.IsEnvironment(rest[0])
	case strings.Contains(args[0], "/") && !strings.Contains(args[0], "/bin/"): // a project's own ./test or ./fmt
		return nil, false
	}
	subcommand := firstOperand(rest)
	for i := range harmlessCommands {
		h := &harmlessCommands[i]
		if h.has(program, subcommand) && h.allows(rest) {
			return h.changed(rest), true
		}
	}
	return nil, false
}

// firstOperand skips the options that git and go take before a subcommand.
func firstOperand(args []string) string {
	for i := 0; i < len(args); i++ {
		if shell.OneOf(args[i], "-C -c") {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i]
		}
	}
	return ""
}

func (h *harmlessCommand) has(program, subcommand string) bool {
	if h.program == "" {
		return shell.OneOf(program, h.names)
	}
	return h.program == program && shell.OneOf(subcommand, h.names)
}

func (h *harmlessCommand) allows(args []string) bool {
	if h.needs != "" && !slices.ContainsFunc(args, func(arg string) bool { return shell.OneOf(arg, h.needs) }) {
		return false
	}
	for option := range strings.FieldsSeq(h.unless) {
		if slices.ContainsFunc(args, func(arg string) bool { return holdsOption(arg, option) }) {
			return false
		}
	}
	return true
}

// holdsOption reports whether arg starts with option or, as -Ei does for -i, groups it with others.
func holdsOption(arg, option string) bool {
	grouped := len(option) == 2 && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
	return strings.HasPrefix(arg, option) || grouped && strings.Contains(arg, option[1:])
}

func (h *harmlessCommand) changed(args []string) []string {
	paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case h.changes == everyOperand:
		return paths
	case h.changes == lastOperand && len(paths) > 1:
		return paths[len(paths)-1:]
	}
	return nil
}
