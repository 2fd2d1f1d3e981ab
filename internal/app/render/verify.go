package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/plain"
)

// Export writes what an export holds, whether it is sound, and what that is worth.
func (p Printer) Export(r *bundle.Report) {
	for _, repo := range r.Repos {
		if len(repo.Problems) == 0 {
			p.verifiedRepo(repo)
		}
	}
	p.Problems(r)
	if r.OK() {
		p.exportSummary(r)
	}
}

// Problems writes all that is wrong with an export.
func (p Printer) Problems(r *bundle.Report) {
	for _, repo := range r.Repos {
		for _, problem := range repo.Problems {
			fmt.Fprintln(p.w, p.Bad("FAIL"), repo.DID+":", problem)
		}
	}
	for _, problem := range r.Problems {
		fmt.Fprintln(p.w, p.Bad("FAIL"), problem)
	}
}

func (p Printer) verifiedRepo(repo bundle.RepoReport) {
	caveat := ""
	if !repo.GenesisChecked {
		caveat = p.Warn("key not checked against its DID")
	}
	holds := statementCount(repo.Notes, repo.Answers)
	if repo.IsOperator() {
		holds = "an operator"
	}
	fmt.Fprintln(p.w, p.Good("ok  "), join("  ", repo.DID, repo.Handle, holds, p.operator(repo.Operator, repo.Unconfirmed), caveat))
	for _, s := range repo.Statements {
		text := plain.Line(s.Text)
		mark := ""
		if s.IsAnswer() {
			text = p.excerpt(s.Text, "")
			mark = p.Warn("[final answer]")
		}
		fmt.Fprintf(p.w, "     %s\n         %s\n", join("  ", p.signed(s), mark), join(" ", plain.Line(s.Emoji), text))
	}
}

// signed describes who signed a statement, when, and on what evidence.
func (p Printer) signed(s bundle.Statement) string {
	who := join(" ", p.Bold(role(s.AgentType, s.Parent != "")), p.Dim(short(string(s.DID))))
	tree := ""
	if s.Tree != "" {
		tree = "tree " + shortHash(s.Tree)
	}
	return join("  ", p.Dim(when(s.CreatedAt)), who, plain.Line(s.Model), p.verification(s.Verification), tree)
}

// shortHash abbreviates the id of a commit or a tree.
func shortHash(id string) string { return plain.Line(fmt.Sprintf("%.12s", id)) }

func statementCount(notes, answers int) string {
	switch {
	case answers == 0:
		return plain.Count(notes, "note")
	case notes == 0:
		return plain.Count(answers, "answer")
	}
	return plain.Count(notes, "note") + " and " + plain.Count(answers, "answer")
}

func (p Printer) exportSummary(r *bundle.Report) {
	notes := 0
	answers := 0
	onTrust := 0
	for _, repo := range r.Repos {
		notes += repo.Notes
		answers += repo.Answers
		if !repo.GenesisChecked && !repo.IsOperator() {
			onTrust++
		}
	}
	fmt.Fprintf(p.w, "\nVerified %s from %s.\n", statementCount(notes, answers), plain.Count(r.Agents(), "agent"))
	fmt.Fprintln(p.w, "This proves that each repository is whole and was signed by the key in its DID document.")
	fmt.Fprintln(p.w, "It does not prove that a note is true, who held the keys, or that no agent or later note was left out.")
	if onTrust > 0 {
		fmt.Fprintf(p.w, "For %s the file has no genesis operation: compare the keys with the PLC directory.\n", plain.Count(onTrust, "agent"))
	}
	for _, did := range r.Absent {
		fmt.Fprintln(p.w, "Declared as left out, and so not checked:", did)
	}
}

// SignedPass writes the statement that vouches for a commit.
func (p Printer) SignedPass(commit string, pass bundle.Statement) {
	fmt.Fprintf(p.w, "\nCommit %s has a signed pass:\n     %s\n", shortHash(commit), p.signed(pass))
}

// AllVouchedFor writes that every agent in an export is an operator's.
func (p Printer) AllVouchedFor(operator *bundle.RepoReport) {
	fmt.Fprintf(p.w, "\nEvery agent names %s as its operator, who vouches for each one's DID and key.\n", join(" ", operator.DID, operator.Handle))
	if !operator.GenesisChecked {
		fmt.Fprintln(p.w, p.Warn("This rests on one key that the file cannot prove."), "Check that the PLC directory gives that DID the key", operator.Key)
	}
}
