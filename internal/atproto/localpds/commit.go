package localpds

import (
	"bytes"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/bluesky-social/indigo/atproto/repo"
	"github.com/bluesky-social/indigo/atproto/syntax"
	lexutil "github.com/bluesky-social/indigo/lex/util"
)

func (a *account) commit() (head repo.Commit, err error) {
	err = head.UnmarshalCBOR(bytes.NewReader(a.head))
	return head, err
}

// latest describes the current commit as XRPC answers do.
func (a *account) latest() (fields, error) {
	head, err := a.commit()
	return fields{"cid": cidOf(a.head).String(), "rev": head.Rev}, err
}

// commit stores t as the account's next signed state, and tells the firehose
// of the ops that led there and the records that they wrote.
func (c *call) commit(a *account, t *tree, ops []*comatproto.SyncSubscribeRepos_RepoOp, records ...[]byte) error {
	root, nodes, err := c.saveTree(a, t)
	if err != nil {
		return err
	}
	event := &comatproto.SyncSubscribeRepos_Commit{Repo: a.did, Ops: ops}
	clock := syntax.NewTIDClock(0)
	if a.head != nil {
		before, err := a.commit()
		if err != nil {
			return err
		}
		event.Since = &before.Rev
		event.PrevData = (*lexutil.LexLink)(&before.Data)
		// Revisions must rise even if the system clock steps back.
		*clock = syntax.ClockFromTID(syntax.TID(before.Rev))
	}
	event.Rev = clock.Next().String()
	if err := a.sign(repo.Commit{DID: a.did, Version: repo.ATPROTO_REPO_VERSION, Data: *root, Rev: event.Rev}); err != nil {
		return err
	}
	if _, err := c.tx.Exec(c.ctx, `UPDATE accounts SET head = ? WHERE id = ?`, a.head, a.id); err != nil {
		return err
	}
	blocks, err := newCAR(a.head, append(nodes, records...)...)
	if err != nil {
		return err
	}
	event.Commit = lexutil.LexLink(cidOf(a.head))
	event.Blocks = lexutil.LexBytes(blocks)
	return c.emit(a, "#commit", event, &event.Seq, &event.Time)
}

// sign makes next the account's head.
func (a *account) sign(next repo.Commit) error {
	key, err := atcrypto.ParsePrivateBytesP256(a.key)
	if err != nil {
		return err
	}
	if err := next.Sign(key); err != nil {
		return err
	}
	var block bytes.Buffer
	err = next.MarshalCBOR(&block)
	a.head = block.Bytes()
	return err
}
