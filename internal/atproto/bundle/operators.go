package bundle

import (
	"cmp"
	"slices"
)

func (report *RepoReport) addVouch(record map[string]any) {
	if report.vouches == nil {
		report.vouches = map[string]string{}
	}
	report.vouches[member[string](record, "agent")] = member[string](record, "key")
}

// IsOperator reports whether the repository is a person's, which only vouches for agents.
func (report *RepoReport) IsOperator() bool {
	return len(report.vouches) > 0 && report.self == nil && len(report.Statements) == 0
}

// confirmOperators gives each agent the operator that it names, if that one
// vouches for its DID and for the key that signed it.
func (v *verifier) confirmOperators() {
	for i := range v.report.Repos {
		agent := &v.report.Repos[i]
		if agent.self == nil {
			continue
		}
		if at, present := v.index[string(agent.self.Operator)]; present {
			if operator := &v.report.Repos[at]; len(operator.Problems) == 0 && operator.vouches[agent.DID] == agent.Key {
				agent.OperatorDID = operator.DID
				agent.Operator = cmp.Or(operator.Handle, operator.DID)
			}
		}
		agent.Unconfirmed = agent.self.Operator != "" && agent.Operator == ""
		for n := range agent.Statements {
			s := &agent.Statements[n]
			s.Operator = agent.Operator
			s.Unconfirmed = agent.Unconfirmed
			s.Project = agent.self.Project
		}
	}
}

// Strangers returns an operator's repository, or nil if the file lacks it, and
// the DIDs of the other repositories that are not that operator's agents.
func (r *Report) Strangers(operatorDID string) (operator *RepoReport, dids []string) {
	if at := slices.IndexFunc(r.Repos, func(repo RepoReport) bool { return repo.DID == operatorDID }); at >= 0 {
		operator = &r.Repos[at]
	}
	for _, repo := range r.Repos {
		if repo.DID != operatorDID && repo.OperatorDID != operatorDID && !repo.IsOperator() {
			dids = append(dids, repo.DID)
		}
	}
	return operator, dids
}

// Agents counts the repositories that are not an operator's.
func (r *Report) Agents() (n int) {
	for _, repo := range r.Repos {
		if !repo.IsOperator() {
			n++
		}
	}
	return n
}
