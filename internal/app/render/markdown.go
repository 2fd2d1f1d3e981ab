package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/plain"
)

// maxQuoted keeps a few quoted answers within the size of a pull request's description.
const maxQuoted = 4000

// Markdown writes reports for a pull request's description. All that is not
// byline's own words is written as code, where nothing comes alive. Tasks, what
// agents said and session ids are left out, unless private is set.
func Markdown(w io.Writer, reports []commits.Report, private bool) {
	fmt.Fprintln(w, "## Agents and checks")
	if len(reports) > 0 {
		markdownSummary(w, reports)
	}
	for _, r := range reports {
		fmt.Fprintf(w, "\n### %s\n\n", join(" ", shortHash(r.Commit), plain.MarkdownCode(r.Subject)))
		fmt.Fprintf(w, "**Verdict:** %s.\n", markdownReason(r.Verdict))
		items := markdownItems(r)
		if len(items) > 0 {
			fmt.Fprintln(w)
		}
		for _, item := range items {
			fmt.Fprintln(w, item)
		}
		if private {
			for _, author := range r.Agents {
				markdownPrivate(w, author)
			}
		}
	}
}

// markdownSummary gives the branch's verdict, which is that of its last commit.
func markdownSummary(w io.Writer, reports []commits.Report) {
	head := reports[len(reports)-1]
	mark := "❌"
	if head.OK {
		mark = "✅"
	}
	fmt.Fprintf(w, "\n%s **At %s, the last of %s:** %s.\n", mark, shortHash(head.Commit), plain.Count(len(reports), "commit"), markdownReason(head.Verdict))
	if len(head.Checks) > 0 {
		fmt.Fprintln(w)
	}
	for _, c := range head.Checks {
		fmt.Fprintln(w, "- "+markdownCheck(c))
	}
	for _, fact := range weakenings(head.Weakened, plain.MarkdownCode) {
		fmt.Fprintln(w, "- The tests "+fact)
	}
}

// markdownReason writes as code a reason that may name a file, a test or a command.
func markdownReason(v commits.Verdict) string {
	if strings.ContainsFunc(v.Reason, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' && r != ',' }) {
		return plain.MarkdownCode(v.Reason)
	}
	return v.Reason
}

func markdownCheck(c commits.Check) string {
	what := fmt.Sprintf("%s (%s) **%s**", plain.MarkdownCode(checkName(c.Run)), c.Scope, c.Result)
	return join(", ", what, runFacts(c.Run), "run by "+plain.MarkdownCode(runner(c)))
}

func markdownItems(r commits.Report) []string {
	var items []string
	for _, c := range r.Checks {
		items = append(items, "- Check "+markdownCheck(c))
	}
	for _, run := range r.Runs {
		items = append(items, fmt.Sprintf("- %s **%s**, %s", plain.MarkdownCode(run.String()), run.Status, sourcesWord))
	}
	for _, a := range r.Agents {
		items = append(items, "- Agent "+join(", ", markdownAgent(a), after("model ", plain.MarkdownCode(a.Model)), after("on ", plain.MarkdownCode(branchOf(a)))))
		items = append(items, "  - Changed "+fileList(a.Files, maxFiles, plain.MarkdownCode))
		if e := a.LastClaim; e != nil && e.Claim != "" {
			items = append(items, "  - "+join(", ", "Its last claim is **"+string(e.Claim)+"**", aboutOtherCode(e.Tree, r.Tree)))
		}
	}
	for _, e := range r.TeamClaims {
		operator := cmp.Or(plain.MarkdownCode(e.Operator), "no confirmed operator")
		items = append(items, fmt.Sprintf("- A teammate's agent (%s) has a claim on this code that is **%s**", operator, e.Claim))
	}
	if len(r.Unattributed) > 0 {
		items = append(items, "- No known author: "+fileList(r.Unattributed, maxFiles, plain.MarkdownCode))
	}
	return items
}

func markdownAgent(a *commits.Author) string {
	return plain.MarkdownCode(role(a.Type, a.AgentID != ""))
}

func markdownPrivate(w io.Writer, a *commits.Author) {
	fmt.Fprintf(w, "\n%s.\n", join(", ",
		"Agent "+markdownAgent(a),
		after("in session ", plain.MarkdownCode(a.SessionID)),
		after("with the task ", plain.MarkdownCode(a.Task))))
	if a.LastClaim != nil {
		fmt.Fprint(w, "\n", plain.MarkdownBlock(plain.HeadTail(a.LastClaim.Text, maxQuoted)))
	}
}
