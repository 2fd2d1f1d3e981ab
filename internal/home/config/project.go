package config

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/byline-dev/byline/internal/note"
)

// ProjectFile is the name of a repository's own settings, at its top.
const ProjectFile = ".byline.toml"

// Project is what a team has committed about its checks. It can name no server, and nothing to run.
type Project struct {
	Ignore   []string // patterns of the files that may differ from the tested tree
	Checks   []note.DeclaredCheck
	Required []note.DeclaredCheck // those of Checks that `byline check` needs
}

// projectFile is ProjectFile as written.
type projectFile struct {
	Ignore []string       `toml:"ignore"`
	Check  []projectCheck `toml:"check"`
}

type projectCheck struct {
	Command  string    `toml:"command"`
	Kind     note.Kind `toml:"kind"`
	Required bool      `toml:"required"`
}

// ParseProject reads a ProjectFile. An error names the line.
func ParseProject(data []byte) (Project, error) {
	if len(data) > maxSize {
		return Project{}, fmt.Errorf("it has more than %d bytes", maxSize)
	}
	data, err := asUTF8(data)
	if err != nil {
		return Project{}, err
	}
	var f projectFile
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&f); err != nil {
		return Project{}, explain(err, reflect.TypeFor[projectFile]())
	}

	var p Project
	for _, written := range f.Ignore {
		pattern, err := validatePattern(written)
		if err != nil {
			return Project{}, fmt.Errorf("line %d: ignore has %.40q: %w", lineOf(data, "ignore", 0), written, err)
		}
		p.Ignore = append(p.Ignore, pattern)
	}
	for i, table := range f.Check {
		check, err := validateCheck(note.DeclaredCheck{Command: table.Command, Kind: table.Kind})
		if err != nil {
			return Project{}, fmt.Errorf("line %d: check %d: %w", lineOf(data, "[[", i), i+1, err)
		}
		p.Checks = append(p.Checks, check)
		if table.Required {
			p.Required = append(p.Required, check)
		}
	}
	return p, nil
}

// lineOf returns the number of the line that begins with some text, after skipping as many such lines.
func lineOf(data []byte, start string, skip int) int {
	for i, line := range strings.Split(string(data), "\n") {
		if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(line)), start) {
			continue
		}
		if skip == 0 {
			return i + 1
		}
		skip--
	}
	return 1
}

// validatePattern returns a pattern from the top of the repository. As in .gitignore,
// one with no slash before its end matches in any folder.
func validatePattern(written string) (string, error) {
	pattern := strings.TrimSuffix(strings.TrimSpace(written), "/")
	if pattern == "" || strings.HasPrefix(pattern, "!") || strings.Contains(pattern, `\`) {
		return "", errors.New(`want a path with slashes, such as "docs/**"`)
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return "", err
	}
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern, nil
	}
	return strings.TrimPrefix(path.Clean(pattern), "/"), nil
}

// Ignores reports whether a file may differ from the tested tree.
func (p Project) Ignores(file string) bool {
	return slices.ContainsFunc(p.Ignore, func(pattern string) bool {
		return matches(strings.Split(pattern, "/"), strings.Split(file, "/"))
	})
}

// matches reports whether a pattern's parts match a path, or a folder above it.
func matches(pattern, names []string) bool {
	// reached[i] says that the parts so far can match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		for i := range reached {
			if part == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(part, names[i-1])
			}
		}
		reached = next
	}
	return slices.Contains(reached, true)
}
