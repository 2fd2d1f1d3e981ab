package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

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
// so that parent links can be checked.
func Export(ctx context.Context, h *app.Home, queue []journal.Agent, w io.Writer) (Exported, error) {
	var done Exported
	file, seen := bundle.NewWriter(w), map[note.DID]bool{"": true}
	for ; len(queue) > 0; queue = queue[1:] {
		a := queue[0]
		if seen[a.DID] {
			continue
		}
		seen[a.DID] = true
		repo, err := repoOf(ctx, h, a)
		if errors.Is(err, errNoDocument) || errors.Is(err, errLost) || errors.Is(err, errRetracting) {
			done.Gaps, err = append(done.Gaps, fmt.Sprintf("%s is left out: %v.", a.DID, err)), file.Absent(string(a.DID))
		} else if err == nil {
			done.Repos, err = done.Repos+1, errors.Join(file.Add(repo), done.countMissing(ctx, h, repo))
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
	return done, file.Close()
}

var (
	errLost       = errors.New("it is neither on its server nor in the archive")
	errRetracting = errors.New("it still holds a retracted record, which `byline sync` deletes")
)

// countMissing notes the notes that the journal has and an exported repository lacks.
func (done *Exported) countMissing(ctx context.Context, h *app.Home, repo bundle.Repo) error {
	signed, err := bundle.CheckWhole(repo.CAR, repo.Document, repo.DID)
	if err != nil {
		return err
	}
	missing := 0
	for e, err := range h.Journal.Entries(ctx, journal.Filter{Agent: repo.DID}, journal.OldestFirst) {
		if err != nil {
			return err
		}
		if (e.Status == journal.Queued || e.Status == journal.Published) && !signed[e.Collection()+"/"+e.RKey] {
			missing++
		}
	}
	if missing > 0 {
		done.Gaps = append(done.Gaps, fmt.Sprintf("%s lacks %s, still queued or lost by its server.", repo.DID, plain.Count(missing, "note")))
	}
	return nil
}

func repoOf(ctx context.Context, h *app.Home, a journal.Agent) (repo bundle.Repo, err error) {
	account, err := h.Journal.Account(ctx, a.DID)
	if err != nil {
		return repo, err
	}
	if account.Withdrawing {
		return repo, errRetracting
	}
	repo.CAR, repo.Document, err = archived(ctx, h, a.DID)
	if errors.Is(err, fs.ErrNotExist) {
		err = errLost
	}
	if account.Status == journal.Opened || account.Doing == journal.Closing || account.Status == journal.Closed && errors.Is(err, errLost) {
		if car, document, liveErr := liveRepo(ctx, h, account); !errors.Is(liveErr, pds.ErrNoAccount) {
			repo.CAR, repo.Document, err = car, document, liveErr
		}
	}
	if repo.DID = string(a.DID); err != nil || account.Realm != config.Embedded {
		return repo, err
	}
	embedded, err := h.Servers.Embedded(ctx)
	if err == nil {
		repo.Document, repo.Genesis, err = embedded.Identity(ctx, string(a.DID))
	}
	return repo, err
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
			document, err = saved, nil
		}
	}
	return buf.Bytes(), document, err
}
