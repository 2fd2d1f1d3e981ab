package localpds

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/coder/websocket"
	cbg "github.com/whyrusleeping/cbor-gen"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

type event struct {
	kind any
	raw  []byte
}

func parseEvent(frame []byte) event {
	var header cbg.Deferred
	testbed.Check(header.UnmarshalCBOR(bytes.NewReader(frame)))
	return event{testbed.Must(atdata.UnmarshalCBOR(header.Raw))["t"], frame[len(header.Raw):]}
}

func (e event) String() string {
	body := testbed.Must(atdata.UnmarshalCBOR(e.raw))
	summary := fmt.Sprintln(body["seq"], e.kind, body["status"], body["name"], body["error"])
	return strings.Join(strings.Fields(strings.ReplaceAll(summary, "<nil>", "")), " ")
}

type stream struct {
	*websocket.Conn
	ctx context.Context
}

func (f *fixture) dial(query string, header http.Header) (stream, int) {
	ctx, cancel := context.WithTimeout(f.ctx, time.Minute)
	f.t.Cleanup(cancel)
	conn, resp, err := websocket.Dial(ctx, f.url+"/xrpc/com.atproto.sync.subscribeRepos"+query, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial does
	if err == nil {
		f.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return stream{conn, ctx}, resp.StatusCode
}

func (f *fixture) subscribe(query string) stream {
	s, _ := f.dial(query, nil)
	return s
}

func (s stream) take(n int) (events []event) {
	for range n {
		_, frame, err := s.Read(s.ctx)
		testbed.Check(err)
		events = append(events, parseEvent(frame))
	}
	return events
}

func TestFirehoseReplaysAndFollowsAnotherWriter(t *testing.T) {
	f := newFixture(t)
	u := openFixture(t, f.path).user()
	all, resumed, live := f.subscribe("?cursor=0"), f.subscribe("?cursor=3"), f.subscribe("")
	u.put("a", "x")
	testbed.Check(u.Deactivate(f.ctx))
	testbed.Check(u.Activate(f.ctx))
	f.equal("replay", all.take(5), "[1 #identity 2 #account 3 #commit 4 #sync 5 #commit]")
	f.equal("resumed", resumed.take(2), "[4 #sync 5 #commit]")
	f.equal("live", live.take(5), "[5 #commit 6 #account deactivated 7 #identity 8 #account 9 #sync]")
}

func TestFirehoseCursorsOutsideTheLog(t *testing.T) {
	f := newFixture(t)
	f.user()
	f.exec(`UPDATE events SET at = 1 WHERE seq <= 2`)
	testbed.Check(f.Sweep(f.ctx))
	f.equal("future", f.subscribe("?cursor=5").take(1), "[FutureCursor]")
	f.equal("outdated", f.subscribe("?cursor=1").take(2), "[#info OutdatedCursor 3 #commit]")
	f.equal("just in time", f.subscribe("?cursor=2").take(1), "[3 #commit]")
	overtaken := f.subscribe("")
	f.exec(`UPDATE firehose SET head = 9, trimmed = 9`)
	f.equal("overtaken", overtaken.take(1), "[ConsumerTooSlow]")
}

func TestASlowConsumerIsDroppedAndBlocksNoWriter(t *testing.T) {
	f := newFixture(t)
	f.patience = 50 * time.Millisecond
	u := f.user()
	f.subscribe("") // and never read
	for i := 0; f.consumers.Load() > 0; i++ {
		if u.put("a", strings.Repeat("x", 900_000+i)); i == 200 {
			t.Fatal("the consumer is still connected")
		}
	}
}

func TestFirehoseAdmission(t *testing.T) {
	f := newFixture(t)
	ctx, stop := context.WithCancel(f.ctx)
	defer stop()
	web := httptest.NewUnstartedServer(f.Handler(Options{}))
	web.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	web.Start()
	defer web.Close()
	f.url = web.URL
	idle := func() bool { return f.consumers.Load() == 0 }

	_, status := f.dial("", http.Header{"Origin": {"http://localhost:1"}})
	f.equal("a page from another origin", status, http.StatusForbidden)
	testbed.Eventually(t, "the refusal to end", idle)
	for range maxConsumers {
		_, status = f.dial("", nil)
	}
	f.equal("the last consumer", status, http.StatusSwitchingProtocols)
	_, status = f.dial("", nil)
	f.equal("one too many", status, http.StatusTooManyRequests)
	stop()
	testbed.Eventually(t, "the streams to end with their context", idle)
}

func TestTheFirehoseTakesOnlyGET(t *testing.T) {
	f := newFixture(t)
	resp, err := http.Post(f.url+"/xrpc/com.atproto.sync.subscribeRepos", "application/json", nil)
	testbed.Check(err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusMethodNotAllowed || resp.Header.Get("Allow") != http.MethodGet {
		t.Errorf("a POST got %s, allowing %q", resp.Status, resp.Header.Get("Allow"))
	}
}

func TestUnlogDropsOnlyTheEventsThatCarriedARecord(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	u.put("a", "regrettable")
	u.put("b", "fine")
	testbed.Check(u.Remove(f.ctx, notes, "a"))
	for range 2 { // the second time changes nothing
		testbed.Check(f.Unlog(f.ctx, u.DID, notes+"/a"))
	}
	u.put("c", "later")
	f.equal("replay", f.subscribe("?cursor=4").take(4), "[6 #commit 7 #commit 8 #sync 9 #commit]")
	f.equal("events with the text", f.number(`SELECT count(*) FROM events WHERE instr(frame, CAST('regrettable' AS BLOB))`), 0)
}
