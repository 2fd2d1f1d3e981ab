// Package transcript reads an agent's model from the end of its transcript, in
// time and memory that do not depend on the size of the file.
package transcript

import (
	"bytes"
	"io"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
)

const (
	chunk   = 64 << 10
	maxRow  = 1 << 20  // a longer row is judged by its two ends, and never held
	maxScan = 64 << 20 // how far back from the end the search goes
)

// Model returns the model of the last real assistant row that belongs to the
// agent, or "" if there is none. An empty agentID is the main agent.
func Model(path, agentID string) string {
	f, size, err := disk.Open(path, math.MaxInt64)
	if err != nil {
		return ""
	}
	defer f.Close()
	return lastModel(f, size, agentID)
}

func lastModel(r io.ReaderAt, size int64, agentID string) string {
	buf := make([]byte, min(chunk, size))
	rowEnd := size
	floor := max(0, size-maxScan)
	for end := size; end > floor; {
		start := max(0, end-chunk)
		window := buf[:end-start]
		if _, err := r.ReadAt(window, start); err != nil {
			return ""
		}
		for rest := window; ; {
			// IndexByte is vectorised and LastIndexByte is not; most of a long row has no break.
			at := -1
			if len(rest) < len(window) || bytes.IndexByte(rest, '\n') >= 0 {
				at = bytes.LastIndexByte(rest, '\n')
			}
			if at < 0 && start > 0 {
				break
			}
			rowStart := start + int64(at) + 1
			var model string
			if rowEnd <= end {
				model = rowModel(rest[at+1:], agentID)
			} else {
				model = spanningRowModel(r, rowStart, rowEnd, agentID)
			}
			if model != "" || at < 0 {
				return model
			}
			rest = rest[:at]
			rowEnd = rowStart - 1
		}
		end = start
	}
	return ""
}

// spanningRowModel reads a row that does not lie within one chunk.
func spanningRowModel(r io.ReaderAt, start, end int64, agentID string) string {
	read := func(from, n int64) []byte {
		data := make([]byte, n)
		got, _ := r.ReadAt(data, from)
		return data[:got]
	}
	if end-start <= maxRow {
		return rowModel(read(start, end-start), agentID)
	}
	// The row's own type may follow its content, but the message's role precedes it.
	head := read(start, chunk)
	whole := bytes.HasSuffix(bytes.TrimSpace(read(end-2, 2)), []byte("}"))
	if !whole || gjson.GetBytes(head, "message.role").Str != "assistant" && gjson.GetBytes(head, "type").Str != "assistant" {
		return ""
	}
	return ownModel(head, agentID)
}

func rowModel(row []byte, agentID string) string {
	if gjson.GetBytes(row, "type").Str != "assistant" || !gjson.ValidBytes(row) {
		return ""
	}
	return ownModel(row, agentID)
}

func ownModel(row []byte, agentID string) string {
	fields := gjson.GetManyBytes(row, "message.model", "agentId", "isSidechain", "isApiErrorMessage")
	model := fields[0].Str
	owner := fields[1].Str
	isSubagents := fields[2].Bool()
	isAPIError := fields[3].Bool()
	if owner != "" && owner != agentID {
		return ""
	}
	if agentID == "" && isSubagents {
		return ""
	}
	if isAPIError || strings.HasPrefix(model, "<") {
		return ""
	}
	return model
}
