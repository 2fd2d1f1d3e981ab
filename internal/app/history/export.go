package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
)

// Exported says what went into an export.
type Exported struct {
	Repos int
	Gaps  []string // a sentence for each agent of which something is missing
}

// Export writes the signed repositories of some agents and of their ancestors,
// so that parent links can be checked, and then those of their operators.
func Export(ctx context.Context, h *app.Home, queue []journal.Agent, w io.Writer) (Exported, error) {
	var done Exported
	file := bundle.NewWriter(w)
	seen := map[note.DID]bool{"": true}
	var operators []note.DID
	for ; len(queue) > 0; queue = queue[1:] {
		a := queue[0]
		if seen[a.DID] {
			continue
		}
		seen[a.DID] = true
		if !seen[a.OperatorDID] {
			seen[a.OperatorDID] = true
			operators = append(operators, a.OperatorDID)
		}
		repo, err := repoOf(ctx, h, a)
		if errors.Is(err, errNoDocument) || errors.Is(err, errLost) || errors.Is(err, errRetracting) {
			done.Gaps = append(done.Gaps, fmt.Sprintf("%s is left out: %v.", a.DID, err))
			err = file.Absent(string(a.DID))
		} else if err == nil {
			done.Repos++
			if err = file.Add(repo.Repo); err == nil {
				err = done.countMissing(ctx, h, repo)
			}
		}
		if _, down := errors.AsType[*pds.UnavailableError](err); down {
			err = fmt.Errorf("%w; choose other agents or, if that server is gone for good, run `byline sync --give-up %s`", err, a.Server)
		}
		if err != nil {
			return done, fmt.Errorf("cannot export %s: %w", a.DID, err)
		}
		parent, err := h.Journal.Agent(ctx, a.ParentKey, a.Parent)
		if err != nil && !errors.Is(err, journal.ErrNotFound) {
			return done, err
		}
		if queue = append(queue, parent); parent.DID != a.Parent && !seen[a.Parent] {
			seen[a.Parent] = true
			if err := file.Absent(string(a.Parent)); err != nil {
				return done, err
			}
		}
	}
	if done.Repos == 0 {
		return done, errors.New("no agent with a repository matches; `byline agents --all` lists them")
	}
	for _, did := range operators {
		repo, err := operatorRepo(ctx, h, did)
		if err != nil {
			done.Gaps = append(done.Gaps, fmt.Sprintf("The operator %s is left out, so its agents are unconfirmed: %v.", did, err))
		} else if err := file.Add(repo); err != nil {
			return done, err
		}
	}
	return done, file.Close()
}

// operatorRepo returns an operator's repository from its server, or else from the archive.
func operatorRepo(ctx context.Context, h *app.Home, did note.DID) (bundle.Repo, error) {
	operator, err := h.Journal.Operator(ctx, did)
	if err != nil {
		return bundle.Repo{}, err
	}
	repo := bundle.Repo{DID: string(did), Document: operator.Document}
	if repo.CAR, err = h.Servers.OperatorRepo(ctx, operator); err != nil {
		repo.CAR, _ = os.ReadFile(h.Dir.Archive(did))
		if _, unusable := bundle.CheckWhole(repo.CAR, repo.Document, repo.DID); unusable != nil {
			return repo, err
		}
	}
	if operator.Realm != config.Embedded {
		return repo, nil
	}
	// Without the embedded server's file, the document that the journal kept must do.
	if embedded, err := h.Servers.Embedded(ctx); err == nil {
		if document, genesis, err := embedded.Identity(ctx, repo.DID); err == nil {
			repo.Document = document
			repo.Genesis = genesis
		}
	}
	return repo, nil
}

var (
	errLost       = errors.New("it is neither on its server nor in the archive")
	errRetracting = errors.New("it still holds a retracted record, which `byline sync` deletes")
)

// countMissing notes the notes that the journal has and an exported repository lacks.
func (done *Exported) countMissing(ctx context.Context, h *app.Home, repo signedRepo) error {
	missing := 0
	for e, err := range h.Journal.Entries(ctx, journal.Filter{Agent: repo.DID}, journal.OldestFirst) {
		if err != nil {
			return err
		}
		if (e.Status == journal.Queued || e.Status == journal.Published) && !repo.paths[e.Collection()+"/"+e.RKey] {
			missing++
		}
	}
	if missing > 0 {
		done.Gaps = append(done.Gaps, fmt.Sprintf("%s lacks %s, still queued or lost by its server.", repo.DID, plain.Count(missing, "note")))
	}
	return nil
}

// signedRepo is a whole repository whose signature holds.
type signedRepo struct {
	bundle.Repo
	paths map[string]bool // of its records
}

func checked(did note.DID, car, document []byte) (signedRepo, error) {
	paths, err := bundle.CheckWhole(car, document, string(did))
	return signedRepo{bundle.Repo{DID: string(did), CAR: car, Document: document}, paths}, err
}

func repoOf(ctx context.Context, h *app.Home, a journal.Agent) (repo signedRepo, err error) {
	account, err := h.Journal.Account(ctx, a.DID)
	if err != nil {
		return repo, err
	}
	if account.Withdrawing {
		return repo, errRetracting
	}
	if repo, err = bestCopy(ctx, h, account); err != nil || account.Realm != config.Embedded {
		return repo, err
	}
	// Without the embedded server's file, the document that the journal kept must do.
	if embedded, err := h.Servers.Embedded(ctx); err == nil {
		if document, genesis, err := embedded.Identity(ctx, string(a.DID)); err == nil {
			repo.Document = document
			repo.Genesis = genesis
		}
	}
	return repo, nil
}

// bestCopy prefers the server's copy of an open account, and the archive of any other.
func bestCopy(ctx context.Context, h *app.Home, account journal.Account) (signedRepo, error) {
	repo, err := archivedRepo(ctx, h, account.DID)
	open := account.Status == journal.Opened || account.Doing == journal.Closing
	if !open && (account.Status != journal.Closed || !errors.Is(err, errLost)) {
		return repo, err
	}
	car, document, liveErr := liveRepo(ctx, h, account)
	switch {
	case liveErr == nil:
		return checked(account.DID, car, document)
	case errors.Is(liveErr, pds.ErrNoAccount):
		return repo, err
	case account.Server != config.Embedded || ctx.Err() != nil: // a remote server may be back in a moment
		return repo, liveErr
	case err != nil:
		return repo, fmt.Errorf("%w; %w", err, liveErr)
	}
	return repo, nil
}

func archivedRepo(ctx context.Context, h *app.Home, did note.DID) (signedRepo, error) {
	car, document, err := archived(ctx, h, did)
	if errors.Is(err, fs.ErrNotExist) {
		return signedRepo{}, errLost
	} else if err != nil {
		return signedRepo{}, err
	}
	repo, err := checked(did, car, document)
	if err != nil {
		return repo, fmt.Errorf("%w (%s is damaged)", errLost, h.Dir.Archive(did))
	}
	return repo, nil
}

func liveRepo(ctx context.Context, h *app.Home, c journal.Account) (car, document []byte, err error) {
	session, err := h.Servers.Session(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	var buf bytes.Buffer
	if err := session.Export(ctx, &buf); err != nil {
		return nil, nil, err
	}
	client, err := h.Servers.Client(ctx, c.Server)
	if err == nil {
		document, err = client.Document(ctx, string(c.DID))
	}
	if err != nil { // it may have closed just now
		if saved, _ := h.Journal.Document(ctx, c.DID); saved != nil {
			document = saved
			err = nil
		}
	}
	return buf.Bytes(), document, err
}
