package history

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// proofWait keeps `show` quick when a server is down.
const proofWait = 3 * time.Second

var errNoDocument = errors.New("its server never gave its DID document")

// The statuses of a Signature.
const (
	Verified  = "verified"
	Invalid   = "invalid"
	Unchecked = "unchecked" // the signed copy could not be had
	Unsigned  = "unsigned"
)

// Signature says whether the agent's key vouches for an entry.
type Signature struct {
	Status string `json:"status"`
	Detail string `json:"detail"`
}

func signatureOf(ctx context.Context, h *app.Home, e journal.Entry) Signature {
	if e.Imported {
		return Signature{Unsigned, "imported from a transcript, and never signed"}
	}
	if e.Status == "" {
		return Signature{Unsigned, "a local, unsigned record"}
	}
	if e.Status != journal.Published {
		return Signature{Unsigned, "the " + string(e.Kind) + " is " + string(e.Status) + ", not published"}
	}
	account, err := h.Journal.Account(ctx, e.DID)
	if err != nil {
		return Signature{Unchecked, err.Error()}
	}
	if account.Status == journal.Opened {
		car, document, liveErr := liveProof(ctx, h, account, e)
		if liveErr == nil {
			return check(car, document, e, "on its server")
		}
		err = liveErr
	}
	car, document, archiveErr := archived(ctx, h, e.DID)
	if archiveErr == nil {
		if s := check(car, document, e, "in its archive"); s.Status != Unchecked || err == nil {
			return s
		}
	}
	if err == nil && errors.Is(archiveErr, os.ErrNotExist) {
		return Signature{Unchecked, "its account is " + string(account.Status) + ", and has no archive"}
	} else if err == nil {
		err = archiveErr
	}
	return Signature{Unchecked, err.Error()}
}

func liveProof(ctx context.Context, h *app.Home, c journal.Account, e journal.Entry) (car, document []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, proofWait)
	defer cancel()
	client, err := h.Servers.Client(ctx, c.Server)
	if err != nil {
		return nil, nil, err
	}
	if document, err = client.Document(ctx, string(c.DID)); err != nil {
		return nil, nil, err
	}
	car, err = client.Proof(ctx, string(c.DID), e.Collection(), e.RKey)
	return car, document, err
}

// archived returns what was saved when an account last closed.
func archived(ctx context.Context, h *app.Home, did note.DID) (car, document []byte, err error) {
	if car, err = os.ReadFile(h.Dir.Archive(did)); err != nil {
		return nil, nil, err
	}
	if document, err = h.Journal.Document(ctx, did); err == nil && document == nil {
		err = errNoDocument
	}
	return car, document, err
}

func check(car, document []byte, e journal.Entry, where string) Signature {
	record, err := bundle.CheckRecord(car, document, string(e.DID), e.Collection(), e.RKey)
	if errors.Is(err, bundle.ErrNoRecord) { // as in an archive from an earlier close
		return Signature{Unchecked, "the note is not in the signed repository " + where}
	} else if err != nil {
		return Signature{Invalid, where + ": " + err.Error()}
	}
	if !scrobble.Vouches(record, e.Record()) {
		return Signature{Invalid, "the signed record " + where + " differs from this note"}
	}
	return Signature{Verified, "against the signed repository " + where}
}
