package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note/activity"
)

const (
	// screenLines leaves room for the command and the next prompt on a screen of 24.
	screenLines = 22
	// lineWidth is the width to which a session's title is cut.
	lineWidth     = 100
	minTitleWidth = 30
	maxNameWidth  = 24
)

// Status writes sessions, which come with those that need the person first.
// Unless whole, it fits them on one screen. explain says why the claim of an entry is not backed.
func (p Printer) Status(sessions []status.Session, explain func(entryID string) string, whole bool) {
	needy := len(sessions)
	if i := slices.IndexFunc(sessions, func(s status.Session) bool { return !s.NeedsPerson() }); i >= 0 {
		needy = i
	}
	lines := []string{p.needsHeading(needy)}
	shown := 0
	for i, s := range sessions {
		var block []string
		if i == needy {
			block = []string{"", p.Bold("Going on, or over") + p.Dim(" (`byline show ID` looks closer, and says how to resume)") + ":"}
		}
		block = append(block, p.sessionLine(s))
		block = append(block, p.advice(s, explain)...)
		if !whole && len(lines)+len(block) >= screenLines {
			break
		}
		lines = append(lines, block...)
		shown++
	}
	if shown < len(sessions) {
		lines = append(lines, leftOut(len(sessions)-shown, needy-shown))
	}
	fmt.Fprintln(p.w, strings.Join(lines, "\n"))
}

func (p Printer) needsHeading(needy int) string {
	switch needy {
	case 0:
		return p.Good("Nothing needs your attention.")
	case 1:
		return p.Bold("1 session needs you:")
	}
	return p.Bold(fmt.Sprintf("%d sessions need you:", needy))
}

func leftOut(sessions, needy int) string {
	line := "… and " + plain.Count(sessions, "more session")
	if needy > 0 {
		line += fmt.Sprintf(", %d of them needing you", needy)
	}
	return line + ": byline status --all"
}

// sessionLine gives a session's id, activity, age, project, branch and title.
func (p Printer) sessionLine(s status.Session) string {
	paint := p.Dim
	switch s.Activity {
	case activity.Waiting:
		paint = p.Warn
	case activity.Errored, activity.Died:
		paint = p.Bad
	case activity.Working:
		paint = p.Good
	}
	place := ""
	if s.Project != "" {
		place = plain.Start(filepath.Base(s.Project), maxNameWidth)
	}
	if s.Branch != "" {
		place += " (" + plain.Start(s.Branch, maxNameWidth) + ")"
	}
	id, doing, since := fmt.Sprintf("%-*s", shortID, short(s.ID)), fmt.Sprintf("%-7s", s.Activity), fmt.Sprintf("%3s", age(s.Since))
	room := lineWidth - len(join("  ", id, doing, since, place, " "))
	title := plain.Line(plain.Start(s.Title, max(room, minTitleWidth)))
	return join("  ", id, paint(doing), p.Dim(since), p.Dim(plain.Line(place)), title)
}

// advice says what a session waits for or why it needs the person, and what to type.
func (p Printer) advice(s status.Session, explain func(entryID string) string) []string {
	var lines []string
	resume := p.Bold(plain.Line(s.Resume))
	switch s.Activity {
	case activity.Waiting:
		lines = append(lines, "It waits for your "+plain.Line(cmp.Or(s.Detail, "answer"))+" in its terminal: "+p.Bold("byline show "+short(s.ID)))
	case activity.Errored:
		lines = append(lines, "An API error ("+plain.Line(cmp.Or(s.Detail, "unknown"))+") ended its turn: "+resume)
	case activity.Died:
		lines = append(lines, "Its process is gone: "+resume)
	}
	if len(s.Runs) > 0 {
		runs := plain.Line(s.Runs[0].String())
		if more := len(s.Runs) - 1; more > 0 {
			runs += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, "It waits for "+runs+": "+p.Bold("byline runs"))
	}
	if len(s.Attention) > 0 {
		closer := p.Bold("byline show " + short(s.Attention[0]))
		if more := len(s.Attention) - 1; more > 0 {
			closer += "; " + plain.Count(more, "more claim") + ": " + p.Bold("byline log --claim contradicted,unbacked --session "+short(s.ID))
		}
		lines = append(lines, p.claim(s.Claim)+": "+plain.Line(explain(s.Attention[0])), closer)
	}
	for i := range lines {
		lines[i] = "    " + lines[i]
	}
	return lines
}

// age says how long ago a time was, in one unit.
func age(t time.Time) string {
	switch d := max(0, time.Since(t)); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*status.Day:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/status.Day)
	}
}

// TeamStatus writes teammates' sessions. Unless whole, it writes a screenful at most.
func (p Printer) TeamStatus(sessions []status.Session, whole bool) {
	if len(sessions) == 0 {
		fmt.Fprintln(p.w, "\nNo teammate's session is recent. `byline sync` reads the servers that have team = true.")
		return
	}
	fmt.Fprintln(p.w, "\n"+p.Bold("Teammates")+p.Dim(" (by when each was last heard of)")+":")
	for i, s := range sessions {
		if i == screenLines && !whole {
			fmt.Fprintln(p.w, "… and "+plain.Count(len(sessions)-i, "more session")+": byline status --team --all")
			return
		}
		claim := ""
		if len(s.Attention) > 0 {
			claim = p.claim(s.Claim) + ": " + p.Bold("byline show "+short(s.Attention[0]))
		}
		since := p.Dim(fmt.Sprintf("%3s", age(s.Since)))
		fmt.Fprintln(p.w, join("  ", short(string(s.DID)), since, p.owner(s.Owner), plain.Line(s.Project), claim))
	}
}
