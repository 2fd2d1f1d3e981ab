package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

func TestOtherCommandsTouchNothing(t *testing.T) {
	b := newBench(t, polyglot)
	b.pass("git status && ls")
	b.want("unverified")
	testbed.Check(b.Sweep(*b.now))
	if _, err := os.Stat(b.dir); err == nil {
		t.Error("the ledger was created")
	}
}

func TestConcurrentAndRepeatedCalls(t *testing.T) {
	b := newBench(t, polyglot)
	var wg sync.WaitGroup
	for i := range 20 {
		call := b.as("s", fmt.Sprint(i)).bash(fmt.Sprintf("touch %d.go && go test ./...", i), 0)
		for range 2 {
			wg.Go(func() { testbed.Must(b.Record(call)) })
		}
	}
	wg.Wait()
	if r := b.reports()[0]; len(r.Runs) != 20 || len(r.Edits) != 20 {
		t.Errorf("%d runs and %d edits, want 20 of each", len(r.Runs), len(r.Edits))
	}
	call := b.bash("touch a.go && go test ./...", 0)
	b.do(call)
	b.do(call)
	b.want("passed")
	for _, e := range testbed.Must(os.ReadDir(b.dir)) {
		if mode := testbed.Must(e.Info()).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", e.Name(), mode)
		}
	}
}

func TestDamageIsNeverAPass(t *testing.T) {
	for ext, story := range map[string]func(bench){
		editsExt:   func(b bench) { b.pass("go test ./..."); b.edit("main.go") },
		sessionExt: func(b bench) { b.fail("go test ./...") },
	} {
		b := newBench(t, polyglot)
		story(b)
		path := b.file(b.root, "s", ext)
		whole := testbed.Must(os.ReadFile(path))
		for i := range whole {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 1
			for _, data := range [][]byte{whole[:i], flipped} {
				testbed.Check(os.WriteFile(path, data, 0o600))
				if s, err := b.Snapshot(b.who, b.root); err == nil && s.Verification.Status == note.Passed {
					t.Fatalf("%s passed as %q", ext, data)
				}
			}
		}
		if ext == sessionExt {
			b.pass("go vet ./...")
			b.want("inconclusive")
			b.edit("main.go")
			b.pass("go vet ./...")
			b.want("stale")
		} else {
			testbed.Check(os.Remove(path))
			b.want("stale")
			b.as("other", "").pass("go vet ./...")
			b.want("stale")
		}
		b.pass("go test ./...")
		b.want("passed test full")
	}
}

func TestAnEditThatCannotBeRecordedStillEndsAPass(t *testing.T) {
	t.Parallel()
	b := newBench(t, polyglot)
	b.pass("go test ./...")
	lock := flock.New(b.path("lock"))
	testbed.Check(lock.Lock())
	defer lock.Close()
	_, err := b.Record(b.bash("touch secret.go", 0))
	if err == nil || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), b.root) {
		t.Errorf("got %v", err)
	}
	b.want("stale")
}

func TestHalfALineOfHistoryCostsNoOther(t *testing.T) {
	b := newBench(t, polyglot)
	b.pass("go vet ./...")
	testbed.Check(appendTo(b.file(b.root, "s", historyExt), []byte("\n"+`{"v":1,"id":"cut`)))
	b.pass("go test ./...")
	if runs := b.reports()[0].Runs; len(runs) != 2 {
		t.Errorf("got %+v", runs)
	}
}

func TestNewerFilesAreLeftUntouched(t *testing.T) {
	for _, ext := range []string{editsExt, sessionExt} {
		b := newBench(t, polyglot)
		b.pass("go test ./...")
		const newer = magic + " 3\nanything"
		path := b.file(b.root, "s", ext)
		testbed.Check(os.WriteFile(path, []byte(newer), 0o600))
		_, lookErr := b.Snapshot(b.who, b.root)
		if _, err := b.Record(b.bash("touch a.go; go test ./...", 1)); !errors.Is(err, disk.ErrNewer) || !errors.Is(lookErr, disk.ErrNewer) {
			t.Errorf("%s: got %v and %v", ext, err, lookErr)
		}
		testbed.Check(b.Sweep(b.now.Add(2 * maxAge)))
		if data, _ := os.ReadFile(path); string(data) != newer {
			t.Errorf("%s became %q", ext, data)
		}
	}
}

