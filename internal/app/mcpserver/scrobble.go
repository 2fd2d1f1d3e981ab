package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/internal/reconcile"
)

// publishWait is how long a call waits to say "published" and not "queued".
const publishWait = 100 * time.Millisecond

const hookAdvice = "byline's PreToolUse hook is missing, failed or timed out, or another hook replaced its rewrite. " +
	"Carry on without this note and never supply _ arguments; if it happens again, ask the user to restart the session or run `byline doctor`"

var (
	errUnstamped = errors.New("the call has no stamp: " + hookAdvice)
	errUnproved  = errors.New("the stamp's proof does not hold, so it is forged or was altered: " + hookAdvice)
	errReplayed  = errors.New("the stamp was made for another tool call: call scrobble again with only text and emoji")
)

func (s *server) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	turn, bound := adapters.CallID(req.Params.Meta)
	text, err := s.post(ctx, adapters.ToolArguments(req.Params.Arguments), turn, bound)
	if err != nil {
		id, _ := turn.(string)
		s.log.Warn().Str("turn", id).Err(err).Msg("refused a note")
		text = "Not posted: " + plain.Line(err.Error()) + "."
	}
	return &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}

func (s *server) post(ctx context.Context, arguments string, turn any, bound bool) (string, error) {
	h, err := s.open()
	if err != nil {
		return "", err
	}
	cfg, err := h.Config(ctx)
	if err != nil {
		return "", err
	}
	call, err := stamp.Parse(arguments)
	if err != nil {
		err = fmt.Errorf("%w: %s", err, hookAdvice)
	} else if call.Invalid != nil {
		return "", call.Invalid
	} else if err = scrobble.CheckWords(call.Text, call.Emoji); err != nil {
		return "", err
	} else {
		err = s.verify(call, turn, bound)
	}
	if err == nil && !bound {
		// With no call id to tie it to, a stamp is good until its note is in the journal.
		if _, missing := h.Journal.Entry(ctx, call.ID()); missing == nil {
			err = errReplayed
		}
	}
	if err != nil {
		if len(cfg.Webhooks) > 0 {
			err = errors.Join(err, h.Journal.Emit(ctx, journal.NewEvent(config.StampRefused, "", journal.Facts{By: "server"})))
			h.Reconciler.Wake(reconcile.Webhooks)
		}
		return "", err
	}
	if err := refuseSecrets(h.Journal.Scanner(), &call.Stamp); err != nil {
		return "", err
	}
	return s.accept(ctx, h, cfg, &call.Stamp)
}

func (s *server) verify(call *stamp.Call, turn any, bound bool) error {
	if !call.Claims {
		return errUnstamped
	}
	key, err := home.LoadKey(s.dir)
	if err != nil {
		return fmt.Errorf("%w (%w)", errUnproved, err)
	}
	if !call.Holds(key.Proofs()) {
		return errUnproved
	}
	if bound && turn != any(call.Turn) {
		return errReplayed
	}
	return nil
}

// accept journals a proved note, and says what became of it.
func (s *server) accept(ctx context.Context, h *app.Home, cfg *config.Config, proved *stamp.Stamp) (string, error) {
	if err := scrobble.Validate(scrobble.Notes, scrobble.Note(proved, time.Now())); err != nil {
		return "", err
	}
	server, hold, err := destination(ctx, h, cfg, proved)
	if err != nil {
		return "", err
	}
	call, spoolErr := home.ReadSpooled(s.dir, home.SpoolCall, proved.ID()) // a note is kept even without its code state
	posted, err := h.Journal.AddNote(ctx, proved, call.Code, hold)
	if err != nil {
		return "", err
	}
	if spoolErr == nil {
		home.RemoveSpooled(s.dir, home.SpoolCall, posted.ID)
	}
	s.log.Debug().Str("turn", posted.Turn).Str("note", posted.ID).Msg("journalled")

	done := make(chan struct{})
	s.workers.Go(func() {
		defer close(done)
		if posted.Status != journal.Queued {
			h.Reconciler.Wake(reconcile.Webhooks)
		} else if err := h.Publish(s.life, posted.Agent); err != nil && s.life.Err() == nil {
			s.log.Warn().Str("turn", posted.Turn).Err(err).Msg("work for a note is left")
		}
	})
	if _, down := home.RecentOutage(s.dir, server); !down {
		select {
		case <-done:
		case <-time.After(publishWait):
		}
	}
	now, err := h.Journal.Entry(ctx, posted.ID)
	if err != nil {
		now = posted // it is on disk, whatever else has failed
	}
	return outcome(now) + evidenceLine(now, call.Code, cfg.Feedback), nil
}

// destination returns the server that a note is for, and whether it must be held for review.
func destination(ctx context.Context, h *app.Home, cfg *config.Config, proved *stamp.Stamp) (server string, hold bool, err error) {
	if proved.DID == "" {
		agent, err := h.ImportAgent(ctx, proved.Agent)
		chosen := cfg.ServerFor(agent.Origin.Dir, agent.Origin.Checkout)
		return chosen.URL, chosen.Review, err
	}
	account, err := h.Journal.Account(ctx, proved.DID)
	if errors.Is(err, journal.ErrNotFound) {
		err = errors.New("the journal has no account for this agent: run `byline sync`, then post again")
	}
	if err == nil && proved.Parent == "" && account.Agent.Agent() != "" {
		_, _ = h.ImportAgent(ctx, account.Agent.String()) // its parent may be known by now; if that fails, the note has none
	}
	// Either server's review holds it: the account's, or one that the agent has since been given.
	hold = account.Policy.InForce(cfg).Review || cfg.ServerFor(account.Policy.Dir, account.Policy.Checkout).Review
	return account.Server, hold, err
}

func outcome(posted journal.Entry) string {
	switch posted.Status {
	case journal.Published:
		return "Published as " + posted.URI
	case journal.Held:
		return "Saved as " + posted.ID + ", and held for a person to review."
	case journal.Queued:
		return "Saved as " + posted.ID + ", and queued for its server."
	}
	return "Saved as " + posted.ID + ", but it will not be published: it is " + string(posted.Status) + "."
}
