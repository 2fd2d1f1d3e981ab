// Package hook is byline's Claude Code hook. Call Run.
//
// The harness waits for it, so it links only light code, and records what is
// wanted for `byline sync` to carry out.
package hook

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/config"
	"github.com/byline-dev/byline/internal/diag"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/installkey"
	"github.com/byline-dev/byline/internal/version"
	"github.com/byline-dev/byline/state"
)

const (
	stdinWait = 2 * time.Second
	// overallWait ends a hook that a hung file system has stopped, before the
	// harness's own timeout would.
	overallWait = 8 * time.Second
)

// Run handles the one event on stdin, and writes one JSON object or nothing to
// stdout. It never fails or panics: faults go to stderr and the log. It may
// leave a goroutine blocked, so the process should exit when it returns.
func Run(stdin io.Reader, stdout, stderr io.Writer) {
	dir, homeErr := home.Find()
	h := &handler{dir: dir, homeErr: homeErr, log: diag.New(dir, "hook", stderr), began: time.Now()}

	type outcome struct {
		response response
		err      error
	}
	done := make(chan outcome, 2)
	giveUp := func(after time.Duration, why string) *time.Timer {
		return time.AfterFunc(after, func() { done <- outcome{err: fmt.Errorf("gave up after %v: %s", after, why)} })
	}
	go func() {
		defer func() {
			if v := recover(); v != nil {
				done <- outcome{err: fmt.Errorf("internal error: %v", v)}
			}
		}()
		timer := giveUp(stdinWait, "stdin did not give a whole JSON object")
		var o outcome
		if h.payload, o.err = decode(stdin); !timer.Stop() {
			return
		}
		if o.err == nil {
			defer giveUp(overallWait, "a file did not answer").Stop()
			o.response, o.err = h.dispatch()
		}
		done <- o
	}()

	o := <-done
	if o.err != nil {
		if homeErr == nil {
			_ = dir.Create() // for the log
		}
		h.log.Error().Msg(o.err.Error())
	}
	if o.response != "" {
		fmt.Fprintln(stdout, o.response)
	}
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
