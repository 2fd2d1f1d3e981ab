package journal

import (
	"context"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// AccountStatus is what a server has confirmed of an account.
type AccountStatus string

// The statuses of an account.
const (
	Pending AccountStatus = "pending"
	Opened  AccountStatus = "open"
	Closed  AccountStatus = "closed"
	Deleted AccountStatus = "deleted"
	// Imported stands for an agent that is known only from its transcript, and gets no account.
	Imported AccountStatus = "imported"
)

// Request is what a server may have been asked to do since it last confirmed an
// account's status. It is recorded before it is sent, so that after a crash it
// is made again or undone.
type Request string

// The requests.
const (
	Opening  Request = "open"
	Closing  Request = "close"
	Deleting Request = "delete"
)

// Account is an agent's account on one server.
type Account struct {
	ID              int64
	Agent           state.Key
	Server          string
	Realm           string // the URL at creation, from which the password derives
	Handle          string
	DID             note.DID
	Status          AccountStatus
	Doing           Request
	Parent          note.DID
	Described       string   // the facts in its self record
	NotOn           string   // a server that has said it does not hold it
	Takedown        string   // the server's words, while it has taken the account down
	Project         string   // the label in its self record
	Operator        note.DID // who has vouched for it
	OperatorName    string
	Unvouched       bool // vouching failed, and stays owed even once it is closed
	Access, Refresh string
	HasDocument     bool
	Pinned          bool
	ClosedAt        time.Time
	Policy          Policy
	Queued, Held    bool
	Withdrawing     bool // a retracted record is still to be deleted
}

// isGone reports whether the account is deleted, or its deletion has begun.
func (c Account) isGone() bool { return c.Status == Deleted || c.Doing == Deleting }

// These are worded as their partial indexes are, so that SQLite uses them.
const (
	waiting   = `status NOT IN ('', 'published') AND `
	unsettled = `status IN ('pending', 'open') OR doing != ''`
)

const selectAccounts = `SELECT id, agent, server, realm, handle, coalesce(did, ''), status, doing, parent, described, not_on, takedown,
	project, operator, coalesce((SELECT name FROM operators WHERE did = c.operator), ''), unvouched,
	access, refresh, document IS NOT NULL, pinned, closed_at, dir, checkout, root, teardown, retention,
	EXISTS (SELECT 1 FROM entries WHERE ` + waiting + `status = 'queued' AND did = c.did)
		OR EXISTS (SELECT 1 FROM entries WHERE ` + verdictQueued + ` AND did = c.did),
	EXISTS (SELECT 1 FROM entries WHERE ` + waiting + `status = 'held' AND did = c.did),
	EXISTS (SELECT 1 FROM withdrawals WHERE did = c.did) FROM accounts c`

func scanAccount(row sqlite.Row) (c Account, err error) {
	err = row.Scan(&c.ID, key{&c.Agent}, &c.Server, &c.Realm, &c.Handle, &c.DID, &c.Status, &c.Doing, &c.Parent, &c.Described, &c.NotOn, &c.Takedown,
		&c.Project, &c.Operator, &c.OperatorName, &c.Unvouched,
		&c.Access, &c.Refresh, &c.HasDocument, &c.Pinned, instant{&c.ClosedAt}, &c.Policy.Dir, &c.Policy.Checkout, &c.Policy.Root, &c.Policy.Teardown, &c.Policy.Retention,
		&c.Queued, &c.Held, &c.Withdrawing)
	c.Policy.Server = c.Server
	return c, notFound(err)
}

// Accounts returns an agent's accounts, deleted ones too, oldest first.
func (j *Journal) Accounts(ctx context.Context, agent state.Key) ([]Account, error) {
	return sqlite.All(ctx, j.db, scanAccount, selectAccounts+` WHERE agent = ? ORDER BY id`, agent.String())
}

// AccountsOn returns the accounts on a server that are not deleted.
func (j *Journal) AccountsOn(ctx context.Context, server string) ([]Account, error) {
	return sqlite.All(ctx, j.db, scanAccount, selectAccounts+` WHERE server = ? AND status != 'deleted'`, server)
}

// RemoteAccounts returns the accounts that exist on a server other than the embedded one.
func (j *Journal) RemoteAccounts(ctx context.Context) ([]Account, error) {
	return sqlite.All(ctx, j.db, scanAccount, selectAccounts+` WHERE server != ? AND status IN ('open', 'closed') ORDER BY server, id`, config.Embedded)
}

// Account returns the account that has a DID.
func (j *Journal) Account(ctx context.Context, did note.DID) (Account, error) {
	return scanAccount(j.db.QueryRow(ctx, selectAccounts+` WHERE did = ?`, did))
}

// Document returns an account's DID document, or nil if none was fetched.
func (j *Journal) Document(ctx context.Context, did note.DID) ([]byte, error) {
	return sqlite.One[[]byte](j.db.QueryRow(ctx, `SELECT document FROM accounts WHERE did = ?`, did))
}

// AddPendingAccount records that an account is about to be created, so that a lost reply
// cannot leave one that nobody knows of.
func (j *Journal) AddPendingAccount(ctx context.Context, agent state.Key, handle string, p Policy) error {
	_, err := j.db.Exec(ctx, `INSERT INTO accounts (agent, server, realm, handle, status, dir, checkout, root, teardown, retention)
		VALUES (?1, ?2, ?2, ?3, 'pending', ?4, ?5, ?6, ?7, ?8)`, agent.String(), p.Server, handle, p.Dir, p.Checkout, p.Root, p.Teardown, p.Retention)
	return err
}

// DropPendingAccount forgets a pending account that turned out not to exist.
func (j *Journal) DropPendingAccount(ctx context.Context, c Account) error {
	_, err := j.db.Exec(ctx, `DELETE FROM accounts WHERE id = ? AND did IS NULL`, c.ID)
	return err
}

// UpdateAccount stores what the holder of c's work lock has learned of it. A change
// of status is an event, and a deletion or takedown fails the notes that were waiting.
func (j *Journal) UpdateAccount(ctx context.Context, c Account) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		was, err := scanAccount(tx.QueryRow(ctx, selectAccounts+` WHERE id = ?`, c.ID))
		if err != nil {
			return err
		}
		if closes(was.Status, c.Status) {
			c.ClosedAt = time.Now()
		}
		if _, err := tx.Exec(ctx, `UPDATE accounts SET did = nullif(?, ''), status = ?, doing = ?, parent = ?, described = ?, takedown = ?,
			project = ?, operator = ?, unvouched = ?,
			closed_at = max(?, 0), root = ?, teardown = ?, retention = ? WHERE id = ?`,
			c.DID, c.Status, c.Doing, c.Parent, c.Described, c.Takedown, c.Project, c.Operator, c.Unvouched,
			c.ClosedAt.UnixMicro(), c.Policy.Root, c.Policy.Teardown, c.Policy.Retention, c.ID); err != nil {
			return err
		}
		return followUp(ctx, tx, was, c)
	})
}

