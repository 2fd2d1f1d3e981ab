package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
)

// Stats writes a table with a row for each group.
func (p Printer) Stats(by journal.Grouping, groups []journal.Stats) {
	header := []string{string(by), "sessions", "answers", "backed", "unclear", "unbacked", "contradicted", "weakened", "alarms", "input", "cached", "output", "cost"}
	rows := [][]string{header}
	var anyFew, anyCost, partCost bool
	for _, g := range groups {
		row := []string{plain.Line(g.Key)}
		for _, n := range []int{g.Sessions, g.Answers, g.Backed, g.Unclear, g.Unbacked, g.Contradicted, g.Weakened} {
			row = append(row, strconv.Itoa(n))
		}
		row = append(row, alarmShare(g), rounded(g.Tokens.Input), rounded(g.Tokens.Cached), rounded(g.Tokens.Output), cost(g))
		rows = append(rows, row)
		anyFew = anyFew || g.Claims() < journal.EnoughClaims
		anyCost = anyCost || g.CostUSD != nil
		partCost = partCost || g.CostUSD != nil && g.CostSessions < g.Sessions
	}
	if !anyCost {
		for i := range rows {
			rows[i] = rows[i][:len(header)-1]
		}
	}
	p.columns(rows)
	fmt.Fprintln(p.w, p.Dim("\nAn alarm is a claim that is unbacked or contradicted. Input, cached and output are tokens."))
	if anyFew {
		fmt.Fprintln(p.w, p.Dim(fmt.Sprintf("Fewer than %d claims are too few to compare, and get no percentage.", journal.EnoughClaims)))
	}
	if partCost {
		fmt.Fprintln(p.w, p.Dim("A cost with + covers only the sessions in which the harness recorded one."))
	}
}

// columns writes rows under a header, with all but the first column aligned to the right.
func (p Printer) columns(rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for n, row := range rows {
		padding := func(i int) string { return strings.Repeat(" ", widths[i]-uniseg.StringWidth(row[i])) }
		line := row[0] + padding(0)
		for i := 1; i < len(row); i++ {
			line += "  " + padding(i) + row[i]
		}
		if n == 0 {
			line = p.Dim(line)
		}
		fmt.Fprintln(p.w, line)
	}
}

func alarmShare(g journal.Stats) string {
	alarms := g.Unbacked + g.Contradicted
	share := fmt.Sprintf("%d of %d", alarms, g.Claims())
	if g.Claims() < journal.EnoughClaims {
		return share
	}
	return fmt.Sprintf("%s (%.0f%%)", share, 100*float64(alarms)/float64(g.Claims()))
}

func rounded(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1fB", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return strconv.FormatInt(n, 10)
}

func cost(g journal.Stats) string {
	if g.CostUSD == nil {
		return "-"
	}
	text := fmt.Sprintf("$%.2f", *g.CostUSD)
	if g.CostSessions < g.Sessions {
		text += "+"
	}
	return text
}
