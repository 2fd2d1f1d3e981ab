// Package render writes history for people to read. Every value that came from
// a model, a project or a server passes through package plain.
package render

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/internal/note"
)

const (
	shortID = 8
	// A UUID of version 7, as Codex makes, begins with its time. This much of one reaches the millisecond.
	shortTimedID = len("01a2cd53-7b10")
)

var timedID = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-7`)

// Printer writes to one stream.
type Printer struct {
	w io.Writer
	Style
}

// To returns a Printer for w.
func To(w io.Writer, style Style) Printer { return Printer{w, style} }

func short(id string) string {
	if timedID.MatchString(id) {
		return id[:shortTimedID]
	}
	id = strings.TrimPrefix(id, "did:plc:")
	return plain.Line(id[:min(len(id), shortID)])
}

func when(t time.Time) string { return t.Local().Format(time.DateTime) }

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// after puts words before a value, unless the value is empty.
func after(words, value string) string {
	if value == "" {
		return ""
	}
	return words + value
}

// fileList names up to limit files, each as quote writes it, and counts the rest.
func fileList(files []string, limit int, quote func(string) string) string {
	var names []string
	for _, file := range files[:min(len(files), limit)] {
		names = append(names, quote(file))
	}
	list := strings.Join(names, ", ")
	if more := len(files) - limit; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

func role(agentType string, subagent bool) string {
	if subagent {
		return plain.Line(cmp.Or(agentType, "subagent"))
	}
	return plain.Line(cmp.Or(agentType, "main"))
}

func (p Printer) result(status note.Status) string {
	switch status {
	case note.Passed:
		return p.Good(string(status))
	case note.Failed:
		return p.Bad(string(status))
	case note.Unverified:
		return p.Dim(string(status))
	}
	return p.Warn(plain.Line(string(status)))
}

func (p Printer) verification(v *note.Verification) string {
	if v == nil {
		return ""
	}
	if v.Own == nil {
		return p.result(v.Status) + p.was(v)
	}
	by := ""
	if !*v.Own {
		by = "run by another agent"
	}
	weakened := ""
	if v.Weakened {
		weakened = afterWeakening
	}
	return p.result(v.Status) + " (" + plain.Line(join(", ", cmp.Or(v.Command, string(v.Kind)), string(v.Scope), by, weakened)) + ")" + p.was(v)
}

// was follows a stale status with the result that has gone stale.
func (p Printer) was(v *note.Verification) string {
	switch {
	case v.Was == "":
		return ""
	case v.ProseOnly:
		return ", was " + p.result(v.Was) + ", only prose changed"
	}
	return ", was " + p.result(v.Was)
}

func (p Printer) heading(e journal.Entry) string {
	mark := string(e.Status)
	switch {
	case e.Imported:
		mark = join(", ", "final answer, imported", mark)
	case e.Kind == journal.Answer:
		mark = join(", ", "final answer", mark)
	case e.Kind == journal.VerdictOnly:
		mark = "final answer, text not shared"
	case e.Status == journal.Published:
		mark = ""
	}
	if mark != "" {
		mark = p.Warn("[" + mark + "]")
	}
	who := join(" ", p.Bold(role(e.AgentType, e.Agent.Agent() != "" || e.Parent != "")), p.Dim(short(string(e.DID))))
	if e.Team { // the mark goes first, where no text of theirs can imitate it
		who = join(" ", p.owner(e.Owner), who, after("in ", plain.Line(e.Project)))
	}
	claim := ""
	if e.Claim != "" {
		claim = "claim " + p.claim(e.Claim)
	}
	return join("  ", short(e.ID), p.Dim(when(e.CreatedAt)), who, plain.Line(e.Model), p.Dim(plain.Line(e.Branch)), p.verification(e.Verification), mark, claim)
}

func (p Printer) claim(c note.Claim) string {
	switch c {
	case note.Backed:
		return p.Good(string(c))
	case note.Contradicted:
		return p.Bad(string(c))
	case note.Unclear:
		return p.Dim(string(c))
	}
	return p.Warn(plain.Line(string(c)))
}

// Entry writes a note whole, or the start of an answer.
func (p Printer) Entry(e journal.Entry) {
	text := plain.Line(e.Text)
	if e.Kind == journal.Answer {
		text = p.excerpt(e.Text, "")
	}
	fmt.Fprintf(p.w, "%s\n    %s\n", p.heading(e), join(" ", plain.Line(e.Emoji), text))
}

// Match writes an entry with the part of its text where query is found.
func (p Printer) Match(e journal.Entry, query string) {
	fmt.Fprintf(p.w, "%s\n    %s\n", p.heading(e), p.excerpt(e.Text, query))
}

// excerpt returns a line's worth of text around what a search found in it.
func (p Printer) excerpt(text, search string) string {
	const width = 150
	part := fold.Around(strings.Join(strings.Fields(text), " "), search, width)
	return plain.Line(part.Before) + p.Bold(plain.Line(part.Found)) + plain.Line(part.After)
}
