// Package localpds is the embedded personal data server: standard XRPC over one
// SQLite file, which any number of processes may open at once.
package localpds

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/pds"
)

const (
	// URL is the origin to give pds.New along with Server.Transport.
	URL = "http://localhost:2590"
	// DefaultListen is the address at which URL is true.
	DefaultListen = "127.0.0.1:2590"

	handleDomain = ".test"
)

// A deleted account keeps its row, less its handle, email, password, key and
// commit, so that its DID still resolves. A tree node is in nodes only while
// the current commit reaches it.
const schema = `
CREATE TABLE accounts (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	did      TEXT NOT NULL UNIQUE,
	status   TEXT NOT NULL,
	genesis  BLOB NOT NULL,
	handle   TEXT UNIQUE,
	email    TEXT UNIQUE,
	password BLOB,
	key      BLOB,
	head     BLOB
);
CREATE TABLE sessions (
	access          BLOB PRIMARY KEY,
	refresh         BLOB NOT NULL UNIQUE,
	account         INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
	access_expires  INTEGER NOT NULL,
	refresh_expires INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_account ON sessions (account);
CREATE INDEX sessions_by_expiry ON sessions (refresh_expires);
CREATE TABLE nodes (
	account INTEGER NOT NULL,
	cid     BLOB NOT NULL,
	data    BLOB NOT NULL,
	PRIMARY KEY (account, cid)
) WITHOUT ROWID;
CREATE TABLE records (
	account INTEGER NOT NULL,
	path    TEXT NOT NULL,
	data    BLOB NOT NULL,
	PRIMARY KEY (account, path)
) WITHOUT ROWID;
CREATE TABLE events (
	seq     INTEGER PRIMARY KEY,
	account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
	at      INTEGER NOT NULL,
	frame   BLOB NOT NULL
);
CREATE INDEX events_by_account ON events (account);
CREATE TABLE firehose (head INTEGER NOT NULL, trimmed INTEGER NOT NULL);
INSERT INTO firehose VALUES (0, 0)`

// Server is one process's handle on the file. It is safe for concurrent use.
type Server struct {
	db        *sqlite.DB
	consumers atomic.Int32
	patience  time.Duration // for a firehose consumer to take one event
}

// Open opens or creates the server's file, in a folder that must exist.
func Open(ctx context.Context, path string) (*Server, error) {
	db, err := sqlite.Open(ctx, path, sqlite.Schema{Create: schema})
	if err != nil {
		return nil, err
	}
	return &Server{db: db, patience: consumerPatience}, nil
}

// OpenCopy is Open for a process that cannot write the file's folder. It serves a copy in memory.
func OpenCopy(ctx context.Context, path string) (*Server, error) {
	db, err := sqlite.OpenCopy(ctx, path, sqlite.Schema{Create: schema})
	if err != nil {
		return nil, err
	}
	return &Server{db: db, patience: consumerPatience}, nil
}

// Close closes the file.
func (s *Server) Close() error { return s.db.Close() }

// Identity returns a DID's document and genesis operation as JSON, even after
// the account is deleted. An unknown DID gives pds.ErrNoAccount.
func (s *Server) Identity(ctx context.Context, did string) (document, genesis []byte, err error) {
	g, found, err := loadGenesis(ctx, s.db, did)
	if err != nil {
		return nil, nil, err
	}
	if !found {
		return nil, nil, fmt.Errorf("%s: %w", did, pds.ErrNoAccount)
	}
	if document, err = json.Marshal(g.Document(did, URL)); err != nil {
		return nil, nil, err
	}
	genesis, err = json.Marshal(g)
	return document, genesis, err
}

// Forget drops what is left of deleted accounts. It does nothing to any other.
func (s *Server) Forget(ctx context.Context, dids ...string) error {
	return sqlite.ForEach(ctx, s.db, dids, func(tx *sqlite.Tx, did string) error {
		_, err := tx.Exec(ctx, `DELETE FROM accounts WHERE did = ? AND status = ?`, did, deleted)
		return err
	})
}

const (
	maxEventAge  = 72 * time.Hour
	maxEvents    = 20_000
	maxFreePages = 1024
	trimBatch    = 200 // events that one statement drops
)

// Sweep drops old firehose events and expired sessions, and gives free space
// back. With nothing to do it is one indexed read.
func (s *Server) Sweep(ctx context.Context) error {
	now := time.Now()
	var through, free int64
	var expired bool
	// The scan for the oldest event to keep stops at its first match.
	err := s.db.QueryRow(ctx, `
		SELECT
			coalesce((SELECT max(seq) FROM events WHERE seq < coalesce(
				(SELECT seq FROM events WHERE seq > (SELECT head FROM firehose) - ? AND at > ? ORDER BY seq LIMIT 1),
				(SELECT head FROM firehose) + 1)), 0),
			EXISTS (SELECT 1 FROM sessions WHERE refresh_expires <= ?),
			(SELECT freelist_count FROM pragma_freelist_count)`,
		maxEvents, now.Add(-maxEventAge).Unix(), now.Unix()).Scan(&through, &expired, &free)
	if err != nil {
		return err
	}
	if through > 0 || expired {
		err = s.db.Gradually(ctx, func(tx *sqlite.Tx) (done bool, err error) {
			next, err := sqlite.One[int64](tx.QueryRow(ctx, `SELECT min(?1, coalesce((SELECT min(seq) FROM events), ?1) + ?2)`, through, trimBatch))
			if err != nil {
				return false, err
			}
			err = execAll(ctx, tx, next, `DELETE FROM events WHERE seq <= ?`, `UPDATE firehose SET trimmed = max(trimmed, ?)`)
			if err != nil || next < through {
				return false, err
			}
			if _, err := tx.Exec(ctx, `DELETE FROM sessions WHERE refresh_expires <= ?`, now.Unix()); err != nil {
				return false, err
			}
			return true, tx.QueryRow(ctx, `PRAGMA freelist_count`).Scan(&free)
		})
	}
	if err != nil || free <= maxFreePages {
		return err
	}
	return s.db.Shrink(ctx)
}

// execAll runs statements that share their one argument.
func execAll(ctx context.Context, tx *sqlite.Tx, arg any, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement, arg); err != nil {
			return err
		}
	}
	return nil
}
