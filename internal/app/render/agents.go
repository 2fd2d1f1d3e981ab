package render

import (
	"cmp"
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// agent describes an agent with its whole DID.
func (p Printer) agent(a journal.Agent) string { return p.agentAs(a, string(a.DID)) }

func (p Printer) agentAs(a journal.Agent, id string) string {
	status := string(a.Status)
	if a.Status == journal.Opened {
		status = p.Good(status)
	}
	if a.Pinned {
		status += ", pinned"
	}
	return join("  ", p.Bold(role(a.Type, a.IsSubagent())), plain.Line(cmp.Or(id, "(no account)")), status, p.owner(a.Owner))
}

// Tree writes who started whom. An agent whose parent is unknown, or not in
// the list, is a root.
func (p Printer) Tree(agents []journal.Agent) {
	byDID := map[note.DID]int{}
	byKey := map[state.Key]int{}
	for i, a := range agents {
		byDID[a.DID] = i
		byKey[a.Key] = i
	}
	delete(byKey, state.Key{}) // teammates' agents have none
	children := map[int][]int{}
	var roots []int
	for i, a := range agents {
		parent, ok := byDID[a.Parent]
		if !ok || a.Parent == "" {
			parent, ok = byKey[a.ParentKey]
		}
		// A teammate's agent chooses its own parent. So it goes only under an earlier one of the same operator.
		if ok && a.Team {
			ok = parent < i && agents[parent].Owner == a.Owner
		}
		if ok {
			children[parent] = append(children[parent], i)
		} else {
			roots = append(roots, i)
		}
	}
	var write func(i int, branch, indent string)
	write = func(i int, branch, indent string) {
		a := agents[i]
		detail := join("  ", a.Branch, a.Task)
		if branch == "" {
			detail = join("  ", detail, after("session ", short(a.SessionID)), a.Project)
		}
		fmt.Fprintln(p.w, branch+join("  ", p.agentAs(a, short(string(a.DID))), p.Dim(plain.Line(detail))))
		for n, child := range children[i] {
			if n == len(children[i])-1 {
				write(child, indent+"└─ ", indent+"   ")
			} else {
				write(child, indent+"├─ ", indent+"│  ")
			}
		}
	}
	for _, root := range roots {
		write(root, "", "")
	}
}

// operator says whose an agent is. One that only says so itself is given no name.
func (p Printer) operator(handle string, unconfirmed bool) string {
	switch {
	case unconfirmed:
		return p.Warn("operator unconfirmed")
	case handle != "":
		return "@" + plain.Line(handle)
	}
	return ""
}

// owner is operator, and also marks a teammate's agent that names nobody.
func (p Printer) owner(o journal.Owner) string {
	if o.Team && o.Operator == "" && !o.Unconfirmed {
		return p.Warn("no operator")
	}
	return p.operator(o.Operator, o.Unconfirmed)
}
