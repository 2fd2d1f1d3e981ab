package erasure

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/reconcile"
)

const (
	// scanEvery spaces out the scans of all timers together.
	scanEvery = 10 * time.Minute
	// fileTick is how much earlier than its write a file's time can be.
	fileTick = 2 * time.Second
)

// rawMembers are the JSON members in which the hook keeps what a command, a
// check's output or an answer said. The others hold ids and digests, which can look like keys.
var rawMembers = []string{"line", "command", "paths", "failing", "failing_cases", "failing_in", "passing_in", "replayed", "test", "names", "text"}

// Secrets masks the secrets in the ledger, the memos and what a refused
// note leaves in the spool. The hook writes those, and has no scanner.
type Secrets struct{ *Eraser }

// Kind implements reconcile.Work.
func (Secrets) Kind() reconcile.Kind { return "secrets" }

// Do implements reconcile.Work. It reads only the files that have changed since the last scan.
func (s Secrets) Do(ctx context.Context, pass reconcile.Pass) (time.Time, error) {
	if !pass.Agent.IsZero() {
		return time.Time{}, nil
	}
	if pass.OnTimer() {
		if due, err := s.Journal.TakePeriod(ctx, string(s.Kind()), scanEvery); !due {
			return time.Time{}, err
		}
	}
	began := time.Now()
	evidence := ledger.Open(s.Dir)
	var since time.Time
	if last := evidence.Scanned(); last.Before(began) {
		since = last.Add(-fileTick)
	}
	var errs []error
	for _, path := range changedFiles(since, s.Dir.Evidence(), s.Dir.Memos(), s.Dir.Spool()) {
		errs = append(errs, s.maskFile(path))
	}
	if err := errors.Join(errs...); err != nil {
		return time.Time{}, err
	}
	_ = evidence.MarkScanned(began) // without the mark, the next scan only takes longer
	return time.Time{}, nil
}

func changedFiles(since time.Time, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.ModTime().After(since) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

func (s Secrets) maskFile(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) { // another process has just removed it
		return nil
	}
	texts := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		addRawTexts(texts, "", line[max(0, strings.IndexByte(line, '{')):])
	}
	for text := range texts {
		for _, found := range s.Journal.Scanner().Find(text) {
			if value, unfit := ParseText(text[found.Start:found.End]); unfit == nil {
				err = errors.Join(err, s.erase(File{Path: path, Fate: Masked}, value))
			}
		}
	}
	return err
}

// addRawTexts adds the strings of the raw members in a JSON value, which is itself that of a member.
func addRawTexts(texts map[string]bool, member, json string) {
	value := gjson.Parse(json)
	switch {
	case value.IsObject():
		for name, inner := range value.ForEach {
			addRawTexts(texts, name.Str, inner.Raw)
		}
	case value.IsArray():
		for _, inner := range value.ForEach {
			addRawTexts(texts, member, inner.Raw)
		}
	case member == "text" && strings.HasPrefix(value.Str, "{"): // a memo's line may be JSON too
		addRawTexts(texts, "", value.Str)
	case slices.Contains(rawMembers, member):
		texts[value.Str] = true
	}
}
