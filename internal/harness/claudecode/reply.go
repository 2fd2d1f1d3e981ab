package claudecode

import (
	"github.com/byline-dev/byline/internal/base/jsontext"
	"github.com/byline-dev/byline/internal/harness"
)

// Encode implements harness.Adapter.
func (Adapter) Encode(e *harness.Event, r harness.Reply) string {
	specific := jsontext.Object()
	switch {
	case e.Kind == harness.BeforeCall && r.Deny != "":
		specific = specific.Text("permissionDecision", "deny").Text("permissionDecisionReason", r.Deny)
	case e.Kind == harness.BeforeCall:
		// With no permission decision beside it, the user's own rules still apply.
		specific = specific.Raw("updatedInput", r.Arguments)
	case e.TakesContext():
		specific = specific.Text("additionalContext", r.Context)
	}
	if e.Name == "SessionStart" || e.Kind == harness.DirChanged || e.Kind == harness.FileChanged {
		specific = specific.Raw("watchPaths", jsontext.List(r.Watch, jsontext.Quote))
	}
	return r.Encode(e, specific)
}
