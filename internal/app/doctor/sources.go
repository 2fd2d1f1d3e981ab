package doctor

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile/runs"
)

// checkSources warns of a source that cannot be asked. It runs no command, and
// says nothing of a state that is not listed: that is how a run in progress looks.
func (e *exam) checkSources(ctx context.Context) {
	if e.config == nil || len(e.config.Sources) == 0 {
		return
	}
	waits, err := e.waitingRuns(ctx)
	if err != nil {
		e.add(Fail, "run `byline runs` for more", "the waits cannot be read: %s", brief(err))
	}
	for _, s := range e.config.Sources {
		stuck := slices.IndexFunc(waits, func(w journal.Wait) bool { return w.Source == s.Name && w.Unreachable })
		if err := runs.CheckSource(s); err != nil {
			e.add(Warn, "correct its command in "+e.home.Config(), "source %s cannot be asked: %v", s.Name, err)
		} else if stuck >= 0 {
			e.add(Warn, "mend the source's command, or cancel a run that does not exist, then run `byline runs sweep`", "%v: %s", waits[stuck].Run, waits[stuck].Reason)
		}
		if s.Secret != "" {
			e.checkSecret("source "+s.Name, s.Secret)
		}
	}
	e.passIfNoFinding("%s, with %s waiting", plain.Count(len(e.config.Sources), "source"), plain.Count(len(waits), "run"))
}

func (e *exam) waitingRuns(ctx context.Context) ([]journal.Wait, error) {
	if !install.Used(e.home) {
		return nil, nil
	}
	h, err := app.Open(ctx, e.home, zerolog.Nop())
	if err != nil {
		return nil, err
	}
	defer h.Close()
	return h.Journal.Waiting(ctx)
}

// checkSecret warns of a signing secret that is short enough to guess.
func (e *exam) checkSecret(owner, secret string) {
	if size := config.SecretSize(secret); size < config.MinSecret {
		e.add(Warn, "give both ends a new one: "+config.NewSecret,
			"the secret of %s is too short: %s, where Standard Webhooks asks for at least %d", owner, plain.Count(size, "byte"), config.MinSecret)
	}
}
