package repair

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// database is one of the home's SQLite files.
type database struct {
	path    string
	check   func(context.Context) error
	salvage func(ctx context.Context, aside string) (sqlite.Losses, error)
}

func databases(dir home.Dir) []database {
	onFile := func(k state.Key) state.Agent {
		agent, _ := state.Open(dir.State()).Get(k) // one that cannot be read has only its key
		return agent
	}
	return []database{{
		path:  dir.Journal(),
		check: func(ctx context.Context) error { return sqlite.Check(ctx, dir.Journal(), journal.Schema()) },
		salvage: func(ctx context.Context, aside string) (sqlite.Losses, error) {
			return journal.Salvage(ctx, dir.Journal(), aside, onFile)
		},
	}, {
		path:  dir.PDS(),
		check: func(ctx context.Context) error { return localpds.Check(ctx, dir.PDS()) },
		salvage: func(ctx context.Context, aside string) (sqlite.Losses, error) {
			return localpds.Salvage(ctx, dir.PDS(), aside)
		},
	}}
}

func (r *repairer) salvageDatabases(ctx context.Context) error {
	for _, db := range databases(r.dir) {
		err := db.check(ctx)
		if err == nil {
			continue
		}
		if !errors.Is(err, sqlite.ErrDamaged) {
			return err
		}
		losses, err := db.salvage(ctx, r.aside)
		if err != nil {
			return fmt.Errorf("cannot rebuild %s: %w", db.path, err)
		}
		r.done.salvaged = append(r.done.salvaged, db.path)
		if db.path == r.dir.Journal() {
			r.done.journal = &losses
		}
	}
	return nil
}
