package mcpserver

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byline-dev/byline/internal/app/bridge"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/internal/reconcile/runs"
	"github.com/byline-dev/byline/state"
)

const awaitDescription = "Wait for an outside run, such as a CI job, without polling. Register it here and do as the answer says: " +
	"where it can, byline wakes you once, when the run's source says that it has ended."

var errAwaitUnproved = errors.New("the call has no stamp that holds: byline's PreToolUse hook is missing or failed, or the call was altered. " +
	"Never supply _ arguments; run `byline runs add SOURCE RUN` instead, and ask the user to run `byline doctor`")

// offerAwait adds the tool for waiting, if the config has a source.
func (s *server) offerAwait(tools *mcp.Server) {
	cfg, err := config.Load(s.dir.Config())
	if err != nil || len(cfg.Sources) == 0 {
		return
	}
	var names []string
	for _, source := range cfg.Sources {
		names = append(names, source.Name)
	}
	type object = map[string]any
	tools.AddTool(&mcp.Tool{
		Name:        stamp.AwaitTool,
		Description: awaitDescription,
		InputSchema: object{
			"type": "object",
			"properties": object{
				"source": object{"type": "string", "enum": names, "description": "The system that does the run."},
				"run":    object{"type": "string", "description": "The run's id in that system."},
			},
			"required": []string{"source", "run"},
		},
		Meta:        mcp.Meta{"anthropic/alwaysLoad": true},
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
	}, s.handleAwait)
}

func (s *server) handleAwait(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	text, err := s.await(ctx, req.Params)
	if err != nil {
		s.log.Warn().Err(err).Msg("refused a wait")
		text = "Not waiting: " + plain.Line(err.Error()) + "."
	}
	return &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}

func (s *server) await(ctx context.Context, params *mcp.CallToolParamsRaw) (string, error) {
	h, err := s.open()
	if err != nil {
		return "", err
	}
	cfg, err := h.Config(ctx)
	if err != nil {
		return "", err
	}
	call, err := stamp.ParseAwait(adapters.ToolArguments(params.Arguments))
	if err != nil {
		return "", err
	}
	run, err := bridge.ParseRun(cfg, call.Source, call.Run)
	if err != nil {
		return "", err
	}
	agent, err := s.waiter(call, params.Meta)
	if err != nil {
		return "", err
	}
	defer h.Reconciler.Wake(reconcile.Webhooks)
	defer h.Reconciler.Wake(runs.Kind)
	return bridge.RegisterOwn(ctx, h, cfg, run, agent)
}

// waiter returns the agent that the hook stamped this very call for.
func (s *server) waiter(call stamp.Await, meta mcp.Meta) (state.Key, error) {
	key, err := home.LoadKey(s.dir)
	if err != nil {
		return state.Key{}, fmt.Errorf("%w (%w)", errAwaitUnproved, err)
	}
	callID, named := adapters.CallID(meta)
	if !call.Holds(key.Proofs()) || named && callID != any(call.Turn) {
		return state.Key{}, errAwaitUnproved
	}
	return state.ParseKey(call.Agent)
}
