package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"
)

// maxLine is far more than any call needs.
const maxLine = 1 << 20

// screen stands between stdin and the SDK, which ends the session at the first
// line that is malformed or too long. It answers such a line itself.
type screen struct {
	in  *bufio.Reader
	log zerolog.Logger
	io.Closer

	passed  bytes.Reader // the rest of the line that the SDK is reading
	batches bool         // the client's version of the protocol has them
	out     *replies
}

// replies keeps the screen's lines and the SDK's apart.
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

func screened(in io.ReadCloser, out io.Writer, log zerolog.Logger) mcp.Transport {
	s := &screen{in: bufio.NewReaderSize(in, 64<<10), log: log, Closer: in, out: &replies{to: out}}
	return &mcp.IOTransport{Reader: s, Writer: s.out}
}

// Read gives only whole messages that the SDK can decode.
func (s *screen) Read(p []byte) (int, error) {
	for s.passed.Len() == 0 {
		line, size, err := readLine(s.in)
		if size == 0 && err != nil {
			return 0, err
		}
		line = bytes.Trim(line, " \t\r\n\ufeff")
		switch {
		case size > maxLine:
			s.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the call has %d bytes, which is too long: shorten its text to 256 characters", size))
		case len(line) == 0:
		case !json.Valid(line):
			s.refuse(nil, jsonrpc.CodeParseError, "a line is not JSON")
		case !s.isMessage(line):
			s.refuse(line, jsonrpc.CodeInvalidRequest, "a line is not a JSON-RPC 2.0 message")
		default:
			s.passed.Reset(append(line, '\n'))
		}
	}
	return s.passed.Read(p)
}

func (s *screen) isMessage(line []byte) bool {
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
		if _, err := jsonrpc.DecodeMessage([]byte(member.Raw)); err != nil || id != "" && ids[id] {
			return false
		}
		ids[id] = true
	}
	return len(ids) > 0
}

// refuse answers a line. A tool call gets a result, since the model is shown only that.
func (s *screen) refuse(line []byte, code int64, why string) {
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

// readLine returns a line and its size. Of one over maxLine it returns only an outline.
func readLine(in *bufio.Reader) (line []byte, size int, err error) {
	var long outline
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = in.ReadSlice('\n')
		line = append(line, part...)
		if size += len(part); size > maxLine {
			long.add(line)
			line = line[:0]
		}
	}
	if size > maxLine {
		line = long.kept
	}
	return line, size, err
}

// outline keeps the top level of a JSON object, with each object and list inside
// it emptied. That has a call's id, which may come after its arguments.
type outline struct {
	kept              []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(text []byte) {
	for _, c := range text {
		level := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.inString, o.escaped = c != '"', c == '\\'
		case c == '"':
			o.inString = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
			level--
		}
		if level <= 1 && len(o.kept) < maxLine {
			o.kept = append(o.kept, c)
		}
	}
}
