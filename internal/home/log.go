package home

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
)

// Diagnostics go to stderr, one readable line each. They also go to a log of
// limited size, because the harness shows users no stderr.

const (
	logVersion  = 1
	maxLog      = 1 << 20 // bytes in the log; one older log is kept beside it
	maxLogValue = 1000    // bytes of a message or field that reach a line
)

// NewLogger returns a logger for the named part of byline. It opens no file until
// there is something to say. BYLINE_DEBUG=1 turns on debug lines.
func NewLogger(dir Dir, part string, stderr io.Writer) zerolog.Logger {
	level := zerolog.InfoLevel
	if os.Getenv("BYLINE_DEBUG") == "1" {
		level = zerolog.DebugLevel
	}
	return zerolog.New(logWriter{dir: dir, part: part, stderr: stderr}).Level(level)
}

// LogEntry is one line of the log.
type LogEntry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Level   string    `json:"level"`
	Part    string    `json:"part"`
	Message string    `json:"message"`
}

type logWriter struct {
	dir    Dir
	part   string
	stderr io.Writer
}

// Write takes one zerolog event. It cannot fail: there is nowhere left to say so.
func (s logWriter) Write(event []byte) (int, error) {
	entry := LogEntry{Version: logVersion, Time: time.Now().UTC(), Part: s.part}
	var fields strings.Builder
	for key, value := range gjson.ParseBytes(event).ForEach {
		text := plain.HeadTail(value.String(), maxLogValue)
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

func (s logWriter) append(entry LogEntry) {
	path := s.dir.Log()
	if info, err := os.Stat(path); err == nil && info.Size() >= maxLog {
		_ = os.Rename(path, path+".1")
	}
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(f).Encode(entry)
		f.Close()
	}
}

// LogSince returns the log's entries from t on, oldest first.
func LogSince(dir Dir, t time.Time) []LogEntry {
	var entries []LogEntry
	for _, path := range []string{dir.Log() + ".1", dir.Log()} {
		data, _ := os.ReadFile(path)
		for line := range bytes.Lines(data) {
			var e LogEntry
			if json.Unmarshal(line, &e) == nil && e.Version == logVersion && !e.Time.Before(t) {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
