package claudecode

import (
	"github.com/byline-dev/byline/internal/harness"
)

// Encode implements harness.Adapter.
func (Adapter) Encode(e *harness.Event, r harness.Reply) string {
	out := r.Output(e)
	switch {
	case e.Kind == harness.BeforeCall && r.Deny != "":
		out.ForEvent.Permission = "deny"
		out.ForEvent.PermissionReason = r.Deny
	case e.Kind == harness.BeforeCall && r.Arguments != "":
		// With no permission decision beside it, the user's own rules still apply.
		out.ForEvent.UpdatedInput = []byte(r.Arguments)
	}
	if e.Name == "SessionStart" || e.Kind == harness.DirChanged || e.Kind == harness.FileChanged {
		out.ForEvent.WatchPaths = r.Watch
	}
	return out.Encode(e)
}
