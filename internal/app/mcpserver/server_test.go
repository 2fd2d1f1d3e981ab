package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

// client speaks to a server in this process, a line at a time.
type client struct {
	t       *testing.T
	dir     home.Dir
	stdin   io.Writer
	replies *bufio.Scanner
}

func connect(t *testing.T, protocol string) *client {
	t.Parallel()
	serverIn, stdin := io.Pipe()
	stdout, serverOut := io.Pipe()
	c := &client{t, home.Dir(filepath.Join(t.TempDir(), "home")), stdin, bufio.NewScanner(stdout)}
	var running sync.WaitGroup
	running.Go(func() {
		defer serverOut.Close()
		if err := serve(t.Context(), c.dir, zerolog.Nop(), serverIn, serverOut); err != nil {
			t.Errorf("the server ended: %v", err)
		}
	})
	t.Cleanup(running.Wait)
	c.ask(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + protocol + `","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c *client) send(line string) { testbed.Must(io.WriteString(c.stdin, line+"\n")) }

func (c *client) reply() gjson.Result {
	c.t.Helper()
	if !c.replies.Scan() {
		c.t.Fatal("the server has stopped answering")
	}
	return gjson.Parse(c.replies.Text())
}

func (c *client) ask(line string) gjson.Result {
	c.t.Helper()
	c.send(line)
	return c.reply()
}

// call returns a request whose id comes last, as Claude Code writes it.
func call(id int, turn, arguments string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{"name":"scrobble","arguments":%s,"_meta":{"claudecode/toolUseId":%q}},"jsonrpc":"2.0","id":%d}`, arguments, turn, id)
}

// stamped does what the hook does for a note from a new session.
func (c *client) stamped(session, text string) string {
	key, agent := testbed.Must(home.EnsureKey(c.dir)), testbed.Must(state.ParseKey(session))
	testbed.Must(state.Open(c.dir.State()).Update(agent, func(a *state.Agent) {
		a.Session, a.Started = agent, time.Unix(1e9, 0).UTC()
		a.Life = a.Life.Next(state.Event{Kind: state.Ran, Time: time.Now()})
	}))
	s := &stamp.Stamp{Text: text, Turn: text, Agent: session}
	s.Sign(key.Proofs())
	return testbed.Must(stamp.Parse(fmt.Sprintf(`{"text":%q}`, text))).With(s)
}

// wantPublished syncs, and requires that the home has n notes, all published.
func (c *client) wantPublished(n int) []journal.Entry {
	h := testbed.Must(app.Open(c.t.Context(), c.dir, zerolog.Nop()))
	defer h.Close()
	testbed.Check(h.Sync(c.t.Context()))
	all := testbed.Must(h.Journal.Latest(c.t.Context(), journal.Filter{}, 0))
	if published := testbed.Must(h.Journal.Latest(c.t.Context(), journal.Filter{Status: journal.Published}, 0)); len(all) != n || len(published) != n {
		c.t.Fatalf("want %d published notes, got %+v", n, all)
	}
	return all
}

func TestCallsAtOnceGiveOneNoteForEachStamp(t *testing.T) {
	c := connect(t, "2025-06-18")
	var lines []string
	for i := range 4 {
		text := fmt.Sprint("note ", i)
		arguments := c.stamped(fmt.Sprint("s", i%2), text)
		lines = append(lines, call(2*i+1, text, arguments), call(2*i+2, text, arguments))
	}
	go c.send(strings.Join(lines, "\n"))
	for range lines {
		if reply := c.reply(); reply.Get("result.isError").Bool() || reply.Get("error").Exists() {
			t.Error(reply)
		}
	}
	c.wantPublished(4)
}

