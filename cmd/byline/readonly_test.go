//go:build linux

package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// unprivileged returns a byline command that file modes hold back, even if the test runs as root.
func unprivileged(b *testbed.Bed, args ...string) *exec.Cmd {
	cmd := b.Command(testbed.Program("byline"), args...)
	if os.Geteuid() != 0 {
		return cmd
	}
	// In a namespace of its own it owns the same files, and has no privileges.
	asUser := []syscall.SysProcIDMap{{ContainerID: 1000, HostID: 0, Size: 1}}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: asUser, GidMappings: asUser}
	probe := exec.Command("true")
	probe.SysProcAttr = cmd.SysProcAttr
	if err := probe.Run(); err != nil {
		b.T.Skipf("as root, this test needs user namespaces: %v", err)
	}
	return cmd
}

// makeReadOnly takes write access to a folder, and to what is in it, away until undo is called.
func makeReadOnly(b *testbed.Bed, folder string) (undo func()) {
	setModes := func(file, dir fs.FileMode) {
		// A detached sync may remove a file meanwhile.
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, dir)
			} else {
				_ = os.Chmod(path, file)
			}
			return nil
		})
	}
	setModes(0o400, 0o500)
	undo = func() { setModes(0o600, 0o700) }
	b.T.Cleanup(undo)
	return undo
}

// contents returns every file under a folder.
func contents(folder string) map[string]string {
	files := map[string]string{}
	testbed.Check(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(testbed.Must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

func TestReadingNeedsNoWriteAccess(t *testing.T) {
	s := newShop(t)
	s.repo.Commit()
	postOnce(s.Bed, s.ann.Agent, "the cart is done")
	s.ann.RunCheck(allTests, 0)
	s.Run("sync")
	id := s.Log()[0].ID
	read := func(wantExit int, args ...string) string {
		t.Helper()
		r := testbed.Exec(unprivileged(s.Bed, args...))
		wantEqual(t, "the exit status of "+args[0]+", which said "+r.Stderr, r.Exit, wantExit)
		return r.Stdout + r.Stderr
	}

	undo := makeReadOnly(s.Bed, string(s.Home))
	for _, line := range []string{
		"check", "log --json", "search cart --json", "show " + id + " --json", "agents --json", "report HEAD --json",
		"blame cart.go --json", "evidence --json", "stats", "review", "runs", "webhook status", "export --out " + s.Root + "/proof",
		"import --dry-run",
	} {
		read(0, strings.Fields(line)...)
	}
	wantText(t, read(0, "show", id), "the cart is done", "verified")
	for _, line := range []string{"retract --yes " + id, "pin " + id, "log --follow", "sync", "import"} {
		wantText(t, read(1, strings.Fields(line)...), "read-only here")
	}
	undo()

	// These are still in the spool. Only the top folder is read-only now, so they could be removed.
	s.bob.RunCheck(allTests, 1)
	testbed.Must(s.main.Stop("All tests pass."))
	spooled := contents(s.Home.Spool())
	testbed.Check(os.Chmod(string(s.Home), 0o500))
	wantText(t, read(1, "check"), "failed")
	wantText(t, read(0, "status", "--json"), "session-7f3a", "contradicted")
	if left := contents(s.Home.Spool()); len(spooled) == 0 || !maps.Equal(left, spooled) {
		t.Errorf("the spool had %d files and now has %d", len(spooled), len(left))
	}
}

func TestAHomeThatCannotBeMadeReadsAsEmpty(t *testing.T) {
	b := parallelBed(t)
	makeReadOnly(b, b.UserHome)
	r := testbed.Exec(unprivileged(b, "status", "--json"))
	wantEqual(t, "status", r, testbed.Result{})
}

func TestRunsWaitInAReadOnlyHome(t *testing.T) {
	b := parallelBed(t)
	source := testbed.NewSource(b.Root)
	b.Config(source.Table())
	b.Run("runs", "add", "ci", "2", "--session", "s")
	undo := makeReadOnly(b, string(b.Home))

	source.Set("1", "success", "")
	wantText(t, testbed.Exec(unprivileged(b, "runs", "wait", "ci", "1")).Stdout, "ci run 1 succeeded")

	// A source that gives no answer stands for one that the sandbox keeps out of reach.
	offline := func(run string) testbed.Result {
		source.Print(run, "no network")
		return testbed.Exec(unprivileged(b, "runs", "wait", "ci", run, "--session", "s"))
	}
	wantText(t, offline("1").Stderr, "the source cannot be asked", "call the await_run tool")

	// This one has asked the source once, and will not again before the journal has the result.
	asked := len(source.Asked())
	waiter := unprivileged(b, "runs", "wait", "ci", "2", "--session", "s")
	ended := make(chan testbed.Result)
	go func() { ended <- testbed.Exec(waiter) }()
	testbed.Eventually(t, "the source to be asked", func() bool { return len(source.Asked()) > asked })
	undo()
	source.Set("2", "failure", "")
	b.Run("runs", "sweep")
	want := testbed.Result{Exit: 1, Stdout: "The source says that ci run 2 failed.\n"}
	wantEqual(t, "the wait", <-ended, want)
	makeReadOnly(b, string(b.Home))
	wantEqual(t, "the wait with the source out of reach", offline("2"), want)
}
