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
	names, width := make([]string, len(lines)), 0
	for i, line := range lines {
		if w := line.Writer; w != nil && !slices.Contains(writers, w) {
			writers = append(writers, w)
		}
		names[i] = lineAuthor(line)
		width = max(width, uniseg.StringWidth(names[i]))
	}
	digits := len(strconv.Itoa(lines[len(lines)-1].Number))
	for i, line := range lines {
		commit := "not committed yet"
		if line.Commit != "" {
			commit = fmt.Sprintf("%.8s %s", line.Commit, line.CommittedAt.Local().Format(time.DateOnly))
		}
		paint := p.Dim
		if line.Writer != nil {
			paint = p.Bold
		}
		name := paint(names[i]) + strings.Repeat(" ", width-uniseg.StringWidth(names[i]))
		fmt.Fprintf(p.w, "%s %s %*d  %s\n", p.Dim(fmt.Sprintf("%-19s", commit)), name, digits, line.Number, plain.Block(line.Text))
	}
	for _, w := range writers {
		fmt.Fprintln(p.w)
		p.field("Agent", p.agent(w.Profile.Author))
		p.field("Model", plain.Line(w.Model))
		p.lineage(w.Profile)
		p.wayBack(w.Profile)
	}
}

func lineAuthor(line commits.Line) string {
	if w := line.Writer; w != nil {
		return join(" ", role(w.AgentType, w.Agent != ""), short(string(w.DID)))
	}
	return "(" + plain.Line(fmt.Sprintf("%.20s", cmp.Or(line.GitAuthor, "unknown"))) + ")"
}
