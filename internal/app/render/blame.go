package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/plain"
)

// Blame writes lines with their commits and agents, and then the way back to
// each agent's session. A line with no known agent has git's author, in brackets.
func (p Printer) Blame(lines []commits.Line) {
	if len(lines) == 0 {
		return
	}
	var writers []*commits.Writer
	names := map[lineSource]string{}
	width := 0
	for _, line := range lines {
		if _, known := names[sourceOf(line)]; known {
			continue
		}
		if w := line.Writer; w != nil && !slices.Contains(writers, w) {
			writers = append(writers, w)
		}
		name := lineAuthor(line)
		names[sourceOf(line)] = name
		width = max(width, uniseg.StringWidth(name))
	}
	digits := len(strconv.Itoa(lines[len(lines)-1].Number))
	margins := map[lineSource]string{}
	for _, line := range lines {
		source := sourceOf(line)
		if margins[source] == "" {
			margins[source] = p.margin(line, names[source], width)
		}
		fmt.Fprintf(p.w, "%s %*d  %s\n", margins[source], digits, line.Number, plain.Block(line.Text))
	}
	for _, w := range writers {
		fmt.Fprintln(p.w)
		p.field("Agent", p.agent(w.Profile.Author))
		p.field("Model", plain.Line(w.Model))
		p.lineage(w.Profile)
		p.wayBack(w.Profile)
	}
}

// lineSource is all that decides a line's margin, which many lines share.
type lineSource struct {
	commit string
	writer *commits.Writer
}

func sourceOf(line commits.Line) lineSource { return lineSource{line.Commit, line.Writer} }

// margin gives a line's commit, and its author's name in a column of some width.
func (p Printer) margin(line commits.Line, name string, width int) string {
	commit := "not committed yet"
	if line.Commit != "" {
		commit = fmt.Sprintf("%.8s %s", line.Commit, line.CommittedAt.Local().Format(time.DateOnly))
	}
	paint := p.Dim
	if line.Writer != nil {
		paint = p.Bold
	}
	return p.Dim(fmt.Sprintf("%-19s ", commit)) + paint(name) + strings.Repeat(" ", width-uniseg.StringWidth(name))
}

func lineAuthor(line commits.Line) string {
	if w := line.Writer; w != nil {
		return join(" ", role(w.AgentType, w.Agent != ""), short(string(w.DID)))
	}
	return "(" + plain.Line(fmt.Sprintf("%.20s", cmp.Or(line.GitAuthor, "unknown"))) + ")"
}
