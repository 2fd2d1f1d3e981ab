package team

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/pause"
	"github.com/byline-dev/byline/internal/home/outage"
	"github.com/byline-dev/byline/pds"
)

// runWithinLimits is run, held to the server's rate limits. With wait, it sits out short ones.
func (r *reader) runWithinLimits(ctx context.Context, wait bool) error {
	for pauses := 0; ; pauses++ {
		err := r.unlessLimited(ctx, r.run)
		if !wait || !isLimit(err) || !outage.WorthWaiting(limitLeft(err), pauses) {
			return err
		}
		if err := pause.For(ctx, limitLeft(err)); err != nil {
			return err
		}
	}
}

// unlessLimited reads, unless a rate limit is on file. It puts on file one that the reading meets.
func (r *reader) unlessLimited(ctx context.Context, read func(context.Context) error) error {
	if err := r.limitOnFile(); err != nil {
		return err
	}
	err := read(ctx)
	if isLimit(err) {
		outage.Mark(r.Dir, r.limitName(), outage.Outage{Reason: err.Error(), NotBefore: time.Now().Add(limitLeft(err))})
	}
	return err
}

// limitName is the name under which a limit on reading is kept, apart from those on writing.
func (r *reader) limitName() string { return outage.OfAccount(r.url, "team") }

// limitOnFile fails while the server has asked to be left alone.
func (r *reader) limitOnFile() error {
	whole, _ := outage.Recent(r.Dir, r.url)
	reading, _ := outage.Recent(r.Dir, r.limitName())
	for _, limit := range []outage.Outage{whole, reading} {
		if left := time.Until(limit.NotBefore); !limit.OnlyNew && left > 0 {
			until := limit.NotBefore.Local().Format(time.TimeOnly)
			return &pds.UnavailableError{RetryAfter: left, Err: fmt.Errorf("its rate limit puts off reading until %s", until)}
		}
	}
	return nil
}

// limitLeft returns how long the rate limit in an error lasts, or zero if it holds none.
func limitLeft(err error) time.Duration {
	if unavailable, ok := errors.AsType[*pds.UnavailableError](err); ok {
		return unavailable.RetryAfter
	}
	return 0
}

func isLimit(err error) bool { return limitLeft(err) > 0 }
