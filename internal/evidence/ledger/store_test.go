package ledger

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

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

func TestOtherCommandsTouchNothing(t *testing.T) {
	b := newBench(t, polyglot)
	b.pass("git status && ls")
	b.want("unverified")
	testbed.Check(b.Sweep(*b.now))
	if _, err := os.Stat(b.home.Evidence()); err == nil {
		t.Error("the ledger was created")
	}
}

func TestACallThatComesTwiceCountsOnce(t *testing.T) {
	b := newBench(t, polyglot)
	call := b.bash("touch a.go && go test ./...", 0)
	b.do(call)
	testbed.Must(b.Record(call))
	b.want("passed")
	if runs := b.reports()[0].Runs; len(runs) != 1 {
		t.Errorf("got %d runs", len(runs))
	}
	for _, e := range testbed.Must(os.ReadDir(b.home.Evidence())) {
		if mode := testbed.Must(e.Info()).Mode(); mode.IsRegular() && mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", e.Name(), mode)
		}
	}
}

// Writers race with each other and with the folding of their log.
func TestNoEventIsLostUnderLoad(t *testing.T) {
	b := newBench(t, polyglot)
	const writers, each = 20, 15
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			for k := range each {
				testbed.Check(b.RecordEdit(b.who, filepath.Join(b.root, fmt.Sprint(i, "-", k, ".go")), time.Now()))
			}
		})
	}
	wg.Wait()
	log := b.sessionLog(b.who.Session)
	if state := testbed.Must(log.load()); len(state.Edits) != writers*each || !state.LostAt.IsZero() {
		t.Errorf("got %d edits, lost at %v", len(state.Edits), state.LostAt)
	}
	if modified(log.name + stateExt).IsZero() {
		t.Error("the log was never folded")
	}
}

func TestAResultDoesNotWaitForALock(t *testing.T) {
	b := newBench(t, polyglot)
	b.pass("go test ./...")
	for _, log := range testbed.Must(b.logs()) {
		defer testbed.Must(disk.TryLock(log.name + lockExt)).Unlock()
	}
	for range 60 {
		b.pass("go vet ./...")
	}
	b.fail("go test ./...")
	b.want("failed test")
}

func TestDamageIsNeverAPass(t *testing.T) {
	for _, ext := range []string{logExt, stateExt} {
		b := newBench(t, polyglot)
		b.pass("go test ./...")
		b.fail("go test ./...")
		log := b.sessionLog("s")
		testbed.Check(b.repositoryLog(b.root).remove())
		if ext == stateExt {
			testbed.Check(log.fold(nil))
		}
		whole := testbed.Must(os.ReadFile(log.name + ext))
		for i := range whole {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 1
			testbed.Check(os.WriteFile(log.name+ext, flipped, 0o600))
			if b.look().Verification.Status == note.Passed {
				t.Fatalf("%s passed as %q", ext, flipped)
			}
		}
		*b.now = b.now.Add(time.Hour)
		b.pass("go test ./...")
		b.want("passed test full")
	}
}

func TestAFailureThatCannotBeWrittenStillEndsAPass(t *testing.T) {
	b := newBench(t, polyglot)
	*b.now = b.now.Add(-time.Hour)
	b.pass("go test ./...")
	logs := testbed.Must(b.logs())
	for _, log := range logs {
		testbed.Check(log.fold(nil))
		testbed.Check(os.Mkdir(log.name+logExt, 0o700))
	}
	if err := b.Add(evidence.Event{Run: &note.Run{Actor: b.who, Root: b.root, Result: note.Failed}}); err == nil {
		t.Fatal("the failure was written")
	}
	for _, log := range logs {
		testbed.Check(os.Remove(log.name + logExt))
	}
	b.want("inconclusive")
}

