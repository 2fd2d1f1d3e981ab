package note

// IsFullTest reports whether a check of this kind and scope can vouch for a
// commit: it is a test run, or a general check, of the whole workspace.
func IsFullTest(kind Kind, scope Scope) bool {
	return scope == Full && (kind == Test || kind == General)
}

// ProvesTests reports whether v says that a full test or check passed.
func (v *Verification) ProvesTests() bool {
	return v != nil && v.Status == Passed && IsFullTest(v.Kind, v.Scope)
}
