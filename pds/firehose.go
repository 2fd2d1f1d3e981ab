package pds

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/coder/websocket"
	cbg "github.com/whyrusleeping/cbor-gen"
)

const (
	maxFrame       = 5 << 20 // the protocol's own limit
	maxFrameHeader = 256
	// pingAfter is how long a connection may be silent before it is tested.
	pingAfter = 30 * time.Second
)

// ErrFutureCursor means that a firehose has not yet reached the cursor asked for.
var ErrFutureCursor = errors.New("the cursor is past the firehose's last event")

// EventKind is a kind of Event.
type EventKind string

// The kinds of Event. A server may send others, which have only a Kind.
const (
	Commit   EventKind = "#commit"
	Sync     EventKind = "#sync"     // the repository is at Rev, however it got there
	Identity EventKind = "#identity" // its handle or key may have changed
	Status   EventKind = "#account"
	// Outdated says that some events after the cursor are no longer kept.
	Outdated EventKind = "outdated"
	// Unreadable stands for a frame that is malformed or too large.
	Unreadable EventKind = "unreadable"
)

// Event is a message of the firehose. Nothing in it has been verified.
type Event struct {
	Kind EventKind
	Seq  int64
	Time time.Time
	DID  string

	Rev, Since string   // Since is the revision before a Commit
	Paths      []string // of the records that a Commit wrote or deleted
	Blocks     []byte   // a CAR file

	Active bool
	Status string // why the account is not active
}

// Firehose is one connection to a server's stream of events.
type Firehose struct {
	conn *websocket.Conn
	r    request
}

// Subscribe asks for the events after a cursor. Close the result.
func (c *Client) Subscribe(ctx context.Context, cursor int64) (*Firehose, error) {
	r := request{endpoint: "com.atproto.sync.subscribeRepos"}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	url := c.api.Host + "/xrpc/" + r.endpoint.String() + "?cursor=" + strconv.FormatInt(cursor, 10)
	conn, resp, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: c.api.Client, HTTPHeader: c.api.Headers}) //nolint:bodyclose // Dial owns it
	switch {
	case err != nil && resp != nil && resp.StatusCode >= http.StatusMultipleChoices:
		return nil, r.refusal(resp)
	case err != nil:
		return nil, r.unanswered(err)
	}
	conn.SetReadLimit(maxDownload)
	return &Firehose{conn, r}, nil
}

// Close ends the connection, and any call of Next.
func (f *Firehose) Close() { _ = f.conn.CloseNow() }

// Next waits for an event. After an error, the connection is over.
func (f *Firehose) Next(ctx context.Context) (Event, error) {
	waiting, arrived := context.WithCancel(ctx)
	defer arrived()
	keepAlive := time.AfterFunc(pingAfter, func() { f.ping(waiting) })
	defer keepAlive.Stop()
	_, message, err := f.conn.Reader(ctx)
	var frame []byte
	if err == nil {
		frame, err = io.ReadAll(io.LimitReader(message, maxFrame+1))
	}
	if err == nil && len(frame) > maxFrame {
		frame = nil
		_, err = io.Copy(io.Discard, message)
	}
	if err != nil {
		return Event{}, f.r.unanswered(err)
	}
	return f.r.decodeFrame(frame)
}

// ping closes the connection if its peer stops answering before waiting ends.
func (f *Firehose) ping(waiting context.Context) {
	for waiting.Err() == nil {
		answer, cancel := context.WithTimeout(context.WithoutCancel(waiting), requestTimeout)
		err := f.conn.Ping(answer)
		cancel()
		if err != nil && waiting.Err() == nil {
			f.Close()
		}
		select {
		case <-waiting.Done():
		case <-time.After(pingAfter):
		}
	}
}

// decodeFrame fails only for a frame by which the server ends the stream.
func (r request) decodeFrame(frame []byte) (Event, error) {
	header, size := smallObject(frame)
	body := frame[size:]
	if header["op"] == int64(-1) {
		failure, _ := smallObject(body)
		if failure["error"] == "FutureCursor" {
			return Event{}, ErrFutureCursor
		}
		return Event{}, r.garbled(r.quote(fmt.Sprint("it ends with ", failure["error"], " ", failure["message"])))
	}
	kind, _ := header["t"].(string)
	e, err := decodeEvent(EventKind(kind), bytes.NewReader(body))
	if err != nil || kind == "" {
		return Event{Kind: Unreadable, Seq: e.Seq}, nil
	}
	return e, nil
}

// smallObject decodes the object that data starts with, and returns its size. One
// that is large is not decoded, since the decoder recurses on trust.
func smallObject(data []byte) (object map[string]any, size int) {
	var first cbg.Deferred
	if first.UnmarshalCBOR(bytes.NewReader(data[:min(len(data), maxFrameHeader)])) != nil || len(first.Raw) > len(data) {
		return nil, 0
	}
	object, _ = atdata.UnmarshalCBOR(first.Raw)
	return object, len(first.Raw)
}

func decodeEvent(kind EventKind, body io.Reader) (e Event, err error) {
	var at string
	switch kind {
	case Commit:
		var m comatproto.SyncSubscribeRepos_Commit
		err = m.UnmarshalCBOR(body)
		e = Event{Seq: m.Seq, DID: m.Repo, Rev: m.Rev, Since: text(m.Since), Blocks: m.Blocks}
		at = m.Time
		for _, op := range m.Ops {
			if op != nil {
				e.Paths = append(e.Paths, op.Path)
			}
		}
	case Sync:
		var m comatproto.SyncSubscribeRepos_Sync
		err = m.UnmarshalCBOR(body)
		e = Event{Seq: m.Seq, DID: m.Did, Rev: m.Rev}
		at = m.Time
	case Identity:
		var m comatproto.SyncSubscribeRepos_Identity
		err = m.UnmarshalCBOR(body)
		e = Event{Seq: m.Seq, DID: m.Did}
		at = m.Time
	case Status:
		var m comatproto.SyncSubscribeRepos_Account
		err = m.UnmarshalCBOR(body)
		e = Event{Seq: m.Seq, DID: m.Did, Active: m.Active, Status: text(m.Status)}
		at = m.Time
	case "#info":
		var m comatproto.SyncSubscribeRepos_Info
		if err = m.UnmarshalCBOR(body); m.Name == "OutdatedCursor" {
			kind = Outdated
		}
		return Event{Kind: kind}, err
	default:
		return Event{Kind: kind}, nil
	}
	if err == nil {
		_, err = syntax.ParseDID(e.DID)
	}
	e.Kind = kind
	e.Time, _ = time.Parse(time.RFC3339Nano, at)
	return e, err
}

func text(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}