// closes reports whether a change of status is an account's closing.
func closes(was, now AccountStatus) bool {
	if now == Deleted {
		return was == Opened
	}
	return now == Closed && was != Closed
}

// followUp does what a change to an account means for its tokens, its entries and the webhooks.
func followUp(ctx context.Context, tx *sqlite.Tx, was, now Account) error {
	if was.DID == "" && now.DID != "" {
		if err := keepNewAccount(ctx, tx, now); err != nil {
			return err
		}
	}
	if now.Status == Deleted {
		if _, err := tx.Exec(ctx, `UPDATE accounts SET access = '', refresh = '' WHERE id = ?`, now.ID); err != nil {
			return err
		}
		if err := failQueued(ctx, tx, now.DID, accountGone); err != nil {
			return err
		}
	} else if now.Takedown != "" {
		if err := failQueued(ctx, tx, now.DID, now.Takedown); err != nil {
			return err
		}
	}
	facts := Facts{DID: now.DID, Parent: now.Parent}
	switch {
	case was.Status != Opened && now.Status == Opened:
		return emit(ctx, tx, NewEvent(config.AgentOpened, "", facts))
	case was.Status == Opened && now.Status != Opened:
		return emit(ctx, tx, NewEvent(config.AgentClosed, "", facts))
	}
	return nil
}

