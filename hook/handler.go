package hook

import (
	"cmp"
	"io"
	"time"

	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note/claim"
	"github.com/byline-dev/byline/state"
)

// handler is one event, its reply, and what its jobs share.
type handler struct {
	adapter harness.Adapter
	event   *harness.Event
	reply   harness.Reply
	errs    []error

	dir     home.Dir
	homeErr error
	store   *state.Store
	log     zerolog.Logger
	began   time.Time

	// Each of these is read when a job first asks for it, through the method named.
	loadedConfig *config.Config // config
	configErr    error          // config
	installKey   home.Key       // createHome
	foundAgent   *agent         // agent
	reading      *claim.Reading // said
	judged       *judgement     // judgedAnswer
	chosenServer config.Server  // server
	chosenFor    state.Origin   // server
}

func newHandler(stderr io.Writer) *handler {
	dir, err := home.Find()
	return &handler{
		dir:     dir,
		homeErr: err,
		store:   state.Open(dir.State()),
		log:     home.NewLogger(dir, "hook", stderr),
		began:   time.Now(),
	}
}

// readEvent has the harness's adapter read a payload.
func (h *handler) readEvent(o options, payload gjson.Result) (err error) {
	if h.adapter, err = adapters.Find(o.harness); err != nil {
		return err
	}
	if h.event, err = h.adapter.Parse(payload); err != nil {
		return err
	}
	if !h.event.SharedProcess {
		h.event.PID = cmp.Or(h.event.PID, o.pid)
	}
	return nil
}

// whyUnusable returns why nothing about the event can be recorded, or nil.
func (h *handler) whyUnusable() error { return cmp.Or(h.event.Fault, h.homeErr) }

// createHome makes the home and its key if they are missing, and loads the key.
func (h *handler) createHome() (err error) {
	if h.installKey.IsZero() {
		h.installKey, err = home.EnsureKey(h.dir)
	}
	return err
}

func (h *handler) logError(err error) {
	if h.homeErr == nil {
		_ = h.dir.Create() // the log is in the home
	}
	h.log.Error().Msg(err.Error())
}