func TestANewerLedgerIsLeftUntouched(t *testing.T) {
	b := newBench(t, polyglot)
	b.pass("go test ./...")
	testbed.Check(os.WriteFile(b.path("version"), []byte(magic+" 4\n"), 0o600))
	before := b.contents()
	r := b.NewReader()
	defer r.Close()
	_, readErr := r.Standing(b.who, b.root)
	_, recordErr := b.Record(b.bash("touch a.go; go test ./...", 1))
	for _, err := range []error{readErr, recordErr, b.Sweep(b.now.Add(2 * maxAge))} {
		if !errors.Is(err, disk.ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	if b.contents() != before {
		t.Error("the ledger changed")
	}
}

// contents joins the names and the text of the ledger's files.
func (b bench) contents() string {
	var all strings.Builder
	for _, e := range testbed.Must(os.ReadDir(b.home.Evidence())) {
		data, _ := os.ReadFile(b.path(e.Name()))
		fmt.Fprintln(&all, e.Name(), string(data))
	}
	return all.String()
}

func TestNoArgumentOrOutputRestsInTheLedger(t *testing.T) {
	const key = "ghp_Zx81Qw93Lk20Mn47Vb65Tr12Yu09Io38Pa74"
	b := newBench(t, polyglot)
	call := b.bash("TOKEN="+key+" go test -v -run "+key+" ./...", 1)
	call.Output = "--- FAIL: TestLogin/" + key + " (0.00s)\n    token " + key + "\nFAIL\nFAIL\texample.com/app\t0.1s\n"
	b.do(call)
	b.want("failed")
	if strings.Contains(b.contents(), key) {
		t.Errorf("the key is in %s", b.contents())
	}
	if spooled := home.ListSpooled(b.home, home.SpoolCheck); len(spooled) != 1 {
		t.Errorf("%d runs were left for the journal", len(spooled))
	}
}

func TestMaskKeepsALineWhole(t *testing.T) {
	b := newBench(t, polyglot)
	b.edit("hunter2.go")
	b.pass("go test ./...")
	for _, path := range b.filesWith(logExt) {
		testbed.Check(Mask(path, func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("hunter2"), []byte("*******")) }))
	}
	if state := testbed.Must(b.sessionLog("s").load()); state.Edits[0].Path != "*******.go" || !state.LostAt.IsZero() {
		t.Errorf("got %+v", state)
	}
}

func TestSweepKeepsAFailureWhileItsWorkspaceIsThere(t *testing.T) {
	b := newBench(t, polyglot)
	b.edit("main.go")
	b.fail("go test ./...")
	testbed.Check(b.Begin(b.bash("go vet ./...", 0)))
	later := b.now.Add(12 * maxAge)
	testbed.Check(b.Sweep(later))
	b.want("failed test")
	if edits := b.reports()[0].Edits; edits != nil || b.filesWith(callExt) != nil {
		t.Errorf("left the edits %v and the calls %v", edits, b.filesWith(callExt))
	}
	testbed.Check(os.RemoveAll(b.root))
	testbed.Check(b.Sweep(later.Add(2 * sweepEvery)))
	if left := testbed.Must(b.logs()); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestAStandingFailureSurvivesTheUpgrade(t *testing.T) {
	for version := 1; version <= 2; version++ {
		b := newBench(t, polyglot)
		testbed.Check(disk.Mkdir(b.home.Evidence()))
		old := func(name, body string) {
			sum := strings.TrimLeft(string(checksum([]byte(body))), "0")
			testbed.Check(os.WriteFile(b.path(name), fmt.Appendf(nil, "%s %d %s\n%s", magic, version, sum, body), 0o600))
		}
		const run = `{"id":"c.0","session_id":"s","kind":"test","scope":"full","command":"go test","result":"failed",` +
			`"began":"2026-01-02T03:04:05Z","ended":"2026-01-02T03:04:06Z","family":"go","module":".","paths":["..."],"seq":7}`
		old("a.edits", fmt.Sprintf(`{"root":%q,"seq":7}`, b.root))
		old("a-b.session", fmt.Sprintf(`{"root":%q,"session_id":"s","standing":[%s]}`, b.root, run))
		b.want("failed test full go test")
		b.pass("go vet ./...")
		b.want("failed test full go test")
		if left := b.filesWith(".edits", ".session"); left != nil {
			t.Errorf("left %v", left)
		}
		b.pass("go test ./...")
		b.want("passed test full")
	}
}