// keepNewAccount stores a new account's tokens, and gives its DID to the answers that its agent gave before it.
func keepNewAccount(ctx context.Context, tx *sqlite.Tx, c Account) error {
	if _, err := tx.Exec(ctx, `UPDATE accounts SET access = ?, refresh = ? WHERE id = ?`, c.Access, c.Refresh, c.ID); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE entries SET did = ? WHERE agent = ? AND did = '' AND kind = 'answer'`, c.DID, c.Agent.String())
	return err
}

// failQueued gives up the notes and verdicts that wait to be published under a DID.
func failQueued(ctx context.Context, tx *sqlite.Tx, did note.DID, why string) error {
	if _, err := tx.Exec(ctx, `UPDATE entries SET status = 'failed', failure = ? WHERE `+waiting+`status = 'queued' AND did = ?`, why, did); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE entries SET shared = 'done' WHERE `+verdictQueued+` AND did = ?`, did)
	return err
}

const accountGone = "its account is no longer on the server"

// MarkNotOn records that a server does not hold an account.
func (j *Journal) MarkNotOn(ctx context.Context, c Account, server string) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET not_on = ? WHERE id = ?`, server, c.ID)
	return err
}

// Move records a new URL for an account's server.
func (j *Journal) Move(ctx context.Context, c Account, server string) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET server = ?, not_on = '' WHERE id = ?`, server, c.ID)
	return err
}

// SaveTokens stores a session's tokens.
func (j *Journal) SaveTokens(ctx context.Context, c Account, access, refresh string) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET access = ?, refresh = ? WHERE id = ?`, access, refresh, c.ID)
	return err
}

// SaveDocument stores a DID document, which an export needs after the account is gone.
func (j *Journal) SaveDocument(ctx context.Context, c Account, document []byte) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET document = ? WHERE id = ?`, document, c.ID)
	return err
}

// BeginDeletion starts to delete a closed account, unless it is pinned or a
// note waits for it. From then on its notes are refused.
func (j *Journal) BeginDeletion(ctx context.Context, c Account) (bool, error) {
	n, err := j.db.Exec(ctx, `UPDATE accounts SET doing = 'delete' WHERE id = ? AND status = 'closed' AND doing IN ('', 'delete') AND NOT pinned
		AND NOT EXISTS (SELECT 1 FROM entries WHERE `+waiting+`status IN ('queued', 'held') AND did = accounts.did)
		AND NOT EXISTS (SELECT 1 FROM entries WHERE `+verdictQueued+` AND did = accounts.did)`, c.ID)
	return n == 1, err
}

// Pin keeps an account from deletion and its history from pruning, or lets go.
func (j *Journal) Pin(ctx context.Context, did note.DID, pinned bool) error {
	n, err := j.db.Exec(ctx, `UPDATE accounts SET pinned = ? WHERE did = ? AND doing != 'delete'`, pinned, did)
	if err != nil {
		return err
	}
	if n == 0 && pinned {
		return fmt.Errorf("%s is being deleted: run `byline sync`, then pin it again to keep its local history", did)
	}
	return nil
}

// Unsettled lists the agents with an account that is not quietly closed or
// deleted, or with a note to publish, a record to delete or a vouch to make.
func (j *Journal) Unsettled(ctx context.Context) ([]state.Key, error) {
	return sqlite.All(ctx, j.db, scanKey, `SELECT agent FROM accounts INDEXED BY accounts_unsettled WHERE `+unsettled+`
		UNION SELECT agent FROM entries INDEXED BY entries_waiting WHERE `+waiting+`status = 'queued'
		UNION SELECT agent FROM entries INDEXED BY entries_verdicts_queued WHERE `+verdictQueued+`
		UNION SELECT agent FROM accounts INDEXED BY accounts_unvouched WHERE unvouched AND status != 'deleted'
		UNION SELECT agent FROM withdrawals CROSS JOIN accounts USING (did)`)
}
