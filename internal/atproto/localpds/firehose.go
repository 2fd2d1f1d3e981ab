package localpds

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/coder/websocket"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

const (
	maxConsumers     = 32
	consumerPatience = 10 * time.Second
	pingInterval     = 30 * time.Second
	// Other processes cannot signal this one, so consumers poll the log.
	pollInterval = 50 * time.Millisecond
	batchBytes   = 256 << 10
)

// consumer follows the event log at its own pace. It holds no transaction while
// it sends, so no writer ever waits for it.
type consumer struct {
	server *Server
	conn   *websocket.Conn
	cursor int64 // the last event sent
}

func (h *handler) subscribe(w http.ResponseWriter, r *http.Request) {
	defer h.server.consumers.Add(-1)
	if h.server.consumers.Add(1) > maxConsumers {
		respond(w, nil, &failure{http.StatusTooManyRequests, "RateLimitExceeded", "The firehose has too many consumers: close one"})
		return
	}
	var head, trimmed int64
	err := h.server.db.QueryRow(r.Context(), selectWindow).Scan(&head, &trimmed)
	c := &consumer{server: h.server, cursor: head}
	if cursor := r.URL.Query().Get("cursor"); err == nil && cursor != "" {
		if c.cursor, err = strconv.ParseInt(cursor, 10, 64); err != nil || c.cursor < 0 {
			err = invalid("cursor must be a sequence number")
		}
	}
	if err != nil {
		respond(w, nil, err)
		return
	}
	// Accept refuses a web page from another origin, and answers for itself.
	if c.conn, err = websocket.Accept(w, r, nil); err != nil {
		return
	}
	defer c.conn.CloseNow() //nolint:errcheck // the connection is over either way
	ctx := c.conn.CloseRead(r.Context())
	if err = c.start(ctx, head, trimmed); err == nil {
		err = c.follow(ctx)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		c.sendLastError(ctx, f)
	}
}

const selectWindow = `SELECT head, trimmed FROM firehose`

// start checks the cursor. Zero asks for all that is kept, so it is never outdated.
func (c *consumer) start(ctx context.Context, head, trimmed int64) error {
	if c.cursor > head {
		return refuse("FutureCursor", "Cursor in the future")
	}
	outdated := 0 < c.cursor && c.cursor < trimmed
	if c.cursor = max(c.cursor, trimmed); !outdated {
		return nil
	}
	info, err := frame("#info", &comatproto.SyncSubscribeRepos_Info{Name: "OutdatedCursor", Message: new("Some events after the cursor are no longer kept")})
	if err != nil {
		return err
	}
	return c.send(ctx, info)
}

func (c *consumer) follow(ctx context.Context) error {
	poll := time.NewTicker(pollInterval)
	ping := time.NewTicker(pingInterval)
	defer poll.Stop()
	defer ping.Stop()
	for {
		frames, err := c.next(ctx)
		if err != nil {
			return err
		}
		for _, f := range frames {
			if err := c.send(ctx, f); err != nil {
				return err
			}
		}
		if len(frames) > 0 {
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-poll.C:
		case <-ping.C:
			// A dead peer would otherwise keep its place until the next write.
			waiting, cancel := context.WithTimeout(ctx, c.server.patience)
			err := c.conn.Ping(waiting)
			if cancel(); err != nil {
				return err
			}
		}
	}
}

// next returns a batch of events and moves the cursor past them.
func (c *consumer) next(ctx context.Context) (frames [][]byte, err error) {
	err = c.server.db.Read(ctx, func(tx *sqlite.Tx) error {
		var head, trimmed int64
		if err := tx.QueryRow(ctx, selectWindow).Scan(&head, &trimmed); err != nil || c.cursor == head {
			return err
		}
		if c.cursor < trimmed {
			return refuse("ConsumerTooSlow", "Events were trimmed before they could be sent")
		}
		scan := func(row sqlite.Row) (f []byte, err error) {
			err = row.Scan(&c.cursor, &f)
			return f, err
		}
		size := 0
		for f, err := range sqlite.Each(ctx, tx, scan, `SELECT seq, frame FROM events WHERE seq > ? ORDER BY seq`, c.cursor) {
			frames = append(frames, f)
			if size += len(f); err != nil || size > batchBytes {
				return err
			}
		}
		return nil
	})
	return frames, err
}

func (c *consumer) send(ctx context.Context, f []byte) error {
	ctx, cancel := context.WithTimeout(ctx, c.server.patience)
	defer cancel()
	return c.conn.Write(ctx, websocket.MessageBinary, f)
}

// sendLastError says why the stream ends.
func (c *consumer) sendLastError(ctx context.Context, f *failure) {
	header, _ := atdata.MarshalCBOR(fields{"op": -1})
	body, _ := atdata.MarshalCBOR(fields{"error": f.Name, "message": f.Message})
	if c.send(ctx, append(header, body...)) == nil {
		c.conn.Close(websocket.StatusPolicyViolation, f.Name)
	}
}
