package team

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/pds"
)

// runWithinLimits is run, held to the server's rate limits. With wait, it sits out short ones.
func (r *reader) runWithinLimits(ctx context.Context, wait bool) error {
	for pauses := 0; ; pauses++ {
		err := r.unlessLimited(ctx, r.run)
		if !wait || !isLimit(err) || !home.WorthWaiting(limitLeft(err), pauses) {
			return err
		}
		if err := process.Sleep(ctx, limitLeft(err)); err != nil {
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
		home.MarkOutage(r.Dir, r.limitName(), home.Outage{Reason: err.Error(), NotBefore: time.Now().Add(limitLeft(err))})
	}
	return err
}

// limitName is the name under which a limit on reading is kept, apart from those on writing.
func (r *reader) limitName() string { return home.AccountOnServer(r.url, "team") }

// limitOnFile fails while the server has asked to be left alone.
func (r *reader) limitOnFile() error {
	whole, _ := home.RecentOutage(r.Dir, r.url)
	reading, _ := home.RecentOutage(r.Dir, r.limitName())
	for _, limit := range []home.Outage{whole, reading} {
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
