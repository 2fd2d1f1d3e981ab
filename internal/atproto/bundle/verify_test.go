package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const stranger = "did:web:example.com"

func TestAnIntactFile(t *testing.T) {
	root := newAgent().childOf(stranger)
	child, empty := newAgent().childOf(root.DID), newAgent().holding(nil)
	child.Genesis = nil
	file := export(child, stranger, root, stranger, root.DID, empty)
	want := &Report{Absent: []string{stranger}, Repos: []RepoReport{
		{DID: child.DID, Handle: "agent.test", Notes: 2, Parents: []string{root.DID}},
		{DID: root.DID, Handle: "agent.test", Notes: 2, Parents: []string{stranger}, GenesisChecked: true},
		{DID: empty.DID, Handle: "agent.test", GenesisChecked: true},
	}}
	savedOnWindows := slices.Concat([]byte("\ufeff"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")), []byte("\r\n"))
	pasted := slices.Concat([]byte("\n  "), bytes.ReplaceAll(file, []byte("\n"), []byte(" \n\t")), []byte("\n"))
	for _, file := range [][]byte{file, savedOnWindows, pasted, bytes.TrimSpace(file)} {
		got := testbed.Must(verifyBytes(file))
		for i := range got.Repos {
			repo := &got.Repos[i]
			repo.Statements, repo.Key, repo.self = nil, "", nil // they have tests of their own
		}
		if !got.OK() || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestEveryFlippedByteAndEveryCutFails(t *testing.T) {
	a := newAgent().holding(fields{notePrefix + "a": fields{}})
	file := export(a, stranger)
	afterDID := bytes.Index(file, []byte(a.DID)) + len(a.DID) + 1
	lineEnd := afterDID + bytes.IndexByte(file[afterDID:], '\n')
	for i := range len(file) - 1 {
		flipped := bytes.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{flipped, file[:i]} {
			if afterDID <= i && i < lineEnd {
				fails(t, damaged, a.DID, "altered")
			} else if report, err := verifyBytes(damaged); err == nil && report.OK() {
				t.Errorf("damage at byte %d went unseen", i)
			}
		}
	}
}

func TestLinesDroppedRepeatedOrSwapped(t *testing.T) {
	a, b := newAgent().holding(nil), newAgent().holding(nil)
	lines := bytes.SplitAfter(export(a, b), []byte("\n"))
	fails(t, slices.Concat(lines[0], lines[2], lines[3]), "missing", a.DID)
	fails(t, slices.Concat(lines[0], lines[1], lines[3]), "missing", b.DID)
	fails(t, slices.Concat(lines[0], lines[1]), "cut short", a.DID)
	fails(t, slices.Concat(lines[0], lines[1], lines[1], lines[2], lines[3]), "twice", a.DID)
	fails(t, slices.Concat(slices.Concat(lines...), lines[1]), "after the file's end")
	other := bytes.SplitAfter(export(a.childOf(b.DID), b), []byte("\n"))
	fails(t, slices.Concat(lines[0], other[1], lines[2], lines[3]), "not the ones")
}

// These files are written afresh, so that only the cryptography can object.
func TestForgedIdentities(t *testing.T) {
	other := newAgent().holding(nil)
	replace := func(in []byte, old, with string) []byte { return bytes.ReplaceAll(in, []byte(old), []byte(with)) }
	for want, forge := range map[string]func(*agent){
		"hashes to":             func(a *agent) { a.Genesis = other.Genesis },
		"another key":           func(a *agent) { a.Document = replace(other.Document, other.DID, a.DID) },
		"another key or handle": func(a *agent) { a.Document = replace(a.Document, "agent.test", "chief.test") },
		"document is that of":   func(a *agent) { a.Document = other.Document },
		"no usable signing key": func(a *agent) { a.Document = replace(a.Document, "#atproto", "#other") },
		"commit is that of":     func(a *agent) { a.CAR = other.CAR },
		"not signed by the key": func(a *agent) { a.key = other.key; a.holding(nil) },
		"match its hash":        func(a *agent) { a.CAR = replace(a.CAR, "early", "later") },
	} {
		a := newAgent().childOf(other.DID)
		forge(a)
		fails(t, export(other, a), a.DID, want)
	}
}

func TestParents(t *testing.T) {
	a, b, c := newAgent(), newAgent(), newAgent()
	fails(t, export(a.childOf(stranger)), a.DID, "not in the file", stranger)
	fails(t, export(a.childOf(a.DID)), a.DID, "own ancestor")
	fails(t, export(a.childOf(7)), a.DID, "not a DID")
	fails(t, export(a.holding(fields{AgentPath: fields{"parent": b.DID}, notePrefix + "a": fields{"parent": c.DID}})), a.DID, "disagree")
	report := testbed.Must(verifyBytes(export(c.childOf(a.DID), a.childOf(b.DID), b.childOf(a.DID))))
	for i, want := range []int{0, 1, 1} {
		if len(report.Repos[i].Problems) != want {
			t.Errorf("only the cycle's members fail, but: %+v", report.Repos[i])
		}
	}
}

func TestOtherFiles(t *testing.T) {
	for _, file := range []string{"", "{}\n", "\x1f\x8b\x08", "\xff\xfe{\x00", strings.Repeat("[", 1<<20), strings.Repeat("\n", 1<<20)} {
		fails(t, []byte(file), "does not begin like")
	}
	if _, err := verifyBytes([]byte(`{"format":"byline-export","version":2}`)); !errors.Is(err, disk.ErrNewer) {
		t.Errorf("a newer file: %v", err)
	}
}

func TestFileLimits(t *testing.T) {
	start := bytes.SplitAfter(export(), []byte("\n"))[0]
	fails(t, slices.Concat(start, make([]byte, maxLine)), "limit of 64 MiB")
	fails(t, slices.Concat(start, bytes.Repeat([]byte("\n"), maxEntries+2)), "limit of 250000")
	fails(t, slices.Concat(start, bytes.Repeat([]byte("x\n"), 9999)), "gave up")
	wordy := fmt.Appendf(nil, `{"did":%q,"document":%q`, stranger, strings.Repeat("x", maxDocument))
	fails(t, slices.Concat(start, wordy, seal(wordy)), stranger, "limit of 64 KiB")
	w := NewWriter(io.Discard)
	for want, r := range map[string]Repo{"64 MiB": {CAR: make([]byte, maxCAR+1)}, "64 KiB": {Genesis: make([]byte, maxDocument+1)}} {
		if err := w.Add(r); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("past %s: %v", want, err)
		}
	}
	if w.entries = maxEntries; w.Absent(stranger) == nil {
		t.Error("the writer passed the limit of entries")
	}
}

func FuzzVerify(f *testing.F) {
	f.Add(export(newAgent().childOf(stranger), stranger))
	f.Fuzz(func(t *testing.T, file []byte) {
		report, err := verifyBytes(file)
		if err == nil && strings.ContainsAny(fmt.Sprint(report), "\x1b\n") {
			t.Errorf("the report is not inert: %q", fmt.Sprint(report))
		}
	})
}
