package app

import (
	"context"
	"io/fs"
	"os"

	"github.com/byline-dev/byline/internal/home/config"
)

// loadedConfig is a config, and its file as that was just before it was read.
type loadedConfig struct {
	config *config.Config
	file   fs.FileInfo // nil if there was none
}

// Config reads the config as it is now, and tells the journal of its webhooks.
// Read it once for each request: the work that follows uses the same reading.
func (h *Home) Config(ctx context.Context) (*config.Config, error) {
	if h.Replaced() {
		return nil, ErrReplaced
	}
	file := h.configFile()
	cfg, err := config.Load(h.Dir.Config())
	if err == nil || h.Journal.Scanner().Known == nil { // under a bad config, the last known secrets stand
		h.Journal.SetSecrets(OwnSecrets(h.Dir, cfg))
	}
	if err == nil {
		err = h.Journal.Subscribe(ctx, cfg.Webhooks)
	}
	if err != nil {
		h.lastLoaded.Store(nil)
		return nil, err
	}
	h.lastLoaded.Store(&loadedConfig{cfg, file})
	return cfg, nil
}

// currentConfig returns the last reading, unless the file has changed since. So
// no account is created or deleted under a config that a person has replaced.
func (h *Home) currentConfig(ctx context.Context) (*config.Config, error) {
	if last := h.lastLoaded.Load(); last != nil && unchanged(last.file, h.configFile()) && !h.Replaced() {
		return last.config, nil
	}
	return h.Config(ctx)
}

// configFile describes the config's file or, if it is a broken link, that link.
func (h *Home) configFile() fs.FileInfo {
	file, err := os.Stat(h.Dir.Config())
	if err != nil {
		file, _ = os.Lstat(h.Dir.Config())
	}
	return file
}

func unchanged(was, now fs.FileInfo) bool {
	if was == nil || now == nil {
		return was == now
	}
	return os.SameFile(was, now) && was.ModTime().Equal(now.ModTime()) && was.Size() == now.Size()
}
