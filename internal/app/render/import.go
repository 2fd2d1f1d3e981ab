package render

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/app/importer"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/note"
)

// Import writes what an import came to, on one screen.
func (p Printer) Import(s *importer.Summary) {
	found := 0
	for _, folder := range s.Looked {
		found += folder.Sessions
	}
	if found == 0 {
		fmt.Fprintln(p.w, "No sessions were found. byline looked in:")
		for _, folder := range s.Looked {
			fmt.Fprintf(p.w, "  %-12s %s\n", adapters.Of(folder.Harness).Profile().Title, plain.Line(folder.Dir))
		}
		fmt.Fprintln(p.w, "CLAUDE_CONFIG_DIR, CODEX_HOME and GEMINI_CLI_HOME name other places.")
		return
	}
	p.importCounts(s)
	p.importClaims(s)
	p.importLeftOut(s)
	if s.DryRun {
		fmt.Fprintln(p.w, "\nThis was a dry run, so nothing was stored.")
		return
	}
	fmt.Fprintln(p.w, "\n`byline stats` compares your models, and `byline search WORDS` finds any answer.")
}

func (p Printer) importCounts(s *importer.Summary) {
	if s.Sessions == 0 {
		fmt.Fprintln(p.w, "Nothing is new.")
		return
	}
	read := "Read " + plain.Count(s.Sessions, "session") + after(" with ", count(s.Subagents, "subagent"))
	if s.WithoutAnswers {
		fmt.Fprintln(p.w, read+", for their tokens only: the config has answers = false.")
		return
	}
	fmt.Fprintf(p.w, "%s: %s.\n", read, plain.Count(s.Answers, "new final answer"))
}

func (p Printer) importClaims(s *importer.Summary) {
	total := 0
	for _, n := range s.Claims {
		total += n
	}
	if total == 0 {
		if s.Answers > 0 {
			fmt.Fprintln(p.w, "None says that tests or other checks pass.")
		}
		return
	}
	fmt.Fprintf(p.w, "\n%s that tests or other checks pass:\n", p.Bold(plain.Count(total, "claim")))
	line := func(claim note.Claim, meaning string) {
		fmt.Fprintf(p.w, "%6d %s%*s %s\n", s.Claims[claim], p.claim(claim), len(note.Contradicted)-len(claim)+1, "", p.Dim(meaning))
	}
	line(note.Backed, "the checks had passed")
	line(note.Unclear, "the transcript does not settle it")
	line(note.Unbacked, "what ran does not bear it out")
	line(note.Contradicted, "a check had failed")
	for _, alarm := range s.Worst {
		e := alarm.Entry
		who := join(", ", role(e.AgentType, e.Agent.Agent() != ""), plain.Line(e.Model))
		if alarm.Project != "" {
			who += ", in " + plain.Line(filepath.Base(alarm.Project))
		}
		fmt.Fprintf(p.w, "\n%s  %s  %s\n", p.claim(alarm.Verdict.Claim), e.CreatedAt.Local().Format(time.DateOnly), who)
		fmt.Fprintf(p.w, "  It said%s.\n", plain.Line(strings.TrimPrefix(alarm.Verdict.Account(), "says")))
		if !s.DryRun {
			fmt.Fprintf(p.w, "  %s\n", p.Bold("byline show "+short(e.ID)))
		}
	}
}

func (p Printer) importLeftOut(s *importer.Summary) {
	known := join(", ", count(s.Unchanged, "unchanged session"), count(s.Excluded, "excluded session"),
		count(s.Hooked, "answer")+ifAny(s.Hooked, " that the hook had kept"),
		count(s.Pruned, "answer")+ifAny(s.Pruned, " from before a pruning"))
	skipped := join(", ", count(s.Skipped.Damaged, "damaged row"), count(s.Skipped.Huge, "huge row"),
		count(s.Skipped.Unknown, "unknown row"), count(s.Skipped.Files, "unreadable file"))
	if lines := join(".\n", after("Left out ", known), after("Skipped ", skipped)); lines != "" {
		fmt.Fprintf(p.w, "\n%s\n", p.Dim(lines+"."))
	}
}

// count is plain.Count, but says nothing of none.
func count(n int, noun string) string { return ifAny(n, plain.Count(n, noun)) }

func ifAny(n int, text string) string {
	if n == 0 {
		return ""
	}
	return text
}
