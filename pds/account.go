package pds

import (
	"context"
	"errors"
	"io"
	"net/url"
	"sync"
)

// Account acts as one account. It is safe for concurrent use.
type Account struct {
	client        *Client
	did, password string
	save          func(Session)

	mu      sync.Mutex // held while renewing, so that concurrent calls renew once
	session Session
}

// Account returns the account s.DID. It refreshes expired tokens, and logs in
// with the password when they are empty, revoked or unknown. It passes new
// tokens to save, which may be nil and must not use the Account.
func (c *Client) Account(s Session, password string, save func(Session)) *Account {
	return &Account{client: c, did: s.DID, password: password, save: save, session: s}
}

// Create writes a record that must not exist with other content. Repeating it
// is harmless; different content under the same key gives [ErrRejected].
func (a *Account) Create(ctx context.Context, collection, rkey string, record any) error {
	return a.put(ctx, fields{"collection": collection, "rkey": rkey, "record": record, "swapRecord": nil})
}

// Put writes a record, replacing any under the same key.
func (a *Account) Put(ctx context.Context, collection, rkey string, record any) error {
	return a.put(ctx, fields{"collection": collection, "rkey": rkey, "record": record})
}

func (a *Account) put(ctx context.Context, body fields) error {
	body["repo"] = a.did
	return a.call(ctx, request{endpoint: "com.atproto.repo.putRecord", post: true, body: body}, func(r request) error {
		var out struct{ URI string }
		err := a.client.decode(ctx, r, &out)
		if err == nil && out.URI == "" {
			return r.garbled("it does not confirm the record")
		}
		return err
	})
}

// Remove deletes a record. One that is already gone is no error.
func (a *Account) Remove(ctx context.Context, collection, rkey string) error {
	body := fields{"repo": a.did, "collection": collection, "rkey": rkey}
	return a.procedure(ctx, request{endpoint: "com.atproto.repo.deleteRecord", post: true, body: body})
}

// Activate makes the account readable and writable again.
func (a *Account) Activate(ctx context.Context) error {
	return a.procedure(ctx, request{endpoint: "com.atproto.server.activateAccount", post: true})
}

// Deactivate hides the repository and stops writes, until [Account.Activate].
func (a *Account) Deactivate(ctx context.Context) error {
	return a.procedure(ctx, request{endpoint: "com.atproto.server.deactivateAccount", post: true, body: fields{}})
}

func (a *Account) procedure(ctx context.Context, r request) error {
	err := a.call(ctx, r, func(r request) error { return a.client.decode(ctx, r, nil) })
	// The reference PDS answers a deleted account's token with a plain 400 or 500.
	if errors.Is(err, errServerFault) || errors.Is(err, ErrRejected) {
		if _, gone := a.client.Status(ctx, a.did); errors.Is(gone, ErrNoAccount) {
			return gone
		}
	}
	return err
}

// Export writes the signed repository to w as a CAR file, even if the account
// is deactivated. After an error, w may hold part of it.
func (a *Account) Export(ctx context.Context, w io.Writer) error {
	r := request{endpoint: "com.atproto.sync.getRepo", query: url.Values{"did": {a.did}}, car: true, download: true}
	return a.call(ctx, r, func(r request) error { return a.client.send(ctx, r, w) })
}

// call sends r with the access token, and once more with a new one if that is refused.
func (a *Account) call(ctx context.Context, r request, send func(request) error) error {
	a.mu.Lock()
	s := a.session
	a.mu.Unlock()
	r.secrets = []string{a.password, s.Refresh}
	if s.Access != "" {
		if err := send(r.bearer(s.Access)); !errors.Is(err, ErrCredentials) || errors.Is(err, ErrTakenDown) {
			return err
		}
	}
	s, err := a.renew(ctx, s)
	if err != nil {
		return err
	}
	return send(r.bearer(s.Access))
}

func (a *Account) renew(ctx context.Context, stale Session) (Session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.session != stale {
		return a.session, nil
	}
	s, err := a.authenticate(ctx, stale.Refresh)
	if err != nil {
		return Session{}, err
	}
	a.session = s
	if a.save != nil {
		a.save(s)
	}
	return s, nil
}

func (a *Account) authenticate(ctx context.Context, refreshToken string) (Session, error) {
	if refreshToken != "" {
		r := request{endpoint: "com.atproto.server.refreshSession", post: true}.bearer(refreshToken)
		if s, err := a.client.session(ctx, r); s.DID == a.did || unavailable(err) || errors.Is(err, ErrTakenDown) {
			return s, err
		}
	}
	s, err := a.client.Login(ctx, a.did, a.password)
	if err == nil && s.DID != a.did {
		return Session{}, &UnavailableError{Err: errors.New("it logged in another account")}
	}
	// A wrong password and a missing account get the same answer.
	if errors.Is(err, ErrCredentials) {
		if _, gone := a.client.Status(ctx, a.did); errors.Is(gone, ErrNoAccount) || unavailable(gone) {
			return Session{}, gone
		}
	}
	return s, err
}
