package page

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/ui"
	"github.com/byline-dev/byline/internal/journal"
)

// publishWait is how long an approval waits to say "published" and not "queued".
const publishWait = 2 * time.Second

var (
	errBadQuery  = errors.New("bad query")
	errUnchanged = errors.New("unchanged")
)

type api struct{ *app.Home }

// endpoint answers with JSON, or with an error as text.
type endpoint func(http.Header, *http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch body, err := e(w.Header(), req); {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = ui.JSONLine(w, body)
	case errors.Is(err, errUnchanged):
		w.WriteHeader(http.StatusNotModified)
	case errors.Is(err, errBadQuery), errors.Is(err, history.ErrAmbiguous):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, history.ErrUnknown):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, journal.ErrResolved):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func (a api) show(_ http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	found, err := history.Find(ctx, a.Journal, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if found.Entry != nil {
		return history.ClaimOf(ctx, a.Home, *found.Entry)
	}
	return history.TimelineOf(ctx, a.Journal, *found.Agent)
}

func (a api) resolve(approve bool) endpoint {
	return func(_ http.Header, req *http.Request) (any, error) {
		ctx := req.Context()
		draft, err := history.FindEntry(ctx, a.Journal, req.PathValue("id"))
		if err != nil {
			return nil, err
		}
		if _, err := a.Journal.Resolve(ctx, draft.ID, approve, "page"); err != nil {
			return nil, err
		}
		// After a discard too, for a deletion that the draft had postponed.
		// Whatever fails here, the reconciler's timer takes up.
		waiting, cancel := context.WithTimeout(ctx, publishWait)
		defer cancel()
		_ = a.Publish(waiting, draft.Agent)
		return a.Journal.Entry(ctx, draft.ID)
	}
}
