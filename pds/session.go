package pds

import (
	"context"
	"errors"
	"strings"

	"github.com/bluesky-social/indigo/atproto/syntax"
)

// Session is an account's identity and tokens. Access and Refresh are secrets.
type Session struct{ DID, Handle, Access, Refresh string }

// Signup describes a new account. InviteCode may be empty.
type Signup struct{ Handle, Email, Password, InviteCode string }

// CreateAccount makes an account, or adopts the one that has this handle and
// password, even if it is deactivated. So repeating it never makes a second.
func (c *Client) CreateAccount(ctx context.Context, s Signup) (Session, error) {
	body := fields{"handle": s.Handle, "email": s.Email, "password": s.Password}
	if s.InviteCode != "" {
		body["inviteCode"] = s.InviteCode
	}
	session, err := c.session(ctx, request{
		endpoint: "com.atproto.server.createAccount", post: true, body: body,
		secrets: []string{s.Password, s.InviteCode},
	})
	if err == nil || errors.Is(err, errRateLimited) || ctx.Err() != nil {
		return session, err
	}
	// An account that exists already shows as a 400, a 500, a spent invite or
	// silence. Only logging in tells those from their other causes.
	session, loginErr := c.Login(ctx, s.Handle, s.Password)
	if loginErr == nil || unavailable(loginErr) {
		return session, loginErr
	}
	return Session{}, err
}

// Login starts a session. The identifier is a DID, a handle or an email address.
func (c *Client) Login(ctx context.Context, identifier, password string) (Session, error) {
	return c.session(ctx, request{
		endpoint: "com.atproto.server.createSession", post: true,
		body: fields{"identifier": identifier, "password": password}, secrets: []string{password},
	})
}

// maxDID keeps a DID within the length of a file name.
const maxDID = 200

func (c *Client) session(ctx context.Context, r request) (Session, error) {
	var out struct {
		DID                   syntax.DID
		Handle                syntax.Handle
		AccessJwt, RefreshJwt string
	}
	if err := c.decode(ctx, r, &out); err != nil {
		return Session{}, err
	}
	method := out.DID.Method()
	knownMethod := method == "plc" || method == "web"
	if !knownMethod || len(out.DID) > maxDID || strings.Contains(out.DID.String(), "..") {
		return Session{}, r.garbled("it lacks a valid DID")
	}
	if out.Handle == "" || out.AccessJwt == "" || out.RefreshJwt == "" {
		return Session{}, r.garbled("it lacks a handle or a token")
	}
	return Session{DID: out.DID.String(), Handle: out.Handle.String(), Access: out.AccessJwt, Refresh: out.RefreshJwt}, nil
}

func unavailable(err error) bool {
	_, ok := errors.AsType[*UnavailableError](err)
	return ok
}
