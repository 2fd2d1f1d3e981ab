package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"
)

// maxBuffered is the longest line that can still be answered, since a call's id may
// come last. A longer one ends the session.
const maxBuffered = 4 * mcp.DefaultMaxLineLength

// lineFilter stands between stdin and the SDK, which ends the session at the first
// line that is malformed or too long. It answers such a line itself.
type lineFilter struct {
	lines *bufio.Scanner
	log   zerolog.Logger
	io.Closer

	passed  bytes.Reader // the rest of the line that the SDK is reading
	batches bool         // the client's version of the protocol has them
	out     *replies
}

// replies keeps the filter's lines and the SDK's apart.
type replies struct {
	mu sync.Mutex
	to io.Writer
}

func (r *replies) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.to.Write(line)
}

func (*replies) Close() error { return nil }

func newTransport(in io.ReadCloser, out io.Writer, log zerolog.Logger) *mcp.IOTransport {
	filter := &lineFilter{lines: bufio.NewScanner(in), log: log, Closer: in, out: &replies{to: out}}
	filter.lines.Buffer(nil, maxBuffered)
	return &mcp.IOTransport{Reader: filter, Writer: filter.out}
}

// Read gives only whole messages that the SDK can decode.
func (s *lineFilter) Read(p []byte) (int, error) {
	for s.passed.Len() == 0 {
		if !s.lines.Scan() {
			return 0, cmp.Or(s.lines.Err(), io.EOF)
		}
		line := bytes.Trim(s.lines.Bytes(), " \t\r\ufeff")
		switch {
		case len(line) >= mcp.DefaultMaxLineLength:
			s.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the call has %d bytes, which is too long: shorten its text to 256 characters", len(line)))
		case len(line) == 0:
		case !json.Valid(line):
			s.refuse(nil, jsonrpc.CodeParseError, "a line is not JSON")
		case !s.isMessage(line):
			s.refuse(line, jsonrpc.CodeInvalidRequest, "a line is not a JSON-RPC 2.0 message")
		default:
			s.passed.Reset(append(bytes.Clone(line), '\n'))
		}
	}
	return s.passed.Read(p)
}

func (s *lineFilter) isMessage(line []byte) bool {
	parsed := gjson.ParseBytes(line)
	if parsed.Get("method").Str == "initialize" {
		s.batches = slices.Contains([]string{"2024-11-05", "2025-03-26"}, parsed.Get("params.protocolVersion").Str)
	}
	if parsed.IsArray() && !s.batches {
		return false
	}
	ids := map[string]bool{}
	for _, member := range parsed.Array() { // anything but a list is its own only member
		id := member.Get("id").Raw
		if id != "" && ids[id] {
			return false
		}
		if _, err := jsonrpc.DecodeMessage([]byte(member.Raw)); err != nil {
			return false
		}
		ids[id] = true
	}
	return len(ids) > 0
}

// refuse answers a line. A tool call gets a result, since the model is shown only that.
func (s *lineFilter) refuse(line []byte, code int64, why string) {
	s.log.Warn().Msg("refused a message: " + why)
	reply := map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: code, Message: why}}
	message := gjson.ParseBytes(line)
	if id := message.Get("id"); (id.Type == gjson.String || id.Type == gjson.Number) && json.Valid([]byte(id.Raw)) {
		reply["id"] = json.RawMessage(id.Raw)
		if message.Get("method").Str == "tools/call" && message.Get("jsonrpc").Str == "2.0" {
			delete(reply, "error")
			reply["result"] = &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Not posted: " + why + "."}}}
		}
	}
	if data, err := json.Marshal(reply); err == nil {
		_, _ = s.out.Write(append(data, '\n')) // if the client is gone, stdin ends too
	}
}
