package ledger

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

const (
	maxDocuments = 50 // that are looked for by name
	goEmbed      = "//go:embed "
	rustInclude  = "include_str!"

	// Much code names these without reading them in a test.
	usualDocuments = "README.md CHANGELOG.md CONTRIBUTING.md CLAUDE.md AGENTS.md GEMINI.md"
)

// findDocumentsThatCodeReads takes a document for code if some source file embeds it or names it
// in a string. That matters only when nothing but documents has changed, so only then does it search.
func (c *checkout) findDocumentsThatCodeReads(differences []evidence.Difference) {
	if len(differences) == 0 || slices.ContainsFunc(differences, func(d evidence.Difference) bool { return !d.Prose }) {
		return
	}
	args := []string{"grep", "--no-color", "--no-line-number", "--no-column", "-I", "-z", "-F", "-e", goEmbed}
	for _, d := range differences[:min(len(differences), maxDocuments)] {
		args = append(args, "-e", path.Base(d.Path))
	}
	found, err := git.Output(c.ctx, c.root, append(args, "--", ":!*.md")...)
	var exit *git.Error
	if errors.As(err, &exit) && exit.Exit == 1 {
		return // nothing matches
	}
	for i, d := range differences {
		differences[i].Prose = err == nil && !isRead(d.Path, string(found))
	}
}

// isRead reports whether one of the lines that git grep found reads a document.
func isRead(document, found string) bool {
	name := path.Base(document)
	for match := range strings.Lines(found) {
		file, line, _ := strings.Cut(match, "\x00")
		if !evidence.IsSource(file) {
			continue
		}
		if patterns, ok := strings.CutPrefix(strings.TrimSpace(line), goEmbed); ok && embeds(path.Dir(file), patterns, document) {
			return true
		}
		quoted := strings.Contains(line, name+`"`) || strings.Contains(line, name+"'")
		if quoted && (strings.Contains(line, rustInclude) || !shell.OneOf(name, usualDocuments)) {
			return true
		}
	}
	return false
}

// embeds reports whether one of the patterns of a go:embed line takes in a document, or a folder above it.
func embeds(dir, patterns, document string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		pattern = path.Join(dir, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
		for above := document; above != "."; above = path.Dir(above) {
			if matches, _ := path.Match(pattern, above); matches {
				return true
			}
		}
	}
	return false
}
