package webhook

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/byline-dev/byline/internal/journal"
)

const (
	// maxFailures in a row disable an endpoint. Its events keep waiting.
	maxFailures              = 10
	firstBackoff, maxBackoff = 2 * time.Second, time.Hour
	// maxRetryAfter is the longest pause that an endpoint can ask for.
	maxRetryAfter = 24 * time.Hour
)

// refusal is an answer that is not a success.
type refusal struct {
	status     int
	retryAfter string
}

func (r refusal) Error() string {
	return fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status))
}

// pause reads Retry-After, which is a number of seconds or a date.
func (r refusal) pause(now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(r.retryAfter, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(r.retryAfter); err == nil {
		return min(date.Sub(now), maxRetryAfter)
	}
	return 0
}

// failure says what follows from an error, after a number of others in a row.
// The backoff quadruples with each of those.
func failure(err error, earlier int, now time.Time) journal.DeliveryFailure {
	backoff := min(firstBackoff<<(2*earlier), maxBackoff)
	f := journal.DeliveryFailure{Why: err, RetryAt: now.Add(backoff)}
	if answer, answered := errors.AsType[refusal](err); answered {
		f.Gone = answer.status == http.StatusGone
		if asked := answer.pause(now); asked > 0 {
			f.NotBefore = now.Add(asked)
			f.RetryAt = now.Add(max(asked, backoff))
		}
	}
	return f
}

// nextTry returns when the endpoint may be tried again. A person who is in a
// hurry skips byline's own backoff, but not a pause that the endpoint asked for.
func (s Status) nextTry(hurry bool) time.Time {
	at := s.RetryAt
	longest := maxBackoff
	if hurry {
		at = s.NotBefore
	}
	if !s.NotBefore.IsZero() {
		longest = maxRetryAfter
	}
	if time.Until(at) > longest { // the clock has gone back
		return time.Time{}
	}
	return at
}
