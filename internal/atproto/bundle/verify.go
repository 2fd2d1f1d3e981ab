package bundle

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/plain"
)

// Report is what Verify found. Its text is safe to print, but for that of its statements.
type Report struct {
	Repos    []RepoReport
	Absent   []string // parents that the file declares left out: a caveat, not a failure
	Problems []string // those of the file as a whole
}

// RepoReport is what Verify found in one repository.
type RepoReport struct {
	DID, Handle    string
	Notes, Answers int
	Statements     []Statement // a record that is there twice is listed once
	GenesisChecked bool        // otherwise only the file says that the key is this DID's
	Parents        []string    // more than one is a problem
	Problems       []string
	Key            string // the did:key that signed it

	// OperatorDID and Operator, its handle, are set only if that operator's repository
	// is in the file and vouches for this one. Otherwise an operator that it names is Unconfirmed.
	OperatorDID, Operator string
	Unconfirmed           bool

	self    *Self
	vouches map[string]string // an agent's DID to its key
}

// OK reports whether the file has no problem of any kind.
func (r *Report) OK() bool {
	return len(r.Problems) == 0 && !slices.ContainsFunc(r.Repos, func(repo RepoReport) bool { return len(repo.Problems) > 0 })
}

const (
	maxHeader       = 4096
	maxBlankLines   = 100 // before the header
	maxFileProblems = 100
	maxProblemText  = 300
)

func problem(list *[]string, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if len(text) > maxProblemText {
		text = strings.ToValidUTF8(text[:maxProblemText], "") + "…"
	}
	*list = append(*list, plain.Line(text))
}

// Verify checks an export file without the network. An error means that it
// could not be checked at all; otherwise the verdict is Report.OK.
func Verify(ctx context.Context, path string) (*Report, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return verify(ctx, path, f)
}

type verifier struct {
	report   Report
	seals    hash.Hash
	previous string
	index    map[string]int // DID to its place in Repos
	absent   map[string]bool
	ended    bool
}

func verify(ctx context.Context, name string, file io.Reader) (*Report, error) {
	v := &verifier{seals: sha256.New(), index: map[string]int{}, absent: map[string]bool{}}
	in := bufio.NewReaderSize(file, maxHeader)
	first, err := v.header(name, in)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	for n := first + 1; lines.Scan(); n++ {
		switch line := trim(lines.Bytes()); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case n > maxEntries+2:
			return nil, fmt.Errorf("%s is over the limit of %d repositories: ask for it in parts", name, maxEntries)
		case len(v.report.Problems) >= maxFileProblems:
			problem(&v.report.Problems, "gave up at line %d", n)
			return &v.report, nil
		case len(line) > 0:
			v.line(n, line)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s has a repository over the limit of %d MiB", name, maxCAR>>20)
	} else if err != nil {
		return nil, err
	}
	if !v.ended && v.previous != "" {
		problem(&v.report.Problems, "the file's end is missing: it was cut short or altered after %q", v.previous)
	} else if !v.ended {
		problem(&v.report.Problems, "the file's end is missing: it was cut short or altered")
	}
	v.checkParents()
	v.confirmOperators()
	return &v.report, nil
}

// trim removes what an editor or a paste puts around a line.
func trim(line []byte) []byte { return bytes.Trim(line, " \t\r\n\ufeff") }

// header checks the first line that is not blank, and returns its number.
func (v *verifier) header(name string, in *bufio.Reader) (n int, err error) {
	var line []byte
	for ; len(line) == 0 && err == nil && n <= maxBlankLines; n++ {
		line, err = in.ReadSlice('\n')
		line = trim(line)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return 0, err
	}
	var h header
	if json.Unmarshal(line, &h) != nil || h.Format != formatName || h.Version < 1 {
		return 0, fmt.Errorf("%s does not begin like a file from byline export: if it is compressed, unpack it; if it was reformatted or saved as UTF-16, get the original", name)
	}
	if err := disk.CheckFormat(name, h.Version, version); err != nil {
		return 0, err
	}
	if !v.sealed(line) {
		problem(&v.report.Problems, "the first line was altered")
	}
	return n, nil
}

func (v *verifier) sealed(line []byte) bool {
	at := max(len(line)-sealSize, 0)
	v.seals.Write(line[at:])
	return bytes.Equal(line[at:], seal(line[:at]))
}

func (v *verifier) line(n int, line []byte) {
	if v.ended {
		problem(&v.report.Problems, "line %d comes after the file's end", n)
		return
	}
	end := hex.EncodeToString(v.seals.Sum(nil))
	sealed := v.sealed(line)
	var e entry
	if json.Unmarshal(line, &e) != nil {
		// The DID comes first, so it outlives most damage.
		e = entry{DID: gjson.GetBytes(line[:min(len(line), maxHeader)], "did").Str}
		sealed = false
	}
	if sealed && e.Previous != v.previous {
		problem(&v.report.Problems, "a repository is missing or out of place: line %d should follow %q", n, e.Previous)
	}
	v.previous = e.DID
	_, badDID := syntax.ParseDID(e.DID)
	_, repeated := v.index[e.DID]
	switch {
	case sealed && e.End != "":
		if v.ended = true; e.End != end && v.report.OK() {
			problem(&v.report.Problems, "the repositories are not the ones that this file was written with")
		}
	case badDID != nil:
		problem(&v.report.Problems, "line %d was altered", n)
	case sealed && e.Absent:
		v.absent[e.DID] = true
	case repeated:
		problem(&v.report.Problems, "%s is in the file twice", e.DID)
	default:
		report := RepoReport{DID: e.DID}
		if !sealed {
			problem(&report.Problems, "its line (%d) was altered or cut short", n)
		}
		if sealed || e.CAR != nil {
			if err := report.check(Repo{DID: e.DID, Document: e.Document, Genesis: e.Genesis, CAR: e.CAR}); err != nil {
				problem(&report.Problems, "%v", err)
			}
		}
		v.index[e.DID] = len(v.report.Repos)
		v.report.Repos = append(v.report.Repos, report)
	}
}
