package importer

import (
	"context"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
)

// Stats returns the figures of each group, over imported and live sessions.
func Stats(ctx context.Context, h *app.Home, by journal.Grouping, since time.Time) ([]journal.Stats, error) {
	cfg, err := h.Config(ctx)
	if err != nil {
		return nil, err
	}
	if err := updateTokens(ctx, h.Journal, cfg); err != nil {
		return nil, err
	}
	return h.Journal.Stats(ctx, by, since)
}

// updateTokens reads the tokens and the costs of the sessions that the hook has seen.
func updateTokens(ctx context.Context, j *journal.Journal, cfg *config.Config) error {
	transcripts, err := j.HookedTranscripts(ctx)
	if err != nil {
		return err
	}
	histories := map[harness.Name]harness.History{}
	for _, history := range adapters.Histories() {
		histories[history.Name()] = history
	}
	var sources []source
	for _, t := range transcripts {
		history := histories[t.Harness]
		if history == nil || !filepath.IsAbs(t.Path) {
			continue
		}
		if len(sources) == 0 || sources[len(sources)-1].ID != t.Agent.Session() {
			sources = append(sources, source{PastSession: harness.PastSession{ID: t.Agent.Session()}, history: history})
		}
		s := &sources[len(sources)-1]
		s.Files = append(s.Files, t.Path)
		if t.Agent.Agent() == "" {
			s.Files = append(s.Files, harness.SubagentFiles(t.Path, s.ID)...)
		}
	}
	im := &job{journal: j, config: cfg}
	return im.run(ctx, sources)
}
