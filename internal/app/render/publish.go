package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
)

// ToPublish writes all that publishing an answer would disclose, and where.
func (p Printer) ToPublish(answer journal.Entry, server string) {
	for _, line := range wrap(plain.Block(answer.Text), true) {
		fmt.Fprintln(p.w, p.Dim("│"), line)
	}
	p.field("Agent", join("  ", role(answer.AgentType, answer.Agent.Agent() != ""), plain.Line(string(answer.DID))))
	p.field("Model", plain.Line(join(", ", answer.Model, answer.Effort)))
	p.field("Given", when(answer.CreatedAt))
	p.field("Evidence", p.verification(answer.Verification))
	p.field("Tree", plain.Line(answer.Tree))
	p.field("Server", plain.Line(server))
}
