package localpds

import (
	"bytes"
	"io"
	"time"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/syntax"
	lexutil "github.com/bluesky-social/indigo/lex/util"
)

type message interface{ MarshalCBOR(io.Writer) error }

// frame encodes a firehose message after its header.
func frame(kind string, m message) ([]byte, error) {
	header, err := atdata.MarshalCBOR(fields{"op": 1, "t": kind})
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(header)
	err = m.MarshalCBOR(out)
	return out.Bytes(), err
}

// emit fills in the event's sequence number and time, and logs it. As that
// happens in the write's own transaction, the log has every process's writes,
// in order, and never one that was undone.
func (c *call) emit(a *account, kind string, event message, seq *int64, at *string) error {
	if err := c.tx.QueryRow(c.ctx, `UPDATE firehose SET head = head + 1 RETURNING head`).Scan(seq); err != nil {
		return err
	}
	*at = syntax.DatetimeNow().String()
	encoded, err := frame(kind, event)
	if err != nil {
		return err
	}
	_, err = c.tx.Exec(c.ctx, `INSERT INTO events VALUES (?, ?, ?, ?)`, *seq, a.id, time.Now().Unix(), encoded)
	return err
}

// announce introduces a new or returning account.
func (c *call) announce(a *account) error {
	event := &comatproto.SyncSubscribeRepos_Identity{Did: a.did, Handle: &a.handle}
	if err := c.emit(a, "#identity", event, &event.Seq, &event.Time); err != nil {
		return err
	}
	return c.emitAccount(a)
}

func (c *call) emitAccount(a *account) error {
	event := &comatproto.SyncSubscribeRepos_Account{Did: a.did, Active: a.status == active}
	if !event.Active {
		event.Status = &a.status
	}
	return c.emit(a, "#account", event, &event.Seq, &event.Time)
}

func (c *call) emitSync(a *account) error {
	head, err := a.commit()
	if err != nil {
		return err
	}
	blocks, err := newCAR(a.head)
	if err != nil {
		return err
	}
	event := &comatproto.SyncSubscribeRepos_Sync{Did: a.did, Rev: head.Rev, Blocks: lexutil.LexBytes(blocks)}
	return c.emit(a, "#sync", event, &event.Seq, &event.Time)
}
