package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/activity"
)

const (
	// screenLines leaves room for the command and the next prompt on a screen of 24.
	screenLines = 22
	// lineWidth is the width to which a session's title is cut.
	lineWidth     = 120
	minTitleWidth = 30
	maxNameWidth  = 24
	// maxSummaryPadding keeps one long summary from pushing every title aside.
	maxSummaryPadding = 26
)

// Status writes sessions, which come with those that need the person first.
// The heading also counts teammates'. Unless whole, it fits them on one screen. explain gives the reason for a finding.
func (p Printer) Status(sessions, teammates []status.Session, explain func(status.Item) string, whole bool) {
	needy := countNeedy(sessions)
	lines := []string{p.needsHeading(needy, countNeedy(teammates))}
	shown := 0
	idWidth, summaryWidth := columnWidths(sessions)
	for i, s := range sessions {
		var block []string
		if i == needy {
			block = []string{"", p.Bold("Going on, or over") + p.Dim(" (`byline show ID` looks closer, and says how to resume)") + ":"}
		}
		block = append(block, p.sessionLine(s, idWidth, summaryWidth))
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

func countNeedy(sessions []status.Session) int {
	needy := 0
	for _, s := range sessions {
		if s.NeedsPerson() {
			needy++
		}
	}
	return needy
}

func (p Printer) needsHeading(own, teammates int) string {
	heading := fmt.Sprintf("%d sessions need you", own+teammates)
	switch own + teammates {
	case 0:
		return p.Good("Nothing needs your attention.")
	case 1:
		heading = "1 session needs you"
	}
	if teammates > 0 {
		heading += fmt.Sprintf(", %d of them under Teammates", teammates)
	}
	return p.Bold(heading) + p.Dim(" (`byline ack ID` takes one off the list)") + ":"
}

func leftOut(sessions, needy int) string {
	line := "… and " + plain.Count(sessions, "more session")
	if needy > 0 {
		line += fmt.Sprintf(", %d of them needing you", needy)
	}
	return line + ": byline status --all"
}

func columnWidths(sessions []status.Session) (id, summary int) {
	id = shortID
	for _, s := range sessions {
		id = max(id, len(short(s.ID)))
		summary = max(summary, utf8.RuneCountInString(s.Summary.String()))
	}
	return id, min(summary, maxSummaryPadding)
}

// summary writes a session's evidence in its colour, padded to a width. It is empty if the ledger is off.
func (p Printer) summary(s status.Summary, width int) string {
	text := fmt.Sprintf("%-*s", width, s)
	switch s.Status {
	case "":
		return ""
	case note.Passed:
		return p.Good(text)
	case note.Failed:
		return p.Bad(text)
	case note.Stale:
		return p.Warn(text)
	}
	return p.Dim(text)
}

// sessionLine gives a session's id, activity, age, evidence, project, branch and title.
func (p Printer) sessionLine(s status.Session, idWidth, summaryWidth int) string {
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
	id := fmt.Sprintf("%-*s", idWidth, short(s.ID))
	doing := fmt.Sprintf("%-7s", s.Activity)
	since := fmt.Sprintf("%3s", age(s.Since))
	room := lineWidth - summaryWidth - len(join("  ", id, doing, since, place, " "))
	title := plain.Line(plain.Start(s.Title, max(room, minTitleWidth)))
	return join("  ", id, paint(doing), p.Dim(since), p.summary(s.Summary, summaryWidth), p.Dim(plain.Line(place)), title)
}

// whyHalted says why a session cannot go on by itself, or "" if it can.
func whyHalted(s status.Session) string {
	switch s.Activity {
	case activity.Waiting:
		reason := "It waits for your " + cmp.Or(s.Detail, "answer") + " in its terminal"
		if s.Asks != "" {
			reason += " (" + s.Asks + ")"
		}
		return plain.Line(reason)
	case activity.Errored:
		return "An API error (" + plain.Line(cmp.Or(s.Detail, "unknown")) + ") ended its turn"
	case activity.Died:
		return "Its process is gone"
	}
	return ""
}

// SessionState writes what `byline status` knows of a session, as fields.
func (p Printer) SessionState(s status.Session) {
	p.field("Title", plain.Line(s.Title))
	p.field("State", string(s.Activity)+" since "+when(s.Since), whyHalted(s))
	var needs, runs []string
	for _, item := range s.Items {
		needs = append(needs, string(item.Need)+": "+short(item.Subject))
	}
	for _, run := range s.Runs {
		runs = append(runs, plain.Line(run.String()))
	}
	p.field("Evidence", p.summary(s.Summary, 0))
	p.field("Needs you", needs...)
	p.field("Waits for", runs...)
	p.field("Branch", plain.Line(s.Branch))
}

// advice says what a session waits for or why it needs the person, and what to type.
func (p Printer) advice(s status.Session, explain func(status.Item) string) []string {
	var lines []string
	switch {
	case s.Has(note.NeedWaiting):
		lines = append(lines, whyHalted(s)+": "+p.Bold("byline show "+short(s.ID)))
	case s.Has(note.NeedErrored), s.Has(note.NeedDied):
		lines = append(lines, whyHalted(s)+": "+p.Bold(plain.Line(s.Resume)))
	}
	if len(s.Runs) > 0 {
		runs := plain.Line(s.Runs[0].String())
		if more := len(s.Runs) - 1; more > 0 {
			runs += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, "It waits for "+runs+": "+p.Bold("byline runs"))
	}
	lines = append(lines, p.findings(s, explain)...)
	for i := range lines {
		lines[i] = "    " + lines[i]
	}
	return lines
}

// findings explains the first of each kind of finding, and says how to see the others.
func (p Printer) findings(s status.Session, explain func(status.Item) string) []string {
	var lines []string
	told := map[note.Need]bool{}
	for _, item := range s.Findings() {
		if told[item.Need] {
			continue
		}
		told[item.Need] = true
		label := p.Bad(string(item.Need))
		closer := p.Bold("byline show " + short(item.Subject))
		switch item.Need {
		case note.NeedStuck:
			label = p.Warn(string(item.Need))
			closer = p.Bold("byline evidence --session " + short(s.ID))
		case note.NeedClaim:
			label = p.claim(s.Claim)
			if more := len(s.Attention) - 1; more > 0 {
				closer += "; " + plain.Count(more, "more claim") + ": " + p.Bold("byline show "+short(s.ID))
			}
		}
		lines = append(lines, label+": "+plain.Line(explain(item)), closer)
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
	p.sayWhoKeepsVerdicts(sessions)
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

// sayWhoKeepsVerdicts keeps a quiet list from passing for a clean one.
func (p Printer) sayWhoKeepsVerdicts(sessions []status.Session) {
	var owners []string
	for _, s := range sessions {
		if owner := p.owner(s.Owner); s.KeepsVerdicts && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	if len(owners) > 0 {
		fmt.Fprintf(p.w, "These teammates share no verdicts, so their false final answers do not show: %s. They can set share = \"verdicts\".\n", strings.Join(owners, ", "))
	}
}
