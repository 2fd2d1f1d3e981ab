package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

// maxFiles keeps a list of files short. The JSON has them all.
const maxFiles = 10

func (p Printer) commitCheck(c commits.Check) string { return p.check(c.Run, runner(c)) }

// runner says who ran a check.
func runner(c commits.Check) string {
	who := role(c.AgentType, c.Agent != "")
	if c.Session == "" {
		who = "a person"
	}
	if c.InGitHook {
		return who + " through a git hook"
	}
	return who
}

// Verdict writes whether the tests passed on a commit.
func (p Printer) Verdict(v commits.Verdict) {
	fmt.Fprintln(p.w, join("  ", p.Bold("commit "+shortHash(v.Commit)), plain.Line(v.Subject)))
	paint := p.Warn
	if v.OK {
		paint = p.Good
	} else if v.Verification.Status == note.Failed {
		paint = p.Bad
	}
	p.field("Verdict", paint(plain.Line(v.Reason)))
	var checks []string
	for _, check := range v.Checks {
		checks = append(checks, p.commitCheck(check))
	}
	p.field("Checks", checks...)
	p.field("Tests", weakenings(v.Weakened, plain.Line)...)
}

// NearMiss writes how the code that passed differs from a commit.
func (p Printer) NearMiss(miss *commits.NearMiss) {
	p.field("Other code", p.commitCheck(miss.Check))
	remarks := map[string]string{"tested": " (tested, but not in the commit)", "commit": " (in the commit, but not tested)"}
	var lines []string
	for _, d := range miss.Differences[:min(len(miss.Differences), maxFiles)] {
		lines = append(lines, plain.Line(d.Path)+remarks[d.OnlyIn])
	}
	if more := len(miss.Differences) - maxFiles; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	p.field("Differs in", lines...)
}

// sourcesWord follows an outside run's result, which is no part of the verdict.
const sourcesWord = "as its source says"

// Commit writes who made a commit, what they claimed, and what was checked on it.
func (p Printer) Commit(r commits.Report, withDIDs bool) {
	did := func(id note.DID) string {
		if !withDIDs {
			return ""
		}
		return plain.Line(string(id))
	}
	p.Verdict(r.Verdict)
	var runs []string
	for _, run := range r.Runs {
		runs = append(runs, plain.Line(run.String())+" "+p.runStatus(run.Status)+", "+sourcesWord)
	}
	p.field("Runs", runs...)
	for _, a := range r.Agents {
		who := join("  ", p.Bold(role(a.Type, a.AgentID != "")), did(a.DID), plain.Line(a.Model))
		details := []string{
			who,
			after("  task: ", plain.Line(a.Task)),
			after("  branch: ", plain.Line(branchOf(a))),
			after("  started by: ", did(a.Parent)),
			after("  changed: ", fileList(a.Files, maxFiles, plain.Line)),
		}
		if e := a.LastClaim; e != nil {
			details = append(details,
				after("  said: ", p.excerpt(e.Text, "")),
				"  "+join("  ", short(e.ID), p.claim(e.Claim), p.verification(e.Verification), p.Dim(aboutOtherCode(e.Tree, r.Tree))))
		}
		p.field("Agent", details...)
	}
	for _, e := range r.TeamClaims {
		p.field("Teammate",
			join("  ", p.owner(e.Owner), p.Bold(role(e.AgentType, e.Parent != "")), did(e.DID), plain.Line(e.Model)),
			after("  said: ", p.excerpt(e.Text, "")),
			"  "+join("  ", short(e.ID), p.claim(e.Claim), p.verification(e.Verification)))
	}
	if len(r.Unattributed) > 0 {
		p.field("Other files", "no known author: "+fileList(r.Unattributed, maxFiles, plain.Line))
	}
}

func branchOf(a *commits.Author) string {
	if a.LastClaim == nil {
		return ""
	}
	return a.LastClaim.Branch
}

// aboutOtherCode warns that a claim's verdict is not one on the commit beside it.
func aboutOtherCode(claimTree, commitTree string) string {
	if claimTree == "" || claimTree == commitTree {
		return ""
	}
	return "about other code than this commit's"
}
