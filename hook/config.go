package hook

import (
	"os"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/state"
)

// config returns the user's config. If the file is bad, h.configErr is set and
// will be logged, and the result says only what to keep, as the last good config did.
func (h *handler) config() *config.Config {
	if h.loadedConfig != nil {
		return h.loadedConfig
	}
	h.loadedConfig, h.configErr = config.Load(h.dir.Config())
	answersWereOff := exists(h.dir.AnswersOff())
	switch {
	case h.configErr != nil:
		h.loadedConfig = config.LoadExclusions(h.dir.Config())
		h.loadedConfig.Answers = !answersWereOff
		// Turning evidence off removes the ledger, so its folder is the memory of that setting.
		h.loadedConfig.Evidence = exists(h.dir.Evidence())
	case h.loadedConfig.Answers && answersWereOff:
		h.addError(os.Remove(h.dir.AnswersOff()))
	case !h.loadedConfig.Answers && !answersWereOff:
		h.addError(os.WriteFile(h.dir.AnswersOff(), nil, 0o600))
	}
	return h.loadedConfig
}

// badConfig returns what is wrong with the user's config, or nil.
func (h *handler) badConfig() error {
	h.config()
	return h.configErr
}

// server returns an agent's server, and needs a good config. The choice follows
// symbolic links, so it is made once.
func (h *handler) server(a *state.Agent) config.Server {
	if h.chosenServer.URL == "" || h.chosenFor != a.Origin {
		h.chosenServer = h.config().ServerFor(a.Origin.Dir, a.Origin.Checkout)
		h.chosenFor = a.Origin
	}
	return h.chosenServer
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
