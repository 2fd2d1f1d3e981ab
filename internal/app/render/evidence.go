package render

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/note"
)

const maxListedPaths = 10 // paths on a line

// Evidence writes one report. Without allOutput, only a deciding failure shows its output.
func Evidence(w io.Writer, r *ledger.Report, allOutput bool) error {
	var b strings.Builder
	style, v := StyleFor(w), r.Verification
	whose := "session " + plain.Line(r.Session)
	if r.Session == "" {
		whose = "outside any session"
	}
	fmt.Fprintf(&b, "%s  %s\n  %s", style.Bold(plain.Line(r.Root)), style.Dim(whose), paintStatus(style, v.Status, 0))
	if v.Kind != "" {
		fmt.Fprintf(&b, ": %s", plain.Line(fmt.Sprintf("%s (%s, %s)", cmp.Or(v.Command, "a temporary script"), v.Kind, v.Scope)))
	}
	if v.Was != "" {
		fmt.Fprintf(&b, ", was %s", paintStatus(style, v.Was, 0))
	}
	if v.ProseOnly {
		b.WriteString(", only prose changed")
	}
	b.WriteString("\n")
	if len(r.Checks) > 0 && r.Checks[0].Attempts > 0 {
		fmt.Fprintf(&b, "  %s\n", flakiness(r.Checks[0]))
	}
	if len(r.Checks) > 0 {
		for _, fact := range weakenings(r.Checks[0].Weakened, plain.Line) {
			fmt.Fprintf(&b, "  %s\n", fact)
		}
	}
	if r.Unseen != "" {
		fmt.Fprintf(&b, "  byline could not compare the code: %s\n", plain.Line(r.Unseen))
	}
	for _, run := range r.Runs {
		detail := "main agent"
		if run.Agent != "" {
			detail = "agent " + run.Agent
		}
		if run.Session == "" {
			detail = "a person"
		}
		if facts := runFacts(run); facts != "" {
			detail += ", " + facts
		}
		if run.Exit != nil {
			detail += fmt.Sprint(", exit ", *run.Exit)
		}
		if run.Basis == note.FromOutput {
			detail += ", read from its output"
		}
		if run.Reason != "" {
			detail += "; " + run.Reason
		}
		fmt.Fprintf(&b, "  %s  %s  %s  %s\n", style.Dim(run.Began.Local().Format(time.DateTime)),
			paintStatus(style, run.Result, len(note.Inconclusive)), plain.Line(cmp.Or(run.Args, checkName(run))), style.Dim(plain.Line("("+detail+")")))
		listPaths(&b, "    failing", run.Failing)
		if allOutput || run.Result == note.Failed && len(r.Checks) > 0 && run.Ended.Equal(r.Checks[0].Ended) {
			for line := range strings.Lines(plain.Block(colourCode.ReplaceAllString(run.Output, ""))) {
				fmt.Fprintf(&b, "      │ %s\n", strings.TrimSuffix(line, "\n"))
			}
		}
	}
	label, paths := "edited since", r.Edited
	if len(r.Checks) == 0 {
		label = "edited"
		for _, e := range r.Edits {
			paths = append(paths, e.Path)
		}
	}
	listPaths(&b, label, paths)
	listPaths(&b, "uncommitted", r.Uncommitted)
	_, err := fmt.Fprintln(w, b.String())
	return err
}

func listPaths(b *strings.Builder, label string, paths []string) {
	if len(paths) == 0 {
		return
	}
	fmt.Fprintf(b, "  %s: %s", label, plain.Line(strings.Join(paths[:min(len(paths), maxListedPaths)], ", ")))
	if len(paths) > maxListedPaths {
		fmt.Fprintf(b, " and %d more", len(paths)-maxListedPaths)
	}
	b.WriteString("\n")
}

func paintStatus(style Style, status note.Status, width int) string {
	text := fmt.Sprintf("%-*s", width, plain.Line(string(status)))
	switch status {
	case note.Passed:
		return style.Good(text)
	case note.Failed:
		return style.Bad(text)
	}
	return style.Warn(text)
}

// colourCode matches the sequences by which a runner sets colours and moves the cursor.
var colourCode = regexp.MustCompile(`\x1b[\[(][0-9;:?]*[A-Za-z]`)
