package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/state"
)

// scanBuffer holds most rows whole, so that they are not copied.
const scanBuffer = 256 << 10

// Skipped counts what a scan could not use.
type Skipped struct {
	Damaged int // rows that are cut short or are not JSON
	Huge    int // rows of more than MaxPayload bytes
	Unknown int // rows of a type that byline has not met
	Files   int // that could not be read to their end
}

// Add adds the counts of other.
func (s *Skipped) Add(other Skipped) {
	s.Damaged += other.Damaged
	s.Huge += other.Huge
	s.Unknown += other.Unknown
	s.Files += other.Files
}

// Scan is one reading of a session's transcripts.
type Scan struct {
	// Take is given each record, and returns false to end the scan.
	Take    func(*Record) bool
	Skipped Skipped
	// Unfinished means that the last words may yet turn out to be an answer, though no row is added.
	Unfinished bool

	ended  bool
	reader *bufio.Reader
	long   []byte // a row that does not fit in the reader's buffer
}

// Restart readies s for another session, and keeps its buffer.
func (s *Scan) Restart(take func(*Record) bool) {
	*s = Scan{Take: take, reader: s.reader}
}

// Emit names a record's agent, and passes the record on.
func (s *Scan) Emit(r *Record, sessionID, agentID string) {
	if s.ended {
		return
	}
	e := &r.Event
	key, err := state.NewKey(sessionID, agentID)
	if err != nil || max(len(e.Model), len(e.Effort), len(e.AgentType), len(r.SubagentType), len(r.Branch)) > MaxFact {
		s.Skipped.Damaged++
		return
	}
	e.Key = key
	s.ended = !s.Take(r)
}

// Rows yields each line of a file that begins and ends as a JSON object does.
// A row is valid only until the next is yielded.
func (s *Scan) Rows(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, _, err := disk.Open(path, math.MaxInt64)
		if err != nil {
			s.Skipped.Files++
			return
		}
		defer file.Close()
		if s.reader == nil {
			s.reader = bufio.NewReaderSize(file, scanBuffer)
		}
		s.reader.Reset(file)
		for err == nil && !s.ended {
			var row []byte
			row, err = s.nextLine()
			if len(row) == 0 {
				continue
			}
			if row[0] != '{' || row[len(row)-1] != '}' {
				s.Skipped.Damaged++
			} else if !yield(row) {
				return
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			s.Skipped.Files++
		}
	}
}

// nextLine returns a line without the space around it, or nothing for a huge one.
func (s *Scan) nextLine() ([]byte, error) {
	line, err := s.reader.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return bytes.TrimSpace(line), err
	}
	s.long = append(s.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = s.reader.ReadSlice('\n')
		if len(s.long) <= MaxPayload {
			s.long = append(s.long, line...)
		}
	}
	if len(s.long) > MaxPayload {
		s.Skipped.Huge++
		return nil, err
	}
	return bytes.TrimSpace(s.long), err
}

// Decode returns a copy of a row that is worth reading. It counts one that is not JSON.
func (s *Scan) Decode(row []byte) (object gjson.Result, ok bool) {
	if !IsJSON(row) {
		s.Skipped.Damaged++
		return gjson.Result{}, false
	}
	return gjson.ParseBytes(row), true
}

// SkipUnknown counts a row whose type means nothing to the reader.
func (s *Scan) SkipUnknown(row []byte) {
	if IsJSON(row) {
		s.Skipped.Unknown++
	} else {
		s.Skipped.Damaged++
	}
}

// TokenCount reads a count of tokens. Anything that no request could have used is zero.
func TokenCount(value gjson.Result) int64 {
	if value.Num < 0 || value.Num > 1e12 {
		return 0
	}
	return int64(value.Num)
}

// IsJSON reports whether data is valid JSON. gjson is the faster, but it would
// overflow the stack on a long enough run of brackets.
func IsJSON(data []byte) bool {
	if len(data) > scanBuffer {
		return json.Valid(data)
	}
	return gjson.ValidBytes(data)
}
