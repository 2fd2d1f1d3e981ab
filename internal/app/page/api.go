package page

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// publishWait is how long an approval waits to say "published" and not "queued".
const publishWait = 2 * time.Second

// retractWait is how long a retraction waits for its server. The page waits longer for the answer.
const retractWait = 10 * time.Second

var (
	errBadQuery  = errors.New("bad query")
	errUnchanged = errors.New("unchanged")
)

type api struct {
	*app.Home
	recent  *recentOverview
	tallies *tallies
}

// endpoint answers with JSON, or with an error as text.
type endpoint func(http.Header, *http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch body, err := e(w.Header(), req); {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = render.JSONLine(w, body)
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

// tagged sets a response's ETag, and fails with errUnchanged if the request has it already.
func tagged(header http.Header, req *http.Request, content string) error {
	tag := `"` + stamp.NewID(content) + `"`
	header.Set("ETag", tag)
	if req.Header.Get("If-None-Match") == tag {
		return errUnchanged
	}
	return nil
}

// serverVersion is how a tab tries a token. It reloads its script if the version has changed.
func serverVersion(http.Header, *http.Request) (any, error) { return version.String(), nil }

func (a api) show(_ http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	found, err := history.FindAnyone(ctx, a.Journal, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if found.Entry != nil {
		return history.ClaimOf(ctx, a.Home, *found.Entry)
	}
	return status.TimelineOf(ctx, a.Home, *found.Agent)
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

// retracted is the answer to a retraction, which is recorded whatever Owed says.
type retracted struct {
	Owed string `json:"owed,omitempty"` // what a later sync will finish
}

func (a api) retract(_ http.Header, req *http.Request) (any, error) {
	ctx, cancel := context.WithTimeout(req.Context(), retractWait)
	defer cancel()
	e, err := history.FindEntry(ctx, a.Journal, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	plan, err := a.PlanRetraction(ctx, *e)
	if err != nil {
		return nil, err
	}
	failure := a.Retract(ctx, plan)
	if failure == nil {
		return retracted{}, nil
	}
	// The wait for a server may have run out after the words had left the journal.
	if now, err := a.Journal.Entry(req.Context(), e.ID); err == nil && now.Status == journal.Retracted {
		return retracted{Owed: failure.Error()}, nil
	}
	return nil, failure
}
