package checks

import (
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// applyDeclared makes the command the check that the config declares it to be, if it declares one.
// Of several declarations that fit, the longest wins.
func (c *command) applyDeclared(args []string, dir string) {
	var kind note.Kind
	var words, rest []string
	for _, d := range c.context.Declared {
		leading, _ := shell.Words(d.Command)
		if after, ok := cutLeading(args, leading); ok && len(leading) > len(words) {
			kind = d.Kind
			words = leading
			rest = after
		}
	}
	o := scriptFlags.Parse(rest)
	if words == nil || o.Idle {
		return
	}
	filter := slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return shell.OneOf(arg, scriptFlags.Plain) })
	if len(filter) > 0 && len(c.Checks) == 1 && c.Checks[0].Kind == kind && c.Checks[0].Full() {
		return // byline knows the further words, and that they leave nothing out
	}
	c.dir = dir
	s, ok := c.site()
	if !ok {
		return
	}
	check := s.whole(kind, declaredName(words, kind), "")
	check.Filter = strings.Join(filter, " ")
	if c.Plan.Parts == nil {
		c.Plan = unknownPlan()
	}
	check.Plan = c.Plan
	if !c.Idle {
		check.Shares = c.ownShares()
	}
	c.Checks = []Planned{check}
	c.Known = true
	c.Idle = false
	c.filter = ""
	c.doubtful = false
}

// cutLeading removes words from the start of args. ./ci/suite, ci/suite and `bash ci/suite` are one command.
func cutLeading(args, words []string) (rest []string, ok bool) {
	if len(words) == 0 {
		return nil, false
	}
	if run, ok := invocationOf(args); ok && run.interpreter != "" && run.interpreter != words[0] {
		args = append([]string{run.file}, run.args...)
	}
	if len(args) < len(words) || !slices.Equal(args[1:len(words)], words[1:]) {
		return nil, false
	}
	same := path.Clean(args[0]) == path.Clean(words[0]) || shell.Program(args[0]) == words[0]
	return args[len(words):], same
}

// declaredName returns the program's name without its folder and extension, and the plain words after it.
func declaredName(words []string, kind note.Kind) string {
	name := path.Base(words[0])
	name = publishable(strings.TrimSuffix(name, path.Ext(name)), kind)
	for _, word := range words[1:] {
		if publishable(word, "") == "" || strings.HasPrefix(word, "-") || len(name)+len(word) >= maxName {
			break
		}
		name += " " + word
	}
	return name
}
