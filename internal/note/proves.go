package note

// IsFullTest reports whether a run can vouch for a commit: it ran the tests of the whole workspace.
func (r Run) IsFullTest() bool { return isFullTest(r.Kind, r.Scope, r.Tests == WithTests) }

// ProvesTests reports whether v says that the tests of the whole workspace passed, and not by being weakened.
func (v *Verification) ProvesTests() bool {
	return v != nil && v.Status == Passed && !v.Weakened && isFullTest(v.Kind, v.Scope, v.Tests)
}

func isFullTest(kind Kind, scope Scope, ranTests bool) bool {
	if scope != Full {
		return false
	}
	return kind == Test || kind == General && ranTests
}
