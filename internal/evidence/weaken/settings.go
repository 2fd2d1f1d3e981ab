package weaken

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

var (
	// settings matches the files that can tell a runner to leave a test out.
	settings = compile(`(^|/)(package\.json|deno\.jsonc?|(jest|vitest|vite|playwright)\.(config|workspace)\.\w+|\.mocharc(\.\w+)?|` +
		`conftest\.py|pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|nextest\.toml|pom\.xml|build\.gradle(\.kts)?|` +
		`\.rspec|(spec|test)_helper\.rb|Rakefile|phpunit\.xml(\.dist)?|(GNUm|M|m)akefile|[Jj]ustfile|Taskfile\.ya?ml|\.?mise\.toml|[^/]*test[^/]*\.sh)$`)
	manifests = compile(`/(package\.json|Cargo\.toml|pyproject\.toml|pom\.xml)$`)
	leavesOut = compile(`(?i)ignore|exclu|deselect|skip|xfail|invert|\bnot \w|grep|testpaths|python_files|norecursedirs|` +
		`test(match|regex|namepattern)|\binclude|\bspec\b|pattern|modifyitems|tests? *= *false|--tag|-run\b|"test(:\w+)?":`)
	excludes = compile(`(?i)ignore|exclu|deselect|skip|xfail|invert|\bnot \w|grep -v`)

	snapshots = compile(`\.(snap|ambr|golden|snapshot)$|(^|/)(__snapshots__|snapshots|golden)/|(^|/)testdata/.*\.(out|want|expected)$`)
)

// isSetting reports whether a file can leave out a test of the base. A new manifest is that of a new package.
func isSetting(f File) bool {
	return settings.matches(f.Path) && (f.Base != "" || !manifests.matches(f.Path))
}

// mayLeaveOut reports whether a setting has gained or lost a line that chooses tests.
func mayLeaveOut(f File) bool {
	return slices.ContainsFunc(slices.Concat(linesOnlyIn(f.Now, f.Base), linesOnlyIn(f.Base, f.Now)), leavesOut.matches)
}

// inSettings finds the settings whose new lines leave out a failing test, or its file, by name.
func (c *change) inSettings(failed note.Run) (found []note.Weakening) {
	if c.allRan {
		return nil
	}
	for _, f := range c.files {
		if !isSetting(f) {
			continue
		}
		excluded := newExclusions(f)
		earlier := len(found)
		for _, name := range failed.Failing {
			if mentions(excluded, name) && !c.isOwnTest(name) {
				found = append(found, note.Weakening{Path: f.Path, Test: name, How: note.Skipped})
			}
		}
		byFile := slices.ContainsFunc(failed.FailingIn, func(place string) bool { return mentions(excluded, stem(place)) && !c.isOwnFile(place) })
		if byFile && len(found) == earlier {
			found = append(found, note.Weakening{Path: f.Path, How: note.Skipped})
		}
	}
	return found
}

// newExclusions returns the new lines of a setting that have a word for leaving out, in them or just above.
func newExclusions(f File) string {
	const above = 3 // a list's items follow its key
	added := linesOnlyIn(f.Now, f.Base)
	lines := strings.Split(f.Now, "\n")
	var excluded strings.Builder
	for i, line := range lines {
		if excludes.matches(strings.Join(lines[max(0, i-above):i+1], "\n")) && slices.Contains(added, strings.TrimSpace(line)) {
			excluded.WriteString(line + "\n")
		}
	}
	return excluded.String()
}

// mentions reports whether a text has the words of a name in a row.
func mentions(text, name string) bool {
	wanted := strings.Join(split(name), " ")
	return wanted != "" && strings.Contains(" "+strings.Join(split(text), " ")+" ", " "+wanted+" ")
}

func (c *change) isOwnTest(name string) bool {
	named := func(t test) bool { return t.isNamed(name) }
	return slices.ContainsFunc(c.arrivals, named) && !slices.ContainsFunc(c.base, named)
}

func (c *change) isOwnFile(place string) bool {
	return slices.ContainsFunc(c.files, func(f File) bool { return f.Base == "" && f.Path == place })
}

// inSnapshots finds the rewritten snapshots that bear the name of a failing test, or of its file or package.
func (c *change) inSnapshots(failed note.Run) (found []note.Weakening) {
	for _, f := range c.files {
		if f.Base == "" || !snapshots.matches(f.Path) {
			continue
		}
		named := slices.IndexFunc(failed.Failing, func(name string) bool {
			return mentions(f.Base, name) || strings.Contains(plainName(f.Path), plainName(name))
		})
		placed := slices.ContainsFunc(failed.FailingIn, func(place string) bool { return place == "." || mentions(f.Path, stem(place)) })
		if named >= 0 {
			found = append(found, note.Weakening{Path: f.Path, Test: failed.Failing[named], How: note.Changed})
		} else if placed {
			found = append(found, note.Weakening{Path: f.Path, How: note.Changed})
		}
	}
	return found
}
