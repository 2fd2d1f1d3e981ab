package doctor

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// checkTeam says who the operator is on each server, and how far the others have been read.
func (e *exam) checkTeam(ctx context.Context) {
	if e.config == nil || !install.Used(e.home) {
		return
	}
	h, err := app.Open(ctx, e.home, zerolog.Nop())
	if err != nil {
		return // checkOwed has said so
	}
	defer h.Close()
	for _, s := range e.config.Servers {
		if s.Operator != "" {
			e.checkOperator(ctx, h, s)
		}
		if s.Team && s.Teardown != config.Keep {
			e.add(Warn, "take teardown out of its table in "+e.home.Config(), "teammates on %s cannot read an agent that was torn down before they synced", s.URL)
		}
	}
	for _, url := range e.config.TeamServers() {
		switch read, err := h.Journal.TeamServer(ctx, url); {
		case err != nil:
		case read.ReadAt.IsZero():
			e.add(Warn, "run `byline sync`", "the team on %s has not been read yet", url)
		case read.Skipped > 0:
			e.add(Warn, "nothing of yours is affected; tell the server's admin if the count grows", "%s: skipped %d that could not be believed, last of all %s", url, read.Skipped, read.Why)
		default:
			e.add(Pass, "", "the team on %s was read at %s", url, read.ReadAt.Local().Format(time.DateTime))
		}
	}
}

func (e *exam) checkOperator(ctx context.Context, h *app.Home, s config.Server) {
	if refusal := home.StandingRefusal(e.home, s.URL, home.RequestVouches(s.Operator)); refusal != nil {
		e.add(Fail, "correct operator in "+e.home.Config()+", then run `byline sync`", "%v", refusal)
		return
	}
	accounts, _ := h.Journal.OperatorsNamed(ctx, s.Operator) // checkOwed reports a journal that cannot be read
	for _, operator := range accounts {
		if operator.Server == s.URL {
			e.add(Pass, "", "your agents on %s are those of %s, %s", s.URL, operator.Handle, operator.DID)
		}
	}
}
