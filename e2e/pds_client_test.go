//go:build e2e

package e2e

import (
	"errors"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

func TestClientAgainstTheReferencePDS(t *testing.T) {
	t.Parallel()
	ref := pdstest.StartReference(t, pdstest.ReferenceOptions{Invites: true, RateLimits: true})
	pdstest.Run(t, pdstest.Server{
		URL: ref.URL, AdminPassword: ref.AdminPassword,
		Invite: func() string { return ref.Invite(1) },
		Expire: func(s pds.Session) pds.Session {
			s.Access = ref.Expired(s.Access)
			return s
		},
	})
	client := testbed.Must(pds.New(ref.URL, nil))

	t.Run("a spent invite makes no other account", func(t *testing.T) {
		code := ref.Invite(1)
		testbed.Must(client.CreateAccount(t.Context(), pdstest.Signup(code)))
		if _, err := client.CreateAccount(t.Context(), pdstest.Signup(code)); !errors.Is(err, pds.ErrCredentials) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("its own rate limit says how long to wait", func(t *testing.T) {
		var logins errgroup.Group
		for range 31 { // it allows 30 in five minutes
			logins.Go(func() error {
				if _, err := client.Login(t.Context(), "nobody.test", "wrong"); !errors.Is(err, pds.ErrCredentials) {
					return err
				}
				return nil
			})
		}
		err := logins.Wait()
		if limited, ok := errors.AsType[*pds.UnavailableError](err); !ok || limited.RetryAfter <= 0 || limited.RetryAfter > 5*time.Minute {
			t.Errorf("got %#v", err)
		}
	})
}
