package localpds

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"

	"github.com/byline-dev/byline/pds"
)

func TestRequestLimits(t *testing.T) {
	u := newFixture(t).user()
	put := func(record fields) string {
		return errorName(u.write("putRecord", fields{"rkey": "a", "record": record}))
	}
	u.f.equal("a large request", put(fields{"text": strings.Repeat("x", 999_000)}), nil)
	u.f.equal("too large", put(fields{"text": strings.Repeat("x", 1_000_000)}), "PayloadTooLarge")
	deep := fields{}
	for range 31 {
		deep = fields{"a": deep}
	}
	u.f.equal("32 levels", put(deep), nil)
	u.f.equal("33 levels", put(fields{"a": deep}), "InvalidRequest")
}

func TestSignupLimits(t *testing.T) {
	f := newFixture(t)
	signUp := func(email, password int) error {
		const domain = "@agents.invalid"
		_, err := f.client.CreateAccount(f.ctx, pds.Signup{
			Handle: "abc.test", Email: strings.Repeat("a", email-len(domain)) + domain, Password: strings.Repeat("p", password),
		})
		return err
	}
	f.equal("a long email is refused", errors.Is(signUp(255, 256), pds.ErrRejected), true)
	f.equal("a long password is refused", errors.Is(signUp(254, 257), pds.ErrRejected), true)
	f.equal("at the limits", signUp(254, 256), nil)
}

func TestTokensExpire(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	age := func(by time.Duration) {
		f.exec(`UPDATE sessions SET access_expires = access_expires - ?1, refresh_expires = refresh_expires - ?1`, int(by.Seconds()))
	}
	write := func() string { return errorName(u.write("putRecord", fields{"rkey": "a", "record": fields{}})) }
	age(time.Hour + 50*time.Minute)
	f.equal("within two hours", write(), nil)
	age(10 * time.Minute)
	f.equal("after two hours", write(), "ExpiredToken")

	api := atclient.NewAPIClient(f.url)
	api.Headers.Set("Authorization", "Bearer "+u.Refresh)
	age(90*24*time.Hour - 2*time.Hour)
	f.equal("after 90 days", errorName(nil, api.Post(f.ctx, "com.atproto.server.refreshSession", nil, nil)), "ExpiredToken")
}
