package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

// maxQuoted keeps a few quoted answers within the size of a pull request's description.
const maxQuoted = 4000

// Markdown writes reports for a pull request's description. All that is not
// byline's own words is written as code, where nothing comes alive. Tasks, what
// agents said and session ids are left out, unless private is set.
func Markdown(w io.Writer, reports []commits.Report, private bool) {
	fmt.Fprintln(w, "## Agents and checks")
	for _, r := range reports {
		fmt.Fprintf(w, "\n### %s\n\n", join(" ", shortHash(r.Commit), plain.MarkdownCode(r.Subject)))
		fmt.Fprintf(w, "**Verdict:** %s.\n", conclusion(r.Verification))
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

func markdownItems(r commits.Report) []string {
	var items []string
	for _, c := range r.Checks {
		items = append(items, fmt.Sprintf("- Check %s (%s) **%s**, run by %s",
			plain.MarkdownCode(checkName(c.Run)), c.Scope, c.Result, markdownAgent(c.AgentType, c.Agent, c.DID)))
	}
	for _, run := range r.Runs {
		items = append(items, fmt.Sprintf("- %s **%s**, %s", plain.MarkdownCode(run.String()), run.Status, sourcesWord))
	}
	for _, a := range r.Agents {
		items = append(items, "- Agent "+join(", ", markdownAgent(a.Type, a.AgentID, a.DID), after("model ", plain.MarkdownCode(a.Model)), after("started by ", plain.MarkdownCode(string(a.Parent)))))
		items = append(items, "  - Changed "+fileList(a.Files, maxFiles, plain.MarkdownCode))
		if e := a.LastClaim; e != nil && e.Claim != "" {
			items = append(items, "  - "+join(", ", "Its last claim is **"+string(e.Claim)+"**", aboutOtherCode(e.Tree, r.Tree)))
		}
	}
	for _, e := range r.TeamClaims {
		operator := cmp.Or(plain.MarkdownCode(e.Operator), "no confirmed operator")
		items = append(items, fmt.Sprintf("- A teammate's agent %s (%s) has a claim on this code that is **%s**", plain.MarkdownCode(string(e.DID)), operator, e.Claim))
	}
	if len(r.Unattributed) > 0 {
		items = append(items, "- No known author: "+fileList(r.Unattributed, maxFiles, plain.MarkdownCode))
	}
	return items
}

func markdownAgent(agentType, agentID string, did note.DID) string {
	return plain.MarkdownCode(join(" ", role(agentType, agentID != ""), string(did)))
}

func markdownPrivate(w io.Writer, a *commits.Author) {
	fmt.Fprintf(w, "\n%s.\n", join(", ",
		"Agent "+markdownAgent(a.Type, a.AgentID, a.DID),
		after("in session ", plain.MarkdownCode(a.SessionID)),
		after("with the task ", plain.MarkdownCode(a.Task))))
	if a.LastClaim != nil {
		fmt.Fprint(w, "\n", plain.MarkdownBlock(plain.HeadTail(a.LastClaim.Text, maxQuoted)))
	}
}
