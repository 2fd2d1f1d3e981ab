package accounts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/pds"
	"github.com/byline-dev/byline/state"
)

func (w *worker) close(ctx context.Context) error {
	if err := w.archive(ctx); err != nil {
		return err
	}
	w.archiveOperator(ctx)
	if w.policy.Teardown != config.Keep {
		if err := w.record(ctx, w.account.Status, journal.Closing); err != nil {
			return err
		}
		if err := w.session.Deactivate(ctx); err != nil {
			return err
		}
	}
	return w.record(ctx, journal.Closed, "")
}

// archive saves the signed repository, and the document that has its key. The
// account may be deleted next, so only a whole repository will do. It must lack
// the records at the paths in deleted.
func (w *worker) archive(ctx context.Context, deleted ...string) error {
	var car bytes.Buffer
	if err := w.session.Export(ctx, &car); err != nil {
		return err
	}
	has, err := bundle.CheckWhole(car.Bytes(), nil, string(w.account.DID))
	if err != nil {
		return &pds.UnavailableError{Err: fmt.Errorf("it did not send the whole repository: %w", err)}
	}
	if slices.ContainsFunc(deleted, func(path string) bool { return has[path] }) {
		return &pds.UnavailableError{Err: errors.New("it still has a record that it was asked to delete")}
	}
	// A deactivated account's document cannot be had; an export then says so.
	if err := w.saveDocument(ctx); err != nil && !w.account.HasDocument && !errors.Is(err, pds.ErrDeactivated) {
		return err
	}
	path := w.dir.Archive(w.account.DID)
	if err := disk.Mkdir(filepath.Dir(path)); err != nil {
		return err
	}
	return disk.WriteSync(path, car.Bytes(), 0o600)
}

func (w *worker) saveDocument(ctx context.Context) error {
	// An account that `byline repair` has restored lacks its document, which only an active one gives.
	if w.account.Doing == journal.Closing && !w.account.HasDocument {
		if err := w.session.Activate(ctx); err != nil {
			return err
		}
	}
	document, err := w.client.Document(ctx, string(w.account.DID))
	if err != nil {
		return err
	}
	return w.journal.SaveDocument(ctx, w.account, document)
}

func (w *worker) remove(ctx context.Context) error {
	if !w.policy.CanDelete() { // the password left the config after the deletion began
		return w.record(ctx, journal.Closed, "")
	}
	if w.account.Doing != journal.Deleting {
		if begun, err := w.beginDeletion(ctx); !begun {
			return err
		}
	}
	err := w.client.Delete(ctx, string(w.account.DID), w.policy.AdminPassword)
	if errors.Is(err, pds.ErrCredentials) || errors.Is(err, pds.ErrRejected) {
		recordErr := w.record(ctx, journal.Closed, "")
		return errors.Join(fmt.Errorf("%w; check admin_password in the config", err), recordErr)
	} else if err != nil {
		return err
	}
	return w.record(ctx, journal.Deleted, "")
}

// beginDeletion takes the DID out of the state file first, under that file's
// lock. So a resume either stops the deletion here, or waits for a new account.
func (w *worker) beginDeletion(ctx context.Context) (begun bool, err error) {
	agent, err := w.store.Update(w.key, func(a *state.Agent) {
		if !a.Life.Running() && a.Account.DID == string(w.account.DID) {
			a.Account.Gone = true
		}
	})
	if err != nil || agent.Life.Running() {
		return false, err
	}
	return w.journal.BeginDeletion(ctx, w.account)
}
