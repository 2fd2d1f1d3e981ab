package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// GitHook is the hook that a command of git runs, if the repository has it.
type GitHook struct {
	Name string // pre-commit or pre-push
	Root string // the workspace, if the hook is known to be there
}

var gitFlags = runners.Flags{
	Plain: "-c= --no-pager -P --no-optional-locks", Chdir: "-C=", Leading: true,
}

// commitFlags knows the options whose values may look like others.
var commitFlags = runners.Flags{
	Plain: "-a -q -s -v -e -i -o -p -m= -F= -C= -c= --message= --file= --author= --trailer=", Idle: "-n --no-verify",
}

// git reads the hook of `git commit` or `git push`, whose checks are the command's.
func (c *command) git() {
	o := gitFlags.Parse(c.args[1:])
	if len(o.Operands) == 0 || o.Idle || c.depth > 0 {
		return
	}
	args := o.Operands[1:]
	switch subcommand := o.Operands[0]; {
	case subcommand == "commit" && !commitFlags.Parse(args).Idle:
		c.Hook.Name = "pre-commit"
	case subcommand == "push" && !slices.Contains(args, "--no-verify"):
		c.Hook.Name = "pre-push"
	default:
		return
	}
	c.dir = shell.Join(c.dir, o.Dir)
	s, ok := c.site()
	if !ok || s.project.Hook == nil {
		return
	}
	hook, ok := s.project.Hook(c.Hook.Name)
	if !ok {
		return
	}
	c.Hook.Root = s.project.Root
	c.dir = s.project.Root
	if hook.Husky {
		c.runEach(withOptions([]string{"-e"}, hook.Text), new(maxSequence))
	} else if code, isShell := asShellCode(hook.Text, ""); isShell {
		c.runEach(code, new(maxSequence))
	}
	for i := range c.Checks {
		c.Checks[i].InGitHook = true
	}
}

// InUnreadHook returns a check of some kind that only the output of a git hook shows.
func InUnreadHook(kind note.Kind, context Context) (Planned, bool) {
	check, ok := Unknown(kind, context)
	check.Command = "git hook"
	check.InGitHook = true
	check.Doubt = hiddenStatus
	return check, ok
}

// KindOfHook returns what a hook of pre-commit checks, by a name such as "Unit tests" or "mypy".
func KindOfHook(name string) note.Kind {
	name = strings.NewReplacer("type check", "typecheck", "type-check", "typecheck").Replace(strings.ToLower(name))
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" -_:", r) })
	if len(words) == 0 {
		return ""
	}
	kind, _ := kindOf(words[len(words)-1])
	if r, _ := runners.Find(words); r != nil && kind == "" {
		kind = r.Kind
	}
	if kind == note.General || kind == note.Format {
		return "" // as in "check yaml", or a formatter that passes if it changes nothing
	}
	return kind
}
