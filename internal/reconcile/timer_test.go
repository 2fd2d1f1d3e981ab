package reconcile

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/home/config"
)

// failingOnce is work whose third pass fails.
type failingOnce struct{ routine []bool }

func (*failingOnce) Kind() Kind { return Accounts }

func (w *failingOnce) Do(_ context.Context, pass Pass) (time.Time, error) {
	w.routine = append(w.routine, pass.Routine)
	if len(w.routine) == 3 {
		return time.Time{}, errors.New("the server is down")
	}
	return time.Time{}, nil
}

func TestOnlyAPassThatNothingAskedForIsRoutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		work := &failingOnce{}
		noConfig := func(context.Context) (*config.Config, error) { return nil, nil }
		r := New(noConfig, zerolog.Nop(), work)
		ctx, cancel := context.WithTimeout(t.Context(), 4*Period)
		defer cancel()
		time.AfterFunc(3*Period+Period/2, func() { r.Wake(Accounts) })
		r.Run(ctx, Timer)
		// The first pass, two periods, a retry, a period, and one that was woken.
		if want := []bool{false, true, true, false, true, false}; !slices.Equal(work.routine, want) {
			t.Errorf("routine: %v, want %v", work.routine, want)
		}
	})
}
