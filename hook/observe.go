package hook

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/gitinfo"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/spool"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const maxAnswer = 8000

func (h *handler) evidenceActor() note.Actor {
	return note.Actor{Session: h.key.Session(), Agent: h.key.Agent()}
}

// observe gives a finished tool call to the evidence ledger.
func (h *handler) observe() error {
	if err := h.usable(); err != nil {
		return err
	}
	// A ledger that missed this call could later show a pass that it has undone.
	// So it goes when it is turned off, and is kept up under a bad config.
	cfg, err := config.Load(h.dir.Config())
	if err == nil && !cfg.Evidence {
		return os.RemoveAll(h.dir.Evidence())
	}
	if _, absent := os.Stat(h.dir.Evidence()); absent != nil {
		if err = cmp.Or(err, h.dir.Create()); err != nil {
			return err
		}
	}
	return errors.Join(err, evidence.Open(h.dir.Evidence()).Record(evidence.ToolCall{
		Actor: h.evidenceActor(), ID: h.turn, Tool: h.tool, Cwd: h.cwd, Input: h.input, Response: h.response,
		Failed: h.event == "PostToolUseFailure", Interrupted: h.interrupted, Error: h.failure,
		Duration: time.Duration(h.durationMS) * time.Millisecond, End: h.began,
	}))
}

// scene returns the code and the evidence as they stand for the acting agent.
func (h *handler) scene() note.CodeState {
	if h.cwd == "" {
		return note.CodeState{}
	}
	var scene note.CodeState
	dir := h.cwd
	if h.config.Evidence {
		var err error
		if scene.Evidence, err = evidence.Open(h.dir.Evidence()).Snapshot(h.evidenceActor(), h.cwd); err != nil {
			h.log.Warn().Str("turn", h.turn).Err(err).Msg("cannot read the evidence ledger")
		} else if scene.Evidence != nil {
			dir = scene.Evidence.Root
		}
	}
	scene.Git = gitinfo.Read(dir)
	return scene
}

// keepAnswer spools the agent's final answer.
func (h *handler) keepAnswer(a *actor) error {
	if h.answer.Type != gjson.String && h.answer.Type != gjson.Null {
		return errors.New("bad payload: last_assistant_message is not a string")
	}
	if !h.config.Answers || strings.TrimSpace(h.answer.Str) == "" {
		return nil
	}
	text, scene := plain.HeadTail(h.answer.Str, maxAnswer), h.scene()
	return spool.Put(h.dir, spool.Item{
		// A hook that is wired twice gives one id. The same words on other evidence are a new claim.
		Kind: spool.Answer, ID: stamp.NewID("answer", a.Key.String(), h.promptID, text, scene.JSON()),
		Agent: a.Key, DID: note.DID(a.DID(a.Account.Server)), Text: text, Model: h.ownModel(), Effort: h.effort, Code: scene,
	})
}
