package accounts

import (
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/pds"
)

// A server's rate limits and refusals are kept on file for every process. Each
// stops only what it is about: one account, new accounts, deletions, or the whole server.

// errAccountLimited marks a rate limit that holds for one account.
var errAccountLimited = errors.New("for one account")

// request names what a refusal of the plan's step is about.
func (p *plan) request() string {
	switch p.step {
	case create, locate:
		return home.RequestNewAccounts
	case remove:
		return home.RequestDeletions
	case vouch:
		return home.RequestVouches(p.policy.Operator)
	}
	return string(p.account.DID)
}

// refusalOnFile returns the reason that a step is not worth asking for, if there is one.
func (w *Work) refusalOnFile(p plan) error {
	// A pending account that nobody wants is looked for once, and then dropped.
	lastLook := p.step == create && p.account.ID != 0 && !p.wanted
	if p.step.isLocal() || p.step == locate || lastLook {
		return nil
	}
	return home.StandingRefusal(w.dir, p.server, p.request())
}

// limitOnFile returns the rate limit that a step must wait for, if there is one.
func (w *Work) limitOnFile(p plan) *pds.UnavailableError {
	if p.step.isLocal() {
		return nil
	}
	leftAlone := func(o home.Outage) error {
		return fmt.Errorf("%s asked to be left alone until %s", p.server, o.NotBefore.Local().Format(time.TimeOnly))
	}
	if o, _ := home.RecentOutage(w.dir, p.server); time.Until(o.NotBefore) > 0 && (!o.OnlyNew || p.step == create) {
		return &pds.UnavailableError{RetryAfter: time.Until(o.NotBefore), Err: leftAlone(o)}
	}
	if o, _ := home.RecentOutage(w.dir, home.AccountOnServer(p.server, p.request())); time.Until(o.NotBefore) > 0 {
		return &pds.UnavailableError{RetryAfter: time.Until(o.NotBefore), Err: fmt.Errorf("%w, %w", leftAlone(o), errAccountLimited)}
	}
	return nil
}

// noteSuccess lets hooks wait for the server again.
func (w *Work) noteSuccess(p plan) {
	// A server that names its handle domain may yet fail to create the account.
	onlyNamedDomain := p.step == create && p.account.ID == 0
	if !onlyNamedDomain && !p.step.isLocal() {
		home.ClearOutage(w.dir, p.server)
	}
}

// noteFailure puts a step's failure on file, and reports whether it was a rate limit.
func (w *Work) noteFailure(p plan, configVersion string, err error) (limited bool) {
	unavailable, isOutage := errors.AsType[*pds.UnavailableError](err)
	wrongSecret := errors.Is(err, pds.ErrCredentials)
	failure := home.Outage{Reason: err.Error()}
	switch {
	case isOutage && unavailable.RetryAfter > 0:
		failure.NotBefore = time.Now().Add(unavailable.RetryAfter)
		failure.OnlyNew = p.step == create
		if p.step == vouch || unavailable.OfAccount() && p.step != create {
			home.MarkOutage(w.dir, home.AccountOnServer(p.server, p.request()), failure)
		} else {
			home.MarkOutage(w.dir, p.server, failure)
		}
		return true
	case errors.Is(err, home.ErrRefused):
	case p.step == vouch && !isOutage:
		home.MarkRefusal(w.dir, p.server, p.request(), configVersion, err, errors.Is(err, errNoOperator))
	case p.step == vouch: // the agent's own next step shows whether the server is down
	case wrongSecret && p.step != locate, errors.Is(err, pds.ErrTakenDown), errors.Is(err, pds.ErrRejected) && (p.step == create || p.step == remove):
		// Each try of a bad invite code counts against the sign-ups of everyone at this address.
		home.MarkRefusal(w.dir, p.server, p.request(), configVersion, err, wrongSecret && p.step == create)
	case isOutage || p.step == create || p.step == locate:
		home.MarkOutage(w.dir, p.server, failure)
	}
	return false
}
