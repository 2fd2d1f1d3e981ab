package localpds

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"errors"
	"strings"
	"time"
)

const (
	accessLife  = 2 * time.Hour
	refreshLife = 90 * 24 * time.Hour
	// A used refresh token works a while longer, as its reply may have been lost.
	refreshGrace = 2 * time.Hour
	// tokenPrefix lets a secret scanner recognise a token.
	tokenPrefix = "byline_token_"
)

// digest hashes a token or a password. A slow hash protects secrets that can be
// guessed; tokens are random, and byline derives passwords of 256 bits.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// matches is false for everything when no secret is set.
func matches(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare(digest(given), digest(secret)) == 1
}

func (c *call) admin() bool {
	user, password, _ := c.request.BasicAuth()
	return c.handler.trusted || user == "admin" && matches(password, c.handler.options.AdminPassword)
}

func (c *call) token() string {
	token, _ := strings.CutPrefix(c.request.Header.Get("Authorization"), "Bearer ")
	return token
}

// caller returns the account whose access token came with the request.
func (c *call) caller() (*account, error) {
	return c.bearer(`SELECT account, access_expires FROM sessions WHERE access = ?`)
}

func (c *call) bearer(lookup string) (*account, error) {
	if c.token() == "" {
		return nil, unauthorized("This needs the account's token")
	}
	var id, expires int64
	switch err := c.tx.QueryRow(c.ctx, lookup, digest(c.token())).Scan(&id, &expires); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, refuse("InvalidToken", "Token could not be verified")
	case err != nil:
		return nil, err
	case expires <= time.Now().Unix():
		return nil, refuse("ExpiredToken", "Token has expired")
	}
	a, err := scanAccount(c.tx.QueryRow(c.ctx, selectAccount+`WHERE id = ?`, id))
	if err == nil && a.status == deleted {
		err = errAccountGone
	}
	return a, err
}

func (a *account) describe() fields {
	out := fields{"did": a.did, "active": a.status == active}
	if a.status != active {
		out["status"] = a.status
	}
	return out
}

func (c *call) startSession(a *account) (any, error) {
	access := tokenPrefix + rand.Text()
	refresh := tokenPrefix + rand.Text()
	now := time.Now()
	_, err := c.tx.Exec(c.ctx, `INSERT INTO sessions VALUES (?, ?, ?, ?, ?)`,
		digest(access), digest(refresh), a.id, now.Add(accessLife).Unix(), now.Add(refreshLife).Unix())
	out := a.describe()
	out["handle"] = a.handle
	out["accessJwt"] = access
	out["refreshJwt"] = refresh
	return out, err
}

func createSession(c *call) (any, error) {
	var in struct{ Identifier, Password string }
	if err := c.input(&in); err != nil {
		return nil, err
	}
	find := c.find
	if strings.Contains(in.Identifier, "@") {
		find = c.findByEmail
	}
	a, err := find(in.Identifier)
	if err != nil {
		return nil, err
	}
	if subtle.ConstantTimeCompare(digest(a.did+in.Password), a.password) != 1 {
		return nil, unauthorized("Invalid identifier or password")
	}
	return c.startSession(a)
}

func getSession(c *call) (any, error) {
	a, err := c.caller()
	if err != nil {
		return nil, err
	}
	out := a.describe()
	out["handle"] = a.handle
	return out, nil
}

func refreshSession(c *call) (any, error) {
	a, err := c.expireRefreshToken(refreshGrace)
	if err != nil {
		return nil, err
	}
	return c.startSession(a)
}

func deleteSession(c *call) (any, error) {
	_, err := c.expireRefreshToken(0)
	return nil, err
}

// expireRefreshToken makes the request's refresh token expire within grace.
func (c *call) expireRefreshToken(grace time.Duration) (*account, error) {
	a, err := c.bearer(`SELECT account, refresh_expires FROM sessions WHERE refresh = ?`)
	if err != nil {
		return nil, err
	}
	_, err = c.tx.Exec(c.ctx, `UPDATE sessions SET refresh_expires = min(refresh_expires, ?) WHERE refresh = ?`,
		time.Now().Add(grace).Unix(), digest(c.token()))
	return a, err
}