func TestAnUnprovedCallIsRefusedWithItsReason(t *testing.T) {
	c := connect(t, "2025-06-18")
	good := c.stamped("s", "hi")
	for _, bad := range []struct{ turn, arguments, want string }{
		{"hi", `{"text":"hi"}`, "no stamp"},
		{"hi", strings.Replace(good, `"_agent":"s"`, `"_agent":"other"`, 1), "forged or was altered"},
		{"hi", strings.Replace(good, `"v2.`, `"v1.`, 1), "forged or was altered"},
		{"other", good, "another tool call"},
		{"hi", `{"text":7}`, "text must be a string"},
	} {
		if reply := c.ask(call(1, bad.turn, bad.arguments)); !reply.Get("result.isError").Bool() || !strings.Contains(reply.Raw, bad.want) {
			t.Errorf("%s got %s, want %q", bad.arguments, reply, bad.want)
		}
	}
	c.wantPublished(0)
}

func TestABadLineIsAnsweredAndTheServerGoesOn(t *testing.T) {
	c := connect(t, "2025-06-18")
	const ping = `{"jsonrpc":"2.0","id":9,"method":"ping"}`
	for name, bad := range map[string]struct{ line, id, want string }{
		"a 20 MB note":  {call(7, "t", `{"text":"`+strings.Repeat(`\"id\":1}`, 20<<17)+`"}`), "7", `"isError":true`},
		"a 2 MB note":   {call(8, "t", `{"text":"`+strings.Repeat("x ", 1<<20)+`"}`), "8", "shorten it"},
		"not JSON":      {`{"jsonrpc":"2.0","id":1,`, "null", "-32700"},
		"two on a line": {ping + ping, "null", "-32700"},
		"no version":    {`{"id":"a","method":"ping"}`, `"a"`, "-32600"},
		"a number":      {`7`, "null", "-32600"},
		"null":          {`null`, "null", "-32600"},
		"a batch":       {"[" + ping + "]", "null", "-32600"},
		"a BOM, a CR":   {"\n\ufeff" + ping + " \r", "9", `"result"`},
	} {
		if reply := c.ask(bad.line); reply.Get("id").Raw != bad.id || !strings.Contains(reply.Raw, bad.want) {
			t.Errorf("%s got %s", name, reply)
		}
	}
	c.ask(call(1, "hi", c.stamped("s", "hi")))
	c.wantPublished(1)
}

func TestAnOlderClientMaySendABatch(t *testing.T) {
	c := connect(t, "2025-03-26")
	if reply := c.ask(`[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","id":2,"method":"ping"}]`); len(reply.Get("#.result").Array()) != 2 {
		t.Error(reply)
	}
	if reply := c.ask(`[]`); !reply.Get("error").Exists() {
		t.Error(reply)
	}
}

func TestTheServerRecoversFromADeletedHome(t *testing.T) {
	c := connect(t, "2025-06-18")
	c.ask(call(1, "before", c.stamped("s", "before")))
	c.wantPublished(1)
	testbed.Check(os.Rename(string(c.dir), string(c.dir)+".old"))
	if reply := c.ask(call(2, "after", c.stamped("s", "after"))); reply.Get("result.isError").Bool() {
		t.Fatal(reply)
	}
	if notes := c.wantPublished(1); notes[0].Text != "after" {
		t.Errorf("the new home has %+v", notes)
	}
}

func FuzzLineFilter(f *testing.F) {
	f.Add([]byte(call(1, "t", `{"text":"a\\"}`) + "\n[1]\n{\"id\":1e999}\n"))
	f.Fuzz(func(t *testing.T, stdin []byte) {
		var out bytes.Buffer
		s := newTransport(io.NopCloser(bytes.NewReader(stdin)), &out, zerolog.Nop()).Reader.(*lineFilter)
		for line := range bytes.Lines(testbed.Must(io.ReadAll(s))) {
			if _, err := jsonrpc.DecodeMessage(line); err != nil && !s.batches {
				t.Errorf("%q passed: %v", line, err)
			}
		}
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Errorf("the reply %q is not JSON", line)
			}
		}
	})
}
