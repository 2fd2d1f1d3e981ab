// Package bundle writes the export file, and verifies one offline.
//
// The file is JSON Lines: a header, an entry per repository, and an end. Each
// line closes with its own checksum and names the DID before it, so that damage
// can be laid at one repository without an index.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"

	"github.com/bluesky-social/indigo/atproto/syntax"
)

const (
	formatName = "byline-export"
	version    = 1

	maxEntries  = 250_000
	maxCAR      = 64 << 20
	maxDocument = 64 << 10 // also for a genesis operation
	maxLine     = maxCAR/3*4 + 1<<20
)

// Repo is one agent's signed repository and identity.
type Repo struct {
	DID      string
	Document []byte // JSON
	Genesis  []byte // JSON; empty for an account on a stock PDS
	CAR      []byte
}

func (r Repo) checkSize() error {
	if len(r.CAR) > maxCAR {
		return fmt.Errorf("the repository is over the limit of %d MiB", maxCAR>>20)
	}
	if max(len(r.Document), len(r.Genesis)) > maxDocument {
		return fmt.Errorf("the DID document or genesis operation is over the limit of %d KiB", maxDocument>>10)
	}
	return nil
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type entry struct {
	DID      string          `json:"did,omitempty"`
	Previous string          `json:"previous,omitempty"`
	Absent   bool            `json:"absent,omitempty"`
	Document json.RawMessage `json:"document,omitempty"`
	Genesis  json.RawMessage `json:"genesis,omitempty"`
	CAR      []byte          `json:"car,omitempty"`
	End      string          `json:"end,omitempty"` // on the last line: the hash of every earlier seal
}

// seal returns the text that closes a line which begins with open.
func seal(open []byte) []byte { return fmt.Appendf(nil, `,"sha256":"%x"}`, sha256.Sum256(open)) }

const sealSize = len(`,"sha256":""}`) + 2*sha256.Size

// Writer streams an export file.
type Writer struct {
	w        io.Writer
	seals    hash.Hash
	previous string
	entries  int
	err      error // the first failure of w
}

// NewWriter starts a file on w. It is complete only after Close.
func NewWriter(w io.Writer) *Writer {
	out := &Writer{w: w, seals: sha256.New()}
	out.err = out.line(header{formatName, version})
	return out
}

// Add writes a repository. Add each one once, in any order.
func (w *Writer) Add(r Repo) error {
	if err := r.checkSize(); err != nil {
		return fmt.Errorf("cannot export %s: %w", r.DID, err)
	}
	return w.entry(entry{DID: r.DID, Document: r.Document, Genesis: r.Genesis, CAR: r.CAR})
}

// Absent declares that a parent's repository is knowingly left out.
func (w *Writer) Absent(did string) error { return w.entry(entry{DID: did, Absent: true}) }

func (w *Writer) entry(e entry) error {
	if _, err := syntax.ParseDID(e.DID); err != nil {
		return fmt.Errorf("cannot export %q: %w", e.DID, err)
	}
	if w.entries == maxEntries {
		return fmt.Errorf("an export holds at most %d repositories: choose fewer agents", maxEntries)
	}
	e.Previous = w.previous
	if err := w.line(e); err != nil {
		return fmt.Errorf("cannot export %s: %w", e.DID, err)
	}
	w.previous = e.DID
	w.entries++
	return nil
}

// Close ends the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	return w.line(entry{Previous: w.previous, End: hex.EncodeToString(w.seals.Sum(nil))})
}

func (w *Writer) line(v any) error {
	if w.err != nil {
		return w.err
	}
	object, err := json.Marshal(v)
	if err != nil {
		return err
	}
	open := object[:len(object)-1]
	closing := seal(open)
	w.seals.Write(closing)
	_, w.err = w.w.Write(append(append(open, closing...), '\n'))
	return w.err
}
