package serve

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/bridge"
	"github.com/byline-dev/byline/internal/home/config"
)

// startBridge opens the listener for hints, if the options ask for one. It shares
// no handler with the page or the PDS, so a tunnel to it exposes neither.
func startBridge(ctx context.Context, h *app.Home, cfg *config.Config, o Options) (stop func(), err error) {
	if o.Bridge == "" {
		return func() {}, nil
	}
	if !slices.ContainsFunc(cfg.Sources, func(s config.Source) bool { return s.Secret != "" }) {
		h.Log.Warn().Msg("the bridge has no route until a [[source]] has a secret")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Bridge)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --bridge", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { bridge.Listen(ctx, h, listener) })
	o.BridgeReady(listener.Addr())
	return func() {
		cancel()
		running.Wait()
	}, nil
}
