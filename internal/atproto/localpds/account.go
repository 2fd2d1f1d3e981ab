package localpds

import (
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/mail"
	"strings"

	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/atproto/plc"
	"github.com/byline-dev/byline/internal/base/sqlite"
)

const (
	active      = "active"
	deactivated = "deactivated"
	deleted     = "deleted"

	minLabel    = 3
	maxLabel    = 18
	maxEmail    = 254
	maxPassword = 256
)

type account struct {
	id                  int64
	did, status, handle string
	password, key       []byte
	head                []byte // the signed commit
}

const selectAccount = `SELECT id, did, status, coalesce(handle, ''), password, key, head FROM accounts `

// scanAccount reads an account that never existed as a deleted one, since every
// answer is the same for both.
func scanAccount(row sqlite.Row) (*account, error) {
	a := &account{status: deleted}
	err := row.Scan(&a.id, &a.did, &a.status, &a.handle, &a.password, &a.key, &a.head)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return a, err
}

// find looks an account up by DID or handle.
func (c *call) find(name string) (*account, error) {
	if strings.HasPrefix(name, "did:") {
		return scanAccount(c.tx.QueryRow(c.ctx, selectAccount+`WHERE did = ?`, name))
	}
	return scanAccount(c.tx.QueryRow(c.ctx, selectAccount+`WHERE handle = ?`, strings.ToLower(name)))
}

func (c *call) findByEmail(email string) (*account, error) {
	return scanAccount(c.tx.QueryRow(c.ctx, selectAccount+`WHERE email = ?`, strings.ToLower(email)))
}

type signup struct{ Handle, Email, Password, InviteCode, DID string }

func (in signup) validate() error {
	if in.DID != "" {
		return unauthorized("The embedded server mints its own DIDs")
	}
	if _, err := syntax.ParseHandle(in.Handle); err != nil {
		return invalid("Invalid handle: %v", err)
	}
	label, ok := strings.CutSuffix(in.Handle, handleDomain)
	if !ok {
		return refuse("UnsupportedDomain", "A handle must end in %s", handleDomain)
	}
	if len(label) < minLabel || len(label) > maxLabel || strings.Contains(label, ".") {
		return refuse("InvalidHandle", "A handle must have %d to %d characters and no dot before %s", minLabel, maxLabel, handleDomain)
	}
	if address, err := mail.ParseAddress(in.Email); err != nil || address.Address != in.Email || len(in.Email) > maxEmail {
		return invalid("A valid email address is required")
	}
	if len(in.Password) > maxPassword {
		return invalid("The password is over %d bytes", maxPassword)
	}
	return nil
}

func createAccount(c *call) (any, error) {
	var in signup
	if err := c.input(&in); err != nil {
		return nil, err
	}
	if !c.handler.trusted && !matches(in.InviteCode, c.handler.options.InviteCode) {
		return nil, refuse("InvalidInviteCode", "This needs the embedded server's invite_code from config.toml")
	}
	in.Handle = strings.ToLower(in.Handle)
	in.Email = strings.ToLower(in.Email)
	if err := in.validate(); err != nil {
		return nil, err
	}
	a, err := c.register(in)
	if err != nil {
		return nil, err
	}
	if err := c.announce(a); err != nil {
		return nil, err
	}
	if err := c.commit(a, emptyTree(), nil); err != nil {
		return nil, err
	}
	if err := c.emitSync(a); err != nil {
		return nil, err
	}
	return c.startSession(a)
}

func (c *call) register(in signup) (*account, error) {
	key, err := atcrypto.GeneratePrivateKeyP256()
	if err != nil {
		return nil, err
	}
	did, g, err := plc.Mint(key, in.Handle, URL)
	if err != nil {
		return nil, err
	}
	genesis, err := json.Marshal(g)
	if err != nil {
		return nil, err
	}
	a := &account{did: did, status: active, handle: in.Handle, key: key.Bytes()}
	if in.Password != "" {
		a.password = digest(did + in.Password)
	}
	err = c.tx.QueryRow(c.ctx, `
		INSERT INTO accounts (did, status, genesis, handle, email, password, key) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING RETURNING id`,
		did, active, genesis, in.Handle, in.Email, a.password, a.key).Scan(&a.id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, invalid("Handle or email already taken: %s, %s", in.Handle, in.Email)
	}
	return a, err
}

func setStatus(status string) method {
	return func(c *call) (any, error) {
		a, err := c.caller()
		if err != nil || a.status == status {
			return nil, err
		}
		a.status = status
		if _, err := c.tx.Exec(c.ctx, `UPDATE accounts SET status = ? WHERE id = ?`, status, a.id); err != nil {
			return nil, err
		}
		if status != active {
			return nil, c.emitAccount(a)
		}
		if err := c.announce(a); err != nil {
			return nil, err
		}
		return nil, c.emitSync(a)
	}
}

func deleteAccount(c *call) (any, error) {
	if !c.admin() {
		return nil, unauthorized("This needs the embedded server's admin_password from config.toml")
	}
	var in struct{ DID syntax.DID }
	if err := c.input(&in); err != nil {
		return nil, err
	}
	if in.DID == "" {
		return nil, invalid("did is required")
	}
	a, err := c.find(in.DID.String())
	if err != nil || a.status == deleted {
		return nil, err
	}
	a.status = deleted
	err = execAll(c.ctx, c.tx, a.id,
		`UPDATE accounts SET status = 'deleted', handle = NULL, email = NULL, password = NULL, key = NULL, head = NULL WHERE id = ?`,
		`UPDATE sessions SET refresh_expires = min(refresh_expires, access_expires) WHERE account = ?`,
		`DELETE FROM nodes WHERE account = ?`,
		`DELETE FROM records WHERE account = ?`,
		`DELETE FROM events WHERE account = ?`)
	if err != nil {
		return nil, err
	}
	return nil, c.emitAccount(a)
}

var errAccountGone = &failure{status: http.StatusForbidden, Name: "AccountNotFound", Message: "The account was deleted"}
