package bridge

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/internal/reconcile"
)

// Only new, signed messages count toward the rate, so that a stranger cannot use it up.
const (
	hintsPerSecond = 10
	hintBurst      = 100
)

var (
	unauthorized = reply{http.StatusUnauthorized, "the request must be signed per Standard Webhooks, within five minutes"}
	notFound     = reply{http.StatusNotFound, "there is no such route"}
	unavailable  = reply{http.StatusServiceUnavailable, "try again later"}
	// accepted does not say whether anyone waits for the run.
	accepted = reply{http.StatusAccepted, "accepted"}
)

// hints handles POST /runs/SOURCE. A POST only makes byline ask the source.
type hints struct {
	home   *app.Home
	rate   *rate.Limiter
	asking sync.WaitGroup
}

// Listen takes hints on listener until ctx ends, and then closes it.
func Listen(ctx context.Context, h *app.Home, listener net.Listener) {
	s := &hints{home: h, rate: rate.NewLimiter(hintsPerSecond, hintBurst)}
	serve(ctx, listener, func(request *http.Request, body []byte) reply { return s.handle(ctx, request, body) })
	s.asking.Wait()
}

func (s *hints) handle(ctx context.Context, request *http.Request, body []byte) reply {
	name, isRoute := strings.CutPrefix(request.URL.Path, "/runs/")
	if !isRoute {
		return notFound
	}
	cfg, err := config.Load(s.home.Dir.Config())
	if err != nil {
		return unavailable // no signature can be checked; the timer logs the fault
	}
	source, err := cfg.Source(name)
	if err != nil || source.Secret == "" {
		return notFound
	}
	if request.Method != http.MethodPost {
		return reply{http.StatusMethodNotAllowed, "use POST"}
	}
	if !isSigned(source.Secret, request.Header, body) {
		return unauthorized
	}
	messageID := stamp.NewID("hint", source.Name, request.Header.Get(standardwebhooks.HeaderWebhookID))
	answer, err := s.take(ctx, source, messageID, body)
	if err != nil {
		s.home.Log.Error().Err(err).Msg("cannot record a hint")
		return unavailable
	}
	return answer
}

// isSigned checks a signature that covers the message's id, its time and its body.
func isSigned(secret string, header http.Header, body []byte) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return err == nil && verifier.Verify(body, header) == nil
}

// take acts on a message whose signature holds.
func (s *hints) take(ctx context.Context, source config.Source, messageID string, body []byte) (reply, error) {
	replayed, err := s.home.Journal.HasHint(ctx, messageID)
	if err != nil || replayed {
		return accepted, err
	}
	if !s.rate.Allow() {
		return reply{http.StatusTooManyRequests, "too many messages"}, nil
	}
	id, err := note.ParseRunID(gjson.GetBytes(body, "run").String())
	if err != nil {
		return reply{http.StatusAccepted, `ignored: the body must be {"run": "ID"}`}, nil
	}
	run := journal.Run{Source: source.Name, ID: id}
	due, err := s.home.Journal.AddHint(ctx, messageID, run)
	if err != nil || !due {
		return accepted, err
	}
	s.asking.Go(func() {
		if err := s.ask(ctx, run); err != nil && ctx.Err() == nil {
			s.home.Log.Warn().Err(err).Msg("a hinted run is left to the timer")
		}
	})
	return accepted, nil
}

func (s *hints) ask(ctx context.Context, run journal.Run) error {
	cfg, err := s.home.Config(ctx) // the journal must know the webhooks that get the result
	if err != nil {
		return err
	}
	defer s.home.Reconciler.Wake(reconcile.Webhooks)
	return s.home.Runs.AskForHint(ctx, cfg, run)
}
