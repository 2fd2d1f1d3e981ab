//go:build soak && linux

package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

var inNamespace = flag.Bool("in-namespace", false, "set by the full-disk test when it runs itself")

func TestAFullDiskLosesNothing(t *testing.T) {
	if !*inNamespace {
		rerunInNamespace(t)
		return
	}
	b := testbed.New(t)
	testbed.Check(b.Home.Create())
	if err := syscall.Mount("tmpfs", string(b.Home), "tmpfs", 0, "size=64m,mode=700"); err != nil {
		t.Fatalf("cannot mount a tmpfs: %v; %s", err, needNamespaces)
	}
	t.Cleanup(func() { testbed.Check(syscall.Unmount(string(b.Home), syscall.MNT_DETACH)) })
	w, ballast := newWorld(t, b, 4), filepath.Join(string(b.Home), "ballast")
	w.install(testbed.Bin)
	w.configure()
	w.work(func(ctx context.Context) {
		r := dice(-1)
		for round := 0; ctx.Err() == nil && (round < 12 || !w.everyAgentHasPosted() || w.counted("notes refused for a full disk") < 10); round++ {
			// The room that is left decides which write is the first to fail.
			fill(ballast, 4096*r.Int64N(64))
			w.await(ctx, "events", 40)
			if round%2 == 1 { // so that the databases are also recovered on a full disk
				w.killOne(ctx, r, mcpKind)
				w.await(ctx, "events", 20)
			}
			testbed.Check(os.Remove(ballast))
			w.await(ctx, "events", 60)
		}
	})
	w.settle()
	w.audit()
	w.require("hooks that met a full disk", 10)
	for _, server := range w.servers {
		w.require("acknowledged on "+server.name, 50)
	}
	wantAFullDiskToBeReported(b, ballast)
}

func wantAFullDiskToBeReported(b *testbed.Bed, ballast string) {
	agent := b.Main("last", "opus")
	testbed.Must(agent.Start())
	b.Run("sync")
	fill(ballast, 0)
	if reply := testbed.Must(agent.Stop("An answer.")); !strings.Contains(reply.SystemMessage, "the disk is full") {
		b.T.Errorf("the person is not told that an answer was lost: %+v", reply)
	}
	if report := b.Try("doctor").Stdout; !strings.Contains(report, "the home cannot be written") {
		b.T.Errorf("doctor does not see the full disk:\n%s", report)
	}
	if said := b.Try("status").Stderr; !strings.Contains(said, "the disk is full: free some space") {
		b.T.Errorf("status does not name the cause and the way out: %s", said)
	}
	testbed.Check(os.Remove(ballast))
	wantSound(b)
}

// fill writes to path until the disk is full, and then gives back some room.
func fill(path string, room int64) {
	f := testbed.Must(os.Create(path))
	defer f.Close()
	var err error
	for block := make([]byte, 1<<20); err == nil; {
		_, err = f.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		panic(err)
	}
	testbed.Check(f.Truncate(max(0, testbed.Must(f.Stat()).Size()-room)))
}

const needNamespaces = "this test needs unprivileged user namespaces, or root"

// rerunInNamespace runs the test where it may mount a file system that nothing
// else sees.
func rerunInNamespace(t *testing.T) {
	args := []string{"-in-namespace", fmt.Sprint("-seed=", *seed), fmt.Sprint("-limit=", *limit), "-test.v", "-test.run=^" + t.Name() + "$"}
	cmd := exec.CommandContext(t.Context(), testbed.Must(os.Executable()), args...)
	cmd.Env = append(os.Environ(), "BYLINE_TEST_BIN="+testbed.Bin)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); cmd.ProcessState == nil {
		t.Fatalf("%v; %s", err, needNamespaces)
	} else if err != nil {
		t.Fatal(err)
	}
}
