package process

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPauseEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		if err := Sleep(ctx, 2*time.Second); err != nil {
			t.Errorf("a pause that ends first gives %v", err)
		}
		if err := Sleep(ctx, 2*time.Second); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a pause that outlasts its context gives %v", err)
		}
	})
}
