// Package hook is the program that a harness runs at each event. Call Main.
//
// The harness waits for it, so it links only light code, and records what is
// wanted for `byline sync` to carry out. jobs.go lists what each event sets off.
package hook

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/byline-dev/byline/internal/harness"
)

const (
	stdinWait = 2 * time.Second
	// overallWait ends a hook that a hung file system has stopped, before the
	// harness's own timeout would.
	overallWait = 8 * time.Second
)

// Main is the whole hook program. It handles the one event on stdin, writes one
// JSON object or nothing to stdout, and exits 0 whatever happens: faults go to
// stderr and the log.
func Main() {
	signal.Ignore(syscall.SIGPIPE) // a harness that has stopped listening is no failure
	run(parseOptions(os.Args[1:]), os.Stdin, os.Stdout, os.Stderr, func() { os.Exit(0) })
}

// run calls exit when it is done or, from another goroutine, when it is late.
func run(o options, stdin io.Reader, stdout, stderr io.Writer, exit func()) {
	h := newHandler(stderr)
	var once sync.Once
	finish := func(reply string, err error) {
		once.Do(func() {
			if err != nil {
				h.logError(err)
			}
			if reply != "" {
				_, _ = io.WriteString(stdout, reply+"\n")
			}
			exit()
		})
	}
	defer func() {
		if v := recover(); v != nil {
			finish("", fmt.Errorf("internal error: %v", v))
		}
	}()
	var stdinRead atomic.Bool
	time.AfterFunc(stdinWait, func() {
		if !stdinRead.Load() {
			finish("", fmt.Errorf("gave up after %v: stdin did not give a whole JSON object", stdinWait))
		}
		time.Sleep(overallWait - stdinWait)
		finish("", fmt.Errorf("gave up after %v: a file did not answer", overallWait))
	})

	payload, err := harness.ReadPayload(stdin)
	stdinRead.Store(true)
	if err == nil {
		err = h.readEvent(o, payload)
	}
	if err != nil {
		finish("", err)
		return
	}
	err = h.runJobs()
	finish(h.adapter.Encode(h.event, h.reply), err)
}
