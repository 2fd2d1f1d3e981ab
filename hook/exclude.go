package hook

import (
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// isExcluded reports whether the session began in a folder that the user has left
// out, or the acting agent is in one now.
func (h *handler) isExcluded() bool {
	if h.homeErr != nil {
		return false
	}
	cfg := h.config()
	return cfg.Excludes(h.event.ProjectDir) || cfg.Excludes(h.event.Dir)
}

// dropExcludedEdits forgets what a session that is recorded did to an excluded project's files.
func (h *handler) dropExcludedEdits() {
	h.event.Edits = slices.DeleteFunc(h.event.Edits, func(edit harness.Edit) bool {
		return h.config().Excludes(filepath.Dir(edit.Path))
	})
}

// runExcludedJobs is all that the hook does in an excluded folder.
func (h *handler) runExcludedJobs() {
	if h.event.Kind == harness.Start && h.config().ExcludeAll {
		h.reply.AddMessage("byline records nothing, because it cannot read `exclude` in its config. Run `byline doctor`.")
	}
	switch {
	case h.event.Kind == harness.BeforeCall && h.event.Tool != "scrobble" && h.event.Tool != stamp.AwaitTool:
		// Another server's tool is none of byline's business.
	case h.event.Kind == harness.BeforeCall && h.badConfig() != nil:
		h.reply.Deny = "byline refuses this call, because its config has a fault. Carry on without it, and ask the user to run `byline doctor`."
	case h.event.Kind == harness.BeforeCall:
		h.reply.Deny = note.Excluded
	case h.whyUnusable() == nil:
		for _, job := range h.closingJobs() {
			h.addError(job(h))
		}
	}
}

// closingJobs keep an agent that was recorded earlier, or elsewhere, from seeming to run for good.
func (h *handler) closingJobs() []job {
	h.event.Dir = "" // so that no branch is read there
	switch h.event.Kind {
	case harness.End:
		return jobsFor(harness.End)
	case harness.Stop, harness.APIError:
		if a, err := h.agent(); err == nil && a.isKnown() {
			return []job{stopAgent, signalStop, closeAccount}
		}
	}
	return nil
}
