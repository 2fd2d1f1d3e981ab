package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// These keep a claim on one screen.
const (
	claimLines, claimWidth = 8, 96
	maxEdited              = 5
)

// field writes a label and its lines, or nothing if they are all empty.
func (p Printer) field(label string, lines ...string) {
	if value := join("\n"+strings.Repeat(" ", 12), lines...); value != "" {
		fmt.Fprintln(p.w, p.Dim(fmt.Sprintf("%-11s", label)), value)
	}
}

// Claim writes what is known of a note or an answer. Unless whole, a long text
// is cut to its start and its end.
func (p Printer) Claim(c *history.Claim, whole bool) {
	fmt.Fprintln(p.w, join("  ", p.Bold(string(c.Kind)+" "+c.ID), when(c.CreatedAt), string(c.Status)))
	for _, line := range wrap(plain.Block(join(" ", c.Emoji, strings.TrimSpace(c.Text))), whole) {
		fmt.Fprintln(p.w, p.Dim("│"), line)
	}
	p.field("Failure", plain.Line(c.Failure))
	p.field("Agent", p.agent(c.Author))
	p.ownership(c.Author.Owner, c.Project)
	if c.Effort != "" {
		p.field("Model", plain.Line(join(", ", c.Model, c.Effort+" effort")))
	} else {
		p.field("Model", plain.Line(c.Model))
	}
	p.lineage(c.Profile)
	if c.Claim != "" {
		p.field("Claim", p.claim(c.Claim)+": it "+plain.Line(history.InThePast(c.Reason)))
	}
	p.field("Failing", after("it ", plain.Line(c.Silence)))
	p.field("Since", c.Sequel)
	p.field("Evidence", p.verification(c.Verification))
	p.field("Tests", weakenings(c.Weakened, plain.Line)...)
	p.checks(c)
	p.code(c)
	if c.Team {
		p.field("Tree", plain.Line(c.Tree))
	}
	if c.Review != nil {
		p.field("Review", c.Review.Resolution+" at "+when(c.Review.At)+" ("+c.Review.Via+")")
	}
	paint := map[string]func(string) string{history.Verified: p.Good, history.Invalid: p.Bad, history.Unchecked: p.Warn, history.Unsigned: p.Dim}
	p.field("Signature", paint[c.Signature.Status](c.Signature.Status)+": "+plain.Line(c.Signature.Detail))
	p.wayBack(c.Profile)
}

// checks writes the checks behind a claim, and what had changed since the deciding one.
func (p Printer) checks(c *history.Claim) {
	var lines []string
	for _, check := range c.Checks {
		by := "this agent"
		if !check.Own {
			by = join(" ", role(check.AgentType, check.Agent != ""), short(string(check.DID)))
		}
		if check.Session == "" {
			by = "a person"
		}
		lines = append(lines, p.check(check.Run, by))
	}
	p.field("Checks", lines...)
	edited := fileList(c.Edited, maxEdited, plain.Line)
	if edited == "" && len(lines) > 0 && c.Unseen == "" && c.Checks[0].Freshness != note.Outdated {
		edited = "nothing since"
	}
	p.field("Edited", edited)
	p.field("Not seen", after("byline could not compare the code: ", plain.Line(c.Unseen)))
}

// check describes one run of a check.
func (p Printer) check(c note.Run, by string) string {
	what := plain.Line(checkName(c) + " (" + string(c.Scope) + ")")
	remarks := []string{runFacts(c), after("failing: ", fileList(c.Failing, maxEdited, plain.Line))}
	if c.Basis == note.FromOutput {
		remarks = append(remarks, "read from its output")
	}
	if c.Freshness == note.Outdated {
		remarks = append(remarks, "not on this code")
	}
	return join(", ", what+" "+p.result(c.Result), plain.Line(c.Reason), "run by "+by+" at "+when(c.Began), join(", ", remarks...))
}

func checkName(c note.Run) string { return cmp.Or(c.Command, string(c.Kind)) }

// code writes where the code was, and how it differed from its commit.
func (p Printer) code(c *history.Claim) {
	if c.Git.Worktree == "" {
		return
	}
	commit := join(" at ", plain.Line(c.Git.Branch), shortHash(c.Git.Head))
	if len(c.Uncommitted) > 0 {
		commit += ", " + p.Warn("with uncommitted changes") + ": " + fileList(c.Uncommitted, maxEdited, plain.Line)
	}
	p.field("Code", commit, join("  ", plain.Line(c.Git.Worktree), p.Dim(after("tree ", shortHash(c.Tree)))))
}

func wrap(text string, whole bool) []string {
	var lines []string
	for rest := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		line, width := "", 0
		for state := -1; rest != ""; {
			var word string
			if word, rest, _, state = uniseg.FirstLineSegmentInString(rest, state); len(word) > 4*claimWidth && !whole {
				word = strings.ReplaceAll(plain.CutWord(word, claimWidth), "\n", "")
			}
			if width+uniseg.StringWidth(word) > claimWidth && width > 0 {
				lines, line, width = append(lines, strings.TrimRight(line, " ")), "", 0
			}
			line, width = line+word, width+uniseg.StringWidth(word)
		}
		lines = append(lines, line)
	}
	if cut := len(lines) - claimLines; cut > 1 && !whole {
		marker := fmt.Sprintf("[%d more lines: add --full]", cut)
		return append(append(lines[:claimLines/2:claimLines/2], marker), lines[len(lines)-claimLines/2:]...)
	}
	return lines
}

// ownership writes whose an agent is, and the label of its project.
func (p Printer) ownership(o journal.Owner, label string) {
	if o.Unconfirmed {
		p.field("Operator", p.Warn("unconfirmed")+": the person whom it names does not vouch for it")
	}
	p.field("Operator", plain.Line(join("  ", o.Operator, string(o.OperatorDID))))
	p.field("Project", plain.Line(label))
}

func (p Printer) lineage(profile history.Profile) {
	p.field("Task", plain.Line(profile.Author.Task))
	var parents []string
	for _, parent := range profile.Parents {
		parents = append(parents, p.agent(parent))
	}
	if len(parents) == 0 && profile.Author.IsSubagent() {
		parents = []string{plain.Line(string(cmp.Or(profile.Author.Parent, "unknown")))}
	}
	p.field("Started by", parents...)
}

func (p Printer) wayBack(profile history.Profile) {
	if profile.TranscriptGone {
		p.field("Transcript", "gone (was "+plain.Line(profile.Transcript)+")")
	} else {
		p.field("Transcript", plain.Line(profile.Transcript))
	}
	gone := ""
	if profile.DirGone {
		gone = p.Dim("The session began in " + plain.Line(profile.Author.Dir) + ", which is gone.")
	}
	p.field("Resume", plain.Line(profile.Resume), gone)
}

// Timeline writes an agent and all that it said.
func (p Printer) Timeline(t *history.Timeline) {
	p.field("Agent", p.agent(t.Author))
	p.field("Handle", plain.Line(join(" on ", t.Author.Handle, t.Author.Server)))
	p.ownership(t.Author.Owner, "")
	p.field("Started", when(t.Author.StartedAt)+after(" in ", plain.Line(t.Author.Project)))
	p.lineage(t.Profile)
	p.wayBack(t.Profile)
	fmt.Fprintln(p.w)
	for _, e := range t.Entries {
		p.Entry(e)
	}
}
