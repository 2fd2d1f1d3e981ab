package localpds

import (
	"bytes"
	"context"
	"slices"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atdata"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// Unlog drops the firehose events that carried records which have since been
// deleted. That breaks the chain of commits for a consumer that replays the log,
// so a #sync event then tells it to fetch the repository afresh.
func (s *Server) Unlog(ctx context.Context, did string, paths ...string) error {
	carriers, err := s.eventsThatWrote(ctx, did, paths)
	if err != nil {
		return err
	}
	return s.dropEvents(ctx, did, carriers)
}

// UnlogText is Unlog for the events that hold a text, in the accounts that no
// longer have a record with it. A guest's deletion leaves such events behind.
func (s *Server) UnlogText(ctx context.Context, text string) error {
	carriers := map[string][]int64{}
	_, err := sqlite.All(ctx, s.db, func(row sqlite.Row) (seq int64, err error) {
		var did string
		err = row.Scan(&did, &seq)
		carriers[did] = append(carriers[did], seq)
		return seq, err
	}, `SELECT did, seq FROM events JOIN accounts ON id = account
		WHERE instr(frame, ?1) AND account NOT IN (SELECT account FROM records WHERE instr(data, ?1))`, []byte(text))
	if err != nil {
		return err
	}
	for did, seqs := range carriers {
		if err := s.dropEvents(ctx, did, seqs); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) dropEvents(ctx context.Context, did string, carriers []int64) error {
	return sqlite.ForEach(ctx, s.db, slices.Collect(slices.Chunk(carriers, trimBatch)), func(tx *sqlite.Tx, seqs []int64) error {
		for _, seq := range seqs {
			if _, err := tx.Exec(ctx, `DELETE FROM events WHERE seq = ?`, seq); err != nil {
				return err
			}
		}
		c := &call{ctx: ctx, tx: tx}
		a, err := c.find(did)
		if err != nil || a.status != active { // reactivating it sends a #sync event
			return err
		}
		return c.emitSync(a)
	})
}

func (s *Server) eventsThatWrote(ctx context.Context, did string, paths []string) (seqs []int64, err error) {
	commitHeader, err := atdata.MarshalCBOR(fields{"op": 1, "t": "#commit"})
	if err != nil {
		return nil, err
	}
	var seq int64
	scan := func(row sqlite.Row) (frame []byte, err error) {
		err = row.Scan(&seq, &frame)
		return frame, err
	}
	wrote := func(op *comatproto.SyncSubscribeRepos_RepoOp) bool {
		return op.Action != "delete" && slices.Contains(paths, op.Path)
	}
	for frame, err := range sqlite.Each(ctx, s.db, scan, `SELECT seq, frame FROM events WHERE account = (SELECT id FROM accounts WHERE did = ?)`, did) {
		if err != nil {
			return nil, err
		}
		body, isCommit := bytes.CutPrefix(frame, commitHeader)
		if !isCommit {
			continue
		}
		var commit comatproto.SyncSubscribeRepos_Commit
		if err := commit.UnmarshalCBOR(bytes.NewReader(body)); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(commit.Ops, wrote) {
			seqs = append(seqs, seq)
		}
	}
	return seqs, nil
}

// RecordsWith returns the paths of the records that contain part, by DID.
func (s *Server) RecordsWith(ctx context.Context, part string) (map[string][]string, error) {
	paths := map[string][]string{}
	_, err := sqlite.All(ctx, s.db, func(row sqlite.Row) (path string, err error) {
		var did string
		err = row.Scan(&did, &path)
		paths[did] = append(paths[did], path)
		return path, err
	}, `SELECT did, path FROM records JOIN accounts ON id = account WHERE instr(data, ?)`, []byte(part))
	return paths, err
}

// Scrub leaves no trace of deleted records in the server's files.
func (s *Server) Scrub(ctx context.Context) error { return s.db.Scrub(ctx) }
