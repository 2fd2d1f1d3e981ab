package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// validateCheck returns a [[check]] table in its canonical form.
func validateCheck(c note.DeclaredCheck) (note.DeclaredCheck, error) {
	c.Command = strings.TrimSpace(c.Command)
	if c.Command == "" {
		return c, errors.New(`command is missing: give the check's leading words, such as "./ci/suite"`)
	}
	if strings.ContainsAny(c.Command, "|&;<>$`\n") {
		return c, fmt.Errorf("command is %.40q: give the leading words of one command, with no pipe, list or variable", c.Command)
	}
	kinds := []note.Kind{note.Test, note.General, note.Build, note.Typecheck, note.Lint, note.Format}
	kind := note.Kind(strings.ToLower(strings.TrimSpace(string(c.Kind))))
	if !slices.Contains(kinds, kind) {
		return c, fmt.Errorf("kind is %.40q: want one of %q", c.Kind, kinds)
	}
	c.Kind = kind
	return c, nil
}
