// Package mcpserver is the vibescrobble MCP server. It trusts nothing in a
// call: when a hook is missing, slow or overridden, the model's own arguments
// arrive here.
package mcpserver

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/reconcile"
)

// schema advertises only what is the model's to give, and forbids nothing else,
// so that a client which validates still lets the stamp through.
const schema = `{
	"type": "object",
	"properties": {
		"text": {"type": "string", "description": "What you are doing or have found, in 1 to 256 characters."},
		"emoji": {"type": "string", "description": "One emoji that fits."}
	},
	"required": ["text"]
}`

type server struct {
	dir home.Dir
	log zerolog.Logger

	life    context.Context // of the work that goes on between calls
	workers sync.WaitGroup

	mu        sync.Mutex
	home      *app.Home
	stopTimer func() // of that home
}

// Serve runs on stdio until stdin or ctx ends, and leaves what is still owed to
// a detached sync. A broken home does not stop it: each call is told the cause.
func Serve(ctx context.Context, dir home.Dir, log zerolog.Logger) error {
	err := serve(ctx, dir, log, os.Stdin, os.Stdout)
	if dir.Exists() {
		if _, err := home.StartSync(dir); err != nil {
			log.Error().Err(err).Msg("owed work waits for the next sync")
		}
	}
	return err
}

func serve(ctx context.Context, dir home.Dir, log zerolog.Logger, in io.ReadCloser, out io.Writer) error {
	life, stop := context.WithCancel(ctx)
	s := &server{dir: dir, log: log, life: life}
	s.workers.Go(func() {
		if _, err := s.open(); err != nil && life.Err() == nil {
			log.Error().Err(err).Msg("notes will be refused")
		}
	})
	tools := mcp.NewServer(&mcp.Implementation{Name: "vibescrobble", Version: version.String()}, nil)
	tools.AddTool(&mcp.Tool{
		Name: "scrobble", Description: description(dir), InputSchema: json.RawMessage(schema),
		Meta:        mcp.Meta{"anthropic/alwaysLoad": true},
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)},
	}, s.handle)
	s.offerAwait(tools)
	err := tools.Run(ctx, newTransport(in, out, log))

	stop()
	s.workers.Wait()
	if s.home != nil {
		s.home.Close()
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// description is the scrobble tool's, which invites notes unless the session's folder is excluded.
// The hook is what refuses them there.
func description(dir home.Dir) string {
	cwd, _ := os.Getwd()
	if cfg, err := config.Load(dir.Config()); err == nil && cfg.Excludes(cwd) {
		return note.Excluded
	}
	return note.Nudge
}

// open returns the home, opening it and starting its timer at first use, and
// again if it has been deleted since.
func (s *server) open() (*app.Home, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.home != nil && !s.home.Replaced() {
		return s.home, nil
	}
	if s.home != nil {
		s.log.Warn().Msg("the home or its journal was deleted or replaced, and is opened again")
		s.stopTimer()
		s.home.Close()
		s.home = nil
	}
	if err := s.dir.Create(); err != nil {
		return nil, err
	}
	h, err := app.Open(s.life, s.dir, s.log)
	if err != nil {
		return nil, err
	}
	timer, stop := context.WithCancel(s.life)
	s.home = h
	s.stopTimer = stop
	s.workers.Go(func() { h.Reconciler.Run(timer, reconcile.Timer) })
	return h, nil
}
