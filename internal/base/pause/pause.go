// Package pause sleeps in a way that a context can cut short.
package pause

import (
	"context"
	"time"
)

// For waits for d to pass. If ctx ends first, it returns the context's error.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