func TestBoundsOfOneSession(t *testing.T) {
	b := newBench(t, polyglot)
	for i := range maxPaths + 10 {
		b.edit(fmt.Sprint(i))
	}
	first := b.bash("go test ./...", 1)
	first.Output = "head" + strings.Repeat("é", 100_000) + "tail"
	b.do(first)
	for range 2*maxEvents + 1 {
		b.pass("go vet ./...")
	}
	r := b.reports()[0]
	if len(r.Runs) > maxEvents || len(r.Edits) != maxPaths {
		t.Errorf("%d runs and %d edits", len(r.Runs), len(r.Edits))
	}
	if out := r.Runs[0].Output; len(out) > maxOutput || !strings.HasPrefix(out, "head") || !strings.HasSuffix(out, "tail") {
		t.Errorf("the deciding run's output is %q", out)
	}
	b.want("failed test")
}

func TestSweepByAge(t *testing.T) {
	b := newBench(t, polyglot)
	*b.now = b.now.Add(-maxAge - time.Hour)
	b.edit("main.go")
	b.as("s", "sub").fail("go test ./...")
	b.pass("go vet ./...")
	*b.now = time.Now()
	b.pass("go vet ./...")
	testbed.Check(b.Sweep(*b.now))
	if r := b.reports()[0]; len(r.Runs) != 2 || r.Runs[0].Result != note.Failed || len(r.Edits) != 0 {
		t.Errorf("got %+v", r)
	}
	b.want("failed test")

	idle := b.as("idle", "")
	idle.pass("go test -race ./...")
	later := b.now.Add(12 * maxAge)
	testbed.Check(b.Sweep(later))
	b.want("failed test")
	idle.want("passed test full")
	for _, r := range b.reports() {
		if first := r.Runs[0]; first.Args != "go test" || first.Output != "" {
			t.Errorf("an old check kept its detail: %+v", first)
		}
	}

	testbed.Check(os.RemoveAll(b.root))
	testbed.Check(errors.Join(b.Sweep(later.Add(sweepEvery)), b.Sweep(later.Add(2*sweepEvery))))
	if left := testbed.Must(filepath.Glob(b.path("*.*"))); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestSweepWhenDecidingChecksAloneOverfill(t *testing.T) {
	b := newBench(t, polyglot)
	for i := range maxKept {
		b.fail(fmt.Sprintf("go test -run T%d ./...", i))
	}
	model := testbed.Must(b.loadSession(b.root, "s"))
	const copies = maxTotal/maxKept + 5
	for i := range copies {
		model.ID = fmt.Sprint(i)
		path, at := b.file(b.root, model.ID, sessionExt), b.now.Add(time.Duration(i-copies)*time.Hour)
		testbed.Check(errors.Join(seal(path, model, nil), os.Chtimes(path, at, at)))
	}
	testbed.Check(b.Sweep(*b.now))
	if left := len(testbed.Must(filepath.Glob(b.path("*" + sessionExt)))); left != maxTotal/maxKept {
		t.Errorf("%d sessions are left, want as many as fit", left)
	}
	b.as("0", "").want("unverified")
	b.as("10", "").want("failed")
	b.want("failed")
}

func TestSweepByNumber(t *testing.T) {
	b := newBench(t, polyglot)
	b.fail("go test ./...")
	testbed.Check(b.Sweep(*b.now))
	for range maxEvents - 1 {
		b.pass("go vet ./...")
	}
	model := testbed.Must(b.loadSession(b.root, "s"))
	history := testbed.Must(os.ReadFile(b.file(b.root, "s", historyExt)))
	const copies = maxTotal / maxEvents
	for i := range copies {
		model.ID = fmt.Sprint(i)
		testbed.Check(errors.Join(seal(b.file(b.root, model.ID, sessionExt), model, nil),
			appendTo(b.file(b.root, model.ID, historyExt), history), appendTo(b.path("tally"), make([]byte, maxEvents))))
	}
	testbed.Check(b.Sweep(*b.now))
	total, reports := 0, b.reports()
	for _, r := range reports {
		if total += len(r.Runs); r.Verification.Status != note.Failed || r.Runs[0].Result != note.Failed {
			t.Fatalf("session %s lost its failure", r.Session)
		}
	}
	if total > maxTotal || total < maxTotal/2 || len(reports) != copies+1 {
		t.Errorf("%d events in %d sessions", total, len(reports))
	}
}
