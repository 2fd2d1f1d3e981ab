package pds

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"

	"github.com/byline-dev/byline/internal/base/plain"
)

// A server's definite answers. Test for them with [errors.Is].
var (
	// ErrNoAccount means that the account was deleted or never existed.
	ErrNoAccount = errors.New("the server has no such account")
	// ErrDeactivated means that the call needs [Account.Activate] first.
	ErrDeactivated = errors.New("the account is deactivated")
	// ErrTakenDown means that the server's admin has taken the account down or
	// suspended it. It comes with ErrCredentials or ErrRejected.
	ErrTakenDown = errors.New("the account is taken down")
	// ErrCredentials means a wrong password, admin password or invite code.
	ErrCredentials = errors.New("the server refused the credentials")
	// ErrRejected means that the same request would be refused again.
	ErrRejected = errors.New("the server rejected the request")
)

// UnavailableError means that there was no definite answer: no reply, a server
// error, a rate limit, a redirect or something that is not XRPC. The request may
// or may not have taken effect.
type UnavailableError struct {
	RetryAfter time.Duration // how long the server asked to be left alone, or zero
	Err        error
}

// OfAccount reports whether the request that failed was one account's own, so
// that a rate limit on it may hold for no other.
func (e *UnavailableError) OfAccount() bool {
	_, ok := errors.AsType[accountLimit](e.Err)
	return ok
}

// accountLimit is a rate limit in answer to one account's request.
type accountLimit struct{ error }

func (e accountLimit) Unwrap() error { return e.error }

func (e *UnavailableError) Error() string { return fmt.Sprintf("the server is unavailable: %v", e.Err) }
func (e *UnavailableError) Unwrap() error { return e.Err }

var (
	errRateLimited = errors.New("rate limited")
	errServerFault = errors.New("it failed")
)

const (
	maxErrorText  = 300
	maxRetryAfter = 24 * time.Hour
)

// refusal turns an answer other than 200 into one of the package's errors.
func (r request) refusal(resp *http.Response) error {
	var body atclient.ErrorBody
	if json.NewDecoder(io.LimitReader(resp.Body, maxReply)).Decode(&body) != nil {
		body = atclient.ErrorBody{}
	}
	status := resp.StatusCode
	said := r.quote(strings.TrimSpace(fmt.Sprintf("HTTP %d %s %s", status, body.Name, body.Message)))
	if kind := definiteError(status, body.Name); kind != nil {
		if slices.Contains([]string{"AccountTakedown", "RepoTakendown", "RepoSuspended"}, body.Name) {
			kind = fmt.Errorf("%w: %w", kind, ErrTakenDown)
		}
		return fmt.Errorf("%w (%s: %s)", kind, r.endpoint.Name(), said)
	}
	err := fmt.Errorf("%s: %s", r.endpoint.Name(), said)
	switch {
	case status == http.StatusTooManyRequests:
		err = fmt.Errorf("%w (%w)", errRateLimited, err)
		if r.authorization != "" || r.endpoint.Name() == "createSession" {
			err = accountLimit{err}
		}
	case status == http.StatusInternalServerError:
		err = fmt.Errorf("%w (%w)", errServerFault, err)
	case status/100 == 3:
		err = fmt.Errorf("%w: redirects are not followed, so configure the server's own URL", err)
	}
	return &UnavailableError{RetryAfter: retryAfter(resp), Err: err}
}

// definiteError returns nil for an answer that a proxy or a passing fault could have given.
func definiteError(status int, name string) error {
	if status/100 != 4 || status == http.StatusTooManyRequests {
		return nil
	}
	switch name {
	case "RepoNotFound", "AccountNotFound":
		return ErrNoAccount
	case "RepoDeactivated", "AccountDeactivated":
		return ErrDeactivated
	case "InvalidInviteCode", "ExpiredToken", "InvalidToken":
		return ErrCredentials
	}
	// An XRPC error name is one word, unlike the "Bad Request" of a gateway.
	if name == "" || strings.Contains(name, " ") {
		return nil
	}
	switch status {
	case http.StatusUnauthorized:
		return ErrCredentials
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return ErrRejected
	}
	return nil
}

func retryAfter(resp *http.Response) time.Duration {
	var seconds int64
	header := resp.Header.Get("Retry-After")
	reset, _ := strconv.ParseInt(resp.Header.Get("Ratelimit-Reset"), 10, 64)
	if n, err := strconv.ParseInt(header, 10, 64); err == nil {
		seconds = n
	} else if date, err := http.ParseTime(header); err == nil {
		seconds = date.Unix() - time.Now().Unix()
	} else if resp.StatusCode == http.StatusTooManyRequests {
		// A PDS sends a Unix time here, and a gateway a number of seconds.
		if seconds = reset; reset > int64(maxRetryAfter.Seconds()) {
			seconds -= time.Now().Unix()
		}
	}
	return time.Duration(min(max(seconds, 0), int64(maxRetryAfter.Seconds()))) * time.Second
}

// quote makes text from the server fit for a message: short, inert and free of
// the request's credentials.
func (r request) quote(text string) string {
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(r.secrets), longestFirst) {
		if secret != "" {
			inJSON, _ := json.Marshal(secret)
			text = strings.NewReplacer(string(inJSON[1:len(inJSON)-1]), "[redacted]", secret, "[redacted]").Replace(text)
		}
	}
	if text = plain.Line(text); len(text) > maxErrorText {
		text = strings.ToValidUTF8(text[:maxErrorText], "") + "…"
	}
	return text
}

func (r request) garbled(why string) error {
	return &UnavailableError{Err: fmt.Errorf("%s: the answer is not usable: %s", r.endpoint.Name(), why)}
}

// networkError keeps its cause for errors.Is, but not the cause's text, which
// can quote what the server sent.
type networkError struct {
	text  string
	cause error
}

func (e networkError) Error() string { return e.text }
func (e networkError) Unwrap() error { return e.cause }

func (r request) unanswered(err error) error {
	return &UnavailableError{Err: networkError{r.quote(err.Error()), err}}
}
