package journal

import (
	"context"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// TeamServer is how far a team's server has been read.
type TeamServer struct {
	URL     string
	Cursor  int64 // the last event of its firehose that was handled
	Listed  bool  // no event up to Cursor was missed since its repositories were listed
	ReadAt  time.Time
	Skipped int    // events, repositories and records that could not be believed
	Why     string // the reason for the last of those
}

// TeamServers lists the servers that have been read.
func (j *Journal) TeamServers(ctx context.Context) ([]TeamServer, error) {
	return sqlite.All(ctx, j.db, scanTeamServer, selectTeamServers+` ORDER BY server`)
}

// TeamServer returns how far a server has been read, which may be not at all.
func (j *Journal) TeamServer(ctx context.Context, url string) (TeamServer, error) {
	s, err := scanTeamServer(j.db.QueryRow(ctx, selectTeamServers+` WHERE server = ?`, url))
	if errors.Is(err, ErrNotFound) {
		return TeamServer{URL: url}, nil
	}
	return s, err
}

const selectTeamServers = `SELECT server, cursor, listed, read_at, skipped, why FROM team_servers`

func scanTeamServer(row sqlite.Row) (s TeamServer, err error) {
	err = row.Scan(&s.URL, &s.Cursor, &s.Listed, instant{&s.ReadAt}, &s.Skipped, &s.Why)
	return s, notFound(err)
}

// TeamRepo is how far one repository on a team's server has been read.
type TeamRepo struct {
	DID         note.DID
	Own         bool // it is an agent of this home, of which nothing is copied
	Stale       bool // it is to be fetched whole
	Behind      bool // and a commit was missed; otherwise only its identity may have changed
	Active      bool
	Handle, Key string
	Rev         string
}

const selectTeamRepos = `SELECT did, own, stale, behind, active, handle, key, rev FROM team_repos`

func scanTeamRepo(row sqlite.Row) (r TeamRepo, err error) {
	err = row.Scan(&r.DID, &r.Own, &r.Stale, &r.Behind, &r.Active, &r.Handle, &r.Key, &r.Rev)
	return r, notFound(err)
}

// TeamRepo returns what is known of a repository, or ErrNotFound.
func (j *Journal) TeamRepo(ctx context.Context, server string, did note.DID) (TeamRepo, error) {
	return scanTeamRepo(j.db.QueryRow(ctx, selectTeamRepos+` WHERE did = ? AND server = ?`, did, server))
}

// StaleTeamRepos returns up to limit repositories that are to be fetched whole, in the order of their DIDs after one.
func (j *Journal) StaleTeamRepos(ctx context.Context, server string, after note.DID, limit int) ([]TeamRepo, error) {
	return sqlite.All(ctx, j.db, scanTeamRepo, selectTeamRepos+` INDEXED BY team_repos_stale WHERE stale AND server = ? AND did > ? ORDER BY did LIMIT ?`, server, after, limit)
}

// TeamDIDs lists the repositories that are known on a server.
func (j *Journal) TeamDIDs(ctx context.Context, server string) ([]note.DID, error) {
	return sqlite.All(ctx, j.db, sqlite.One[note.DID], `SELECT did FROM team_repos WHERE server = ?`, server)
}

// TeamHashes returns the hash of each entry and vouch that is stored for a repository, by its path.
func (j *Journal) TeamHashes(ctx context.Context, server string, did note.DID) (map[string]string, error) {
	return sqlite.Map(ctx, j.db, sqlite.Two[string, string], `SELECT path, hash FROM team_entries WHERE did = ?1 AND server = ?2
		UNION ALL SELECT path, hash FROM team_vouches WHERE did = ?1 AND server = ?2`, did, server)
}

// IsOwnAccount reports whether an account is that of an agent of this home. The
// handle tells while the reply that has the DID is still on its way.
func (j *Journal) IsOwnAccount(ctx context.Context, server string, did note.DID, handle string) (bool, error) {
	return sqlite.One[bool](j.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE did = ?1 OR handle = ?2 AND server = ?3 AND did IS NULL)`, did, handle, server))
}

// DropTeamServer removes all that was copied from a server.
func (j *Journal) DropTeamServer(ctx context.Context, server string) error {
	dids, err := j.TeamDIDs(ctx, server)
	if err != nil {
		return err
	}
	batch := j.NewTeamBatch(server)
	batch.Restart(0)
	for _, did := range dids {
		batch.DropRepo(did)
	}
	batch.add(`DELETE FROM team_servers WHERE server = ?`, server)
	return batch.Write(ctx)
}

// pruneTeamEntries removes the copies of teammates' entries from before a time.
func (j *Journal) pruneTeamEntries(ctx context.Context, before time.Time) error {
	return j.db.Gradually(ctx, func(tx *sqlite.Tx) (bool, error) {
		n, err := tx.Exec(ctx, `DELETE FROM team_entries WHERE seq IN (SELECT seq FROM team_entries WHERE created_at < ? LIMIT ?)`, before.UnixMicro(), pruneBatch)
		return n < pruneBatch, err
	})
}
