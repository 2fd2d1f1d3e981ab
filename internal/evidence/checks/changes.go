package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// changes notes the files that a program plainly changes.
func (c *command) changes(name string, args []string) {
	switch name {
	case "sed", "gsed", "perl", "ruby":
		if hasLetter(args, "i", "Ernszuplaw0123456789") || hasLetter(args, "-in-place", "") {
			files := operands(args, "-e -f -pe -ne --expression")
			if len(files) > 0 && !hasAny(args, "-e -f -pe -ne --expression") && !hasLetter(args, "-expression=", "") {
				files = files[1:]
			}
			c.edit(files...)
		}
	case "awk", "gawk":
		if slices.Contains(args, "inplace") {
			c.edit(args[len(args)-1])
		}
	case "rm", "unlink", "mv", "touch", "truncate", "chmod", "sponge":
		files := operands(args, "-s -d")
		if name == "chmod" && len(files) > 0 {
			files = files[1:]
		}
		if name != "rm" || len(files) == 0 || slices.ContainsFunc(files, isSource) {
			c.edit(files...)
		}
	case "cp", "install", "ln", "rsync":
		if target := value(args, "-t --target-directory"); target != nil && name != "rsync" {
			c.edit(target...)
		} else if files := operands(args, ""); len(files) > 1 {
			c.edit(files[len(files)-1])
		}
	case "dd", "sort":
		c.output(value(args, "of -o --output"))
	case "curl":
		c.output(value(args, "-o --output -so -Lo -sLo -sSo -sSLo -fsSLo"))
	case "wget":
		c.output(value(args, "-O -qO --output-document"))
	case "ed", "ex", "dos2unix":
		c.edit(operands(args, "-c")...)
	case "sd", "rename":
		if files := operands(args, ""); len(files) > 2 || name == "rename" && len(files) > 1 {
			c.edit(files[len(files)-1])
		}
	case "gopls", "shfmt", "yq", "clang-format":
		if hasAny(args, "-w -write") || hasAny(args, "-i --inplace") && name != "shfmt" {
			c.edit()
		}
	case "patch":
		if !slices.Contains(args, "--dry-run") {
			c.edit(value(args, "-d --directory")...)
		}
	case "tar":
		if hasLetter(args, "x", "vzjJ") || len(args) > 0 && strings.HasPrefix(args[0], "x") {
			c.edit(value(args, "-C --directory")...)
		}
	case "unzip":
		if !hasAny(args, "-l -t -p") {
			c.edit(value(args, "-d")...)
		}
	case "find":
		c.find(args)
	case "xargs":
		c.xargs(args)
	case "git":
		c.git(args)
	case "gh", "go", "cargo", "uv", "poetry":
		words := operands(args, "-C")
		if len(words) > 0 && shell.OneOf(words[0], "get generate fix add remove update") ||
			len(words) > 1 && shell.OneOf(words[0]+"-"+words[1], "pr-checkout mod-tidy mod-edit mod-vendor mod-init work-use work-sync") {
			c.edit()
		}
	}
	if isPython(name) || name == "node" {
		c.inline(args)
	}
}

// isSource reports whether path is anything but what a check leaves behind,
// which agents clear away once it has passed.
func isSource(path string) bool {
	return !shell.OneOf(filepath.Base(path), "coverage.out cover.out c.out coverage.html .coverage htmlcov __pycache__ .pytest_cache .mypy_cache .ruff_cache")
}

// output notes the file, if any, that an option sends a program's output to.
func (c *command) output(target []string) {
	if target != nil && target[0] != "-" {
		c.edit(target...)
	}
}

func (c *command) git(args []string) {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" {
			c.dir = shell.Join(c.dir, args[1])
		}
		if shell.OneOf(args[0], "-C -c") {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || hasAny(args, "--help -h --dry-run") {
		return
	}
	verb, args := args[0], args[1:]
	changes := shell.OneOf(verb, "rebase merge pull cherry-pick revert am mv bisect")
	switch verb {
	case "checkout", "switch": // a new branch at HEAD changes no file
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-q" || arg == "--quiet" })
		changes = len(args) != 2 || !shell.OneOf(args[0], "-b -B -c -C")
	case "restore":
		changes = !hasAny(args, "--staged -S") || hasAny(args, "--worktree -W")
	case "reset":
		changes = hasAny(args, "--hard --merge --keep")
	case "apply", "rm":
		changes = !hasAny(args, "--check --stat --cached")
	case "stash":
		changes = len(args) == 0 || !shell.OneOf(args[0], "list show drop clear create")
	case "clean":
		changes = !hasLetter(args, "n", "dfxX")
	case "submodule":
		changes = hasAny(args, "update add deinit")
	}
	if changes {
		c.edit()
	}
}
