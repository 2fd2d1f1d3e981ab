//go:build soak && linux

package soak

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const hookKind, mcpKind, syncKind, commandKind = "hooks", "MCP servers", "syncs", "commands"

// expose lets one of the soak's own children be killed, until hide is called.
func (w *world) expose(kind string, p *os.Process) (hide func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.victims[kind] = append(w.victims[kind], p)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		at := slices.Index(w.victims[kind], p)
		w.victims[kind] = slices.Delete(w.victims[kind], at, at+1)
	}
}

// killOne returns when a SIGKILL has landed on a process of a kind.
func (w *world) killOne(ctx context.Context, r *rand.Rand, kind string) {
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		w.mu.Lock()
		victims := slices.Clone(w.victims[kind])
		w.mu.Unlock()
		if kind == syncKind {
			victims = w.detachedSyncs()
		}
		if len(victims) > 0 && land(victims[r.IntN(len(victims))]) {
			w.count("killed " + kind)
			return
		}
	}
}

// land kills p and reports whether it was alive. Signalling an exiting process
// succeeds too, and only a parent learns how one ended, so p is first seen to
// stop: from there, nothing but the kill can end it.
func land(p *os.Process) bool {
	for p.Signal(syscall.SIGSTOP) == nil {
		stat := proc(p.Pid, "stat")
		switch state := stat[bytes.LastIndexByte(stat, ')')+1:]; {
		case bytes.HasPrefix(state, []byte(" T")):
			return p.Kill() == nil
		case bytes.HasPrefix(state, []byte(" Z")):
			_ = p.Kill() // so that no thread is left stopped
			return false
		}
		time.Sleep(200 * time.Microsecond)
	}
	return false
}

// detachedSyncs finds the syncs that this run's hooks and servers started. Each
// is identified after its pidfd is open, so a reused pid is never signalled.
func (w *world) detachedSyncs() (syncs []*os.Process) {
	for _, entry := range testbed.Must(os.ReadDir("/proc")) {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !w.isOwnSync(pid) {
			continue
		}
		p := testbed.Must(os.FindProcess(pid))
		if p.WithHandle(func(uintptr) {}) == nil && w.isOwnSync(pid) {
			syncs = append(syncs, p)
		}
	}
	return syncs
}

func (w *world) isOwnSync(pid int) bool {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	has := func(file, item string) bool {
		return slices.Contains(strings.Split(string(proc(pid, file)), "\x00"), item)
	}
	return strings.TrimSuffix(program, " (deleted)") == filepath.Join(w.bin, "byline") && has("cmdline", "--background") && has("environ", "BYLINE_HOME="+string(w.Home))
}

// proc is empty for a process that has gone.
func proc(pid int, file string) []byte {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return data
}
