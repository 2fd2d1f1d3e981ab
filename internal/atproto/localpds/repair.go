package localpds

import (
	"context"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// Check reads all of the server's file, as sqlite.Check does.
func Check(ctx context.Context, path string) error {
	return sqlite.Check(ctx, path, sqlite.Schema{Create: schema})
}

// Salvage replaces the server's damaged file by what can still be read of it,
// and moves the damaged one into the folder aside.
func Salvage(ctx context.Context, path, aside string) (sqlite.Losses, error) {
	// The firehose's log may have holes now. With it gone, a consumer is told to read the repositories.
	const restartFirehose = `
		INSERT INTO firehose SELECT coalesce(max(seq), 0), 0 FROM events;
		DELETE FROM firehose WHERE rowid != (SELECT rowid FROM firehose ORDER BY head DESC LIMIT 1);
		UPDATE firehose SET trimmed = head;
		DELETE FROM events;
		DELETE FROM nodes WHERE account NOT IN (SELECT id FROM accounts);
		DELETE FROM records WHERE account NOT IN (SELECT id FROM accounts)`
	return sqlite.Salvage(ctx, path, aside, sqlite.Schema{Create: schema}, func(sqlite.Losses) sqlite.Step { return sqlite.SQL(restartFirehose) })
}

// Handles returns the handle of each account that is not deleted, by its DID.
func (s *Server) Handles(ctx context.Context) (map[string]string, error) {
	handles := map[string]string{}
	for a, err := range sqlite.Each(ctx, s.db, scanAccount, selectAccount+`WHERE status != ?`, deleted) {
		if err != nil {
			return nil, err
		}
		handles[a.did] = a.handle
	}
	return handles, nil
}

// Repository returns all the blocks that are stored for an account, as a CAR
// file, even while it is deactivated.
func (s *Server) Repository(ctx context.Context, did string) (car []byte, err error) {
	err = s.db.Read(ctx, func(tx *sqlite.Tx) error {
		c := &call{ctx: ctx, tx: tx}
		a, err := c.find(did)
		if err != nil {
			return err
		}
		car, err = c.wholeRepository(a)
		return err
	})
	return car, err
}

// EmptyRepository replaces an account's damaged repository by an empty one, so
// that its records can be written again.
func (s *Server) EmptyRepository(ctx context.Context, did string) error {
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		c := &call{ctx: ctx, tx: tx}
		a, err := c.find(did)
		if err != nil || a.status == deleted {
			return err
		}
		if err := execAll(ctx, tx, a.id, `DELETE FROM nodes WHERE account = ?`, `DELETE FROM records WHERE account = ?`); err != nil {
			return err
		}
		a.head = nil
		if err := c.commit(a, emptyTree(), nil); err != nil {
			return err
		}
		return c.emitSync(a)
	})
}
