// Package hook is byline's Claude Code hook. Call Main.
//
// The harness waits for it, so it links only light code, and records what is
// wanted for `byline sync` to carry out.
package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/diag"
	"github.com/byline-dev/byline/internal/home/installkey"
	"github.com/byline-dev/byline/state"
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
	run(os.Stdin, os.Stdout, os.Stderr, func() { os.Exit(0) })
}

// run calls exit when it is done or, from another goroutine, when it is late.
func run(stdin io.Reader, stdout, stderr io.Writer, exit func()) {
	dir, homeErr := home.Find()
	h := &handler{dir: dir, homeErr: homeErr, log: diag.New(dir, "hook", stderr), began: time.Now()}
	var once sync.Once
	finish := func(r response, err error) {
		once.Do(func() {
			if err != nil {
				if homeErr == nil {
					_ = dir.Create() // for the log
				}
				h.log.Error().Msg(err.Error())
			}
			if r != "" {
				_, _ = io.WriteString(stdout, string(r)+"\n")
			}
			exit()
		})
	}
	defer func() {
		if v := recover(); v != nil {
			finish("", fmt.Errorf("internal error: %v", v))
		}
	}()
	var decoded atomic.Bool
	time.AfterFunc(stdinWait, func() {
		if !decoded.Load() {
			finish("", fmt.Errorf("gave up after %v: stdin did not give a whole JSON object", stdinWait))
		}
		time.Sleep(overallWait - stdinWait)
		finish("", fmt.Errorf("gave up after %v: a file did not answer", overallWait))
	})

	var err error
	if h.payload, err = decode(stdin); err != nil {
		finish("", err)
		return
	}
	decoded.Store(true)
	finish(h.dispatch())
}

// handler is one event and what is needed to act on it.
type handler struct {
	*payload
	dir     home.Dir
	homeErr error
	log     zerolog.Logger
	began   time.Time

	// Set by open.
	config     *config.Config
	installKey installkey.Key
	store      *state.Store

	chosen    config.Server
	chosenFor state.Origin
}

// dispatch may return both: a fault does not cancel the nudge or a denial.
func (h *handler) dispatch() (r response, err error) {
	switch h.event {
	case "SessionStart", "SubagentStart":
		r, err = nudged(h.event), h.start()
	case "PreToolUse":
		if h.isScrobble() {
			r, err = h.scrobble()
		} else if h.tool == "" {
			err = errors.New("bad payload: tool_name is missing or not a string")
		}
	case "PostToolUse", "PostToolUseFailure":
		err = h.observe()
	case "Stop", "SubagentStop":
		err = h.stop()
	case "SessionEnd":
		err = h.end()
	default:
		h.log.Debug().Str("version", version.String()).Msg("nothing to do for this event")
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", h.event, err)
	}
	return r, err
}

// usable reports why the event cannot be acted on at all.
func (h *handler) usable() error {
	h.store = state.Open(h.dir.State())
	if h.fault != nil {
		return h.fault
	}
	return h.homeErr
}

// open loads the config and the key, creating the home if need be.
func (h *handler) open() (err error) {
	if err := h.usable(); err != nil {
		return err
	}
	if h.installKey, err = installkey.Ensure(h.dir); err != nil {
		return err
	}
	h.config, err = config.Load(h.dir.Config())
	return err
}
