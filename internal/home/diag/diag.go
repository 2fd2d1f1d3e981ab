// Package diag writes diagnostics: one readable line each on stderr, and the
// same in a size-capped log, because the harness shows users no stderr.
package diag

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
)

const (
	logVersion = 1
	maxLog     = 1 << 20 // bytes in the log; one older log is kept beside it
	maxValue   = 1000    // bytes of a message or field that reach a line
)

// New returns a logger for the named part of byline. It opens no file until
// there is something to say. BYLINE_DEBUG=1 turns on debug lines.
func New(dir home.Dir, part string, stderr io.Writer) zerolog.Logger {
	level := zerolog.InfoLevel
	if os.Getenv("BYLINE_DEBUG") == "1" {
		level = zerolog.DebugLevel
	}
	return zerolog.New(sink{dir, part, stderr}).Level(level)
}

// Entry is one line of the log.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Level   string    `json:"level"`
	Part    string    `json:"part"`
	Message string    `json:"message"`
}

type sink struct {
	dir    home.Dir
	part   string
	stderr io.Writer
}

// Write takes one zerolog event. It cannot fail: there is nowhere left to say so.
func (s sink) Write(event []byte) (int, error) {
	entry := Entry{Version: logVersion, Time: time.Now().UTC(), Part: s.part}
	var fields strings.Builder
	for key, value := range gjson.ParseBytes(event).ForEach {
		text := plain.HeadTail(value.String(), maxValue)
		switch key.Str {
		case zerolog.LevelFieldName:
			entry.Level = text
		case zerolog.MessageFieldName:
			entry.Message = text + entry.Message
		case zerolog.ErrorFieldName:
			entry.Message += ": " + text
		default:
			if strings.ContainsAny(text, " \"") {
				text = strconv.Quote(text)
			}
			if text != "" {
				fmt.Fprintf(&fields, " %s=%s", key.Str, text)
			}
		}
	}
	entry.Message = plain.Line(entry.Message + fields.String())
	fmt.Fprintf(s.stderr, "byline %s: %s\n", s.part, entry.Message)
	if s.dir != "" {
		s.append(entry)
	}
	return len(event), nil
}

func (s sink) append(entry Entry) {
	path := s.dir.Log()
	if info, err := os.Stat(path); err == nil && info.Size() >= maxLog {
		_ = os.Rename(path, path+".1")
	}
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(f).Encode(entry)
		f.Close()
	}
}

// Since returns the log's entries from t on, oldest first.
func Since(dir home.Dir, t time.Time) []Entry {
	var entries []Entry
	for _, path := range []string{dir.Log() + ".1", dir.Log()} {
		data, _ := os.ReadFile(path)
		for line := range bytes.Lines(data) {
			var e Entry
			if json.Unmarshal(line, &e) == nil && e.Version == logVersion && !e.Time.Before(t) {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
