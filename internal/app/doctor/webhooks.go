package doctor

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/install"
)

// checkWebhooks reports how deliveries stand, and sends nothing.
func (e *exam) checkWebhooks(ctx context.Context) {
	if e.config == nil || len(e.config.Webhooks) == 0 {
		return
	}
	for i, hook := range e.config.Webhooks {
		e.checkSecret(fmt.Sprintf("webhook %d", i+1), hook.Secret)
	}
	if !install.Used(e.home) {
		e.add(Pass, "", "nothing has been sent yet; `byline webhook test` tries each endpoint")
	} else if err := e.findDeliveries(ctx); err != nil {
		e.add(Fail, "run `byline webhook status` for more", "the outbox cannot be read: %s", brief(err))
	}
}

func (e *exam) findDeliveries(ctx context.Context) error {
	h, err := app.Open(ctx, e.home, zerolog.Nop())
	if err != nil {
		return err
	}
	defer h.Close()
	cfg, err := h.Config(ctx)
	if err != nil {
		return err
	}
	for i := range cfg.Webhooks {
		s, err := h.Webhooks.Status(ctx, cfg.Webhooks, i)
		if err != nil {
			return err
		}
		verdict := Pass
		fix := ""
		if s.Disabled {
			verdict = Fail
			fix = fmt.Sprintf("mend the receiver, then run `byline webhook enable %d`", s.Number)
		} else if s.Failures > 0 {
			verdict = Warn
			fix = fmt.Sprintf("check the receiver with `byline webhook test %d`", s.Number)
		}
		e.add(verdict, fix, "%v: %s", s, s.Summary())
	}
	return nil
}
