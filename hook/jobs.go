package hook

import (
	"errors"
	"fmt"
	"slices"

	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// A job is one thing that the hook does about an event. It reads h.event and may
// add to h.reply. Its error is logged, and cancels neither the reply nor a later job.
type job func(h *handler) error

// jobsFor lists the jobs for a kind of event, in order.
func jobsFor(kind harness.Kind) []job {
	switch kind {
	case harness.Start:
		return []job{startAgent, signalStart, beginTurn, warnParent}
	case harness.Prompt:
		return []job{recordTaskEnd, signalPrompt, recordTurn, beginTurn, warnParent}
	case harness.BeforeCommand:
		return []job{beginCommand, rememberCommand}
	case harness.AfterCommand:
		return []job{recordCommand, signalProgress, warnParent}
	case harness.AfterEdit:
		return []job{recordEdits, keepAuthorship, signalProgress, warnParent}
	case harness.AfterSubagent, harness.AfterTool:
		return []job{recordTaskEnd, signalProgress, warnParent}
	case harness.Answer:
		return []job{judgeAnswer, keepAnswer}
	case harness.Wait:
		return []job{signalWait}
	case harness.Idle:
		return []job{signalStop}
	case harness.APIError:
		return []job{stopAgent, signalError, closeAccount}
	case harness.Stop:
		return []job{pollCommands, recordParent, judgeAnswer, stopAgent, keepAnswer, signalStop, closeAccount}
	case harness.End:
		return []job{signalEnd, endSession}
	}
	return nil
}

func (h *handler) runJobs() error {
	jobs := jobsFor(h.event.Kind)
	excluded := (len(jobs) > 0 || h.event.Kind == harness.BeforeCall) && h.isExcluded()
	if h.event.Kind == harness.Start && !excluded {
		h.reply.AddContext(note.Nudge)
	}
	switch {
	case excluded:
		h.runExcludedJobs()
	case h.event.Kind == harness.BeforeCall && h.event.Tool == stamp.AwaitTool:
		h.addError(stampAwait(h))
	case h.event.Kind == harness.BeforeCall:
		h.addError(pollCommands(h))
		// A forged call is refused even if nothing else can be done with the event.
		h.addError(stampCall(h))
	case len(jobs) == 0:
		h.log.Debug().Str("version", version.String()).Msg("nothing to do for this event")
	case h.whyUnusable() != nil:
		h.addError(h.whyUnusable())
	default:
		h.dropExcludedEdits()
		h.addError(startIfNew(h))
		for _, job := range jobs {
			h.addError(job(h))
		}
	}
	h.addError(h.configErr)
	warnOfUnwritableHome(h)
	if len(h.errs) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w", h.event.Name, errors.Join(h.errs...))
}

// addError keeps an error for the log, once, however many jobs meet it.
func (h *handler) addError(err error) {
	if err != nil && !slices.ContainsFunc(h.errs, func(kept error) bool { return errors.Is(kept, err) }) {
		h.errs = append(h.errs, err)
	}
}
