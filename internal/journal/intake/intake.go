// Package intake copies into the journal what hooks have written: the agents'
// state files and the spool. It contacts no server.
package intake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// batchSize is how many spooled items share a transaction.
const batchSize = 200

// Importer works on one home. It is safe for concurrent use, beside others in
// other processes.
type Importer struct {
	Dir     home.Dir
	Journal *journal.Journal
	Store   *state.Store
	Log     zerolog.Logger
	// ReadOnly leaves every file as it is. It is for a Journal that is only a copy.
	ReadOnly bool
}

// All imports everything that is waiting, and returns the agents that are running
// or have changed. A file that cannot be read stops nothing, and is reported in skipped.
func (im *Importer) All(ctx context.Context) (live []state.Agent, skipped, err error) {
	if err := im.Journal.Current(ctx); err != nil {
		return nil, nil, err
	}
	running, err := im.Journal.Running(ctx)
	if err != nil {
		return nil, nil, err
	}
	live, skippedAgents, err := im.Agents(ctx, append(im.Store.Live(), running...))
	if err != nil {
		return nil, nil, err
	}
	skippedItems, err := im.Spool(ctx)
	return live, errors.Join(skippedAgents, skippedItems), err
}

// Spool imports the spooled items, and the agents that they name.
func (im *Importer) Spool(ctx context.Context) (skipped, err error) {
	for _, kind := range journal.SpoolKinds() {
		for ids := range slices.Chunk(home.ListSpooled(im.Dir, kind), batchSize) {
			unreadable, err := im.importBatch(ctx, kind, ids)
			if err != nil {
				return skipped, err
			}
			skipped = errors.Join(skipped, unreadable)
		}
	}
	return skipped, nil
}

func (im *Importer) importBatch(ctx context.Context, kind home.SpoolKind, ids []string) (skipped, err error) {
	var items []home.SpoolItem
	for _, id := range ids {
		item, err := im.readItem(ctx, kind, id)
		switch {
		case err == nil:
			items = append(items, item)
		case errors.Is(err, home.ErrDamagedSpool):
			im.Log.Warn().Err(err).Msg("dropped a spooled " + string(kind))
			im.remove(kind, id)
		case errors.Is(err, fs.ErrNotExist): // another process has imported it
		default:
			skipped = errors.Join(skipped, err)
		}
	}
	// A process that stores an item and is killed before removing it does no
	// harm, since storing an item twice changes nothing.
	if err := im.Journal.Import(ctx, items); errors.Is(err, home.ErrDamagedSpool) {
		im.Log.Warn().Err(err).Msg("dropped a spooled " + string(kind))
	} else if err != nil {
		return skipped, err
	}
	for _, item := range items {
		im.remove(kind, item.ID)
	}
	return skipped, nil
}

func (im *Importer) remove(kind home.SpoolKind, id string) {
	if !im.ReadOnly {
		home.RemoveSpooled(im.Dir, kind, id)
	}
}

// readItem reads an item, and makes sure that the journal has the agent it names.
func (im *Importer) readItem(ctx context.Context, kind home.SpoolKind, id string) (home.SpoolItem, error) {
	item, err := home.ReadSpooled(im.Dir, kind, id)
	if err != nil || item.Agent.IsZero() {
		return item, err
	}
	author, err := im.Agent(ctx, item.Agent)
	if err == nil && author.Revision == 0 {
		err = fmt.Errorf("%w: its agent is not on file", home.ErrDamagedSpool)
	}
	return item, err
}
