package journal

import (
	"context"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// Operator is the person's own account on one server, which vouches for their agents.
type Operator struct {
	DID             note.DID
	Server          string
	Name            string // as the config gives it
	Realm           string // the URL at creation, from which the password derives
	Handle          string
	Access, Refresh string
	Document        []byte
	Lost            bool // the server no longer has it
}

// Owner says whose agent one is, and on what it works.
type Owner struct {
	// Operator is the handle of the person who vouches for the agent, and whom it names.
	Operator    string   `json:"operator,omitempty"`
	OperatorDID note.DID `json:"operator_did,omitempty"`
	// Unconfirmed means that it names an operator who does not vouch for it.
	Unconfirmed bool `json:"operator_unconfirmed,omitempty"`
	// Team means that it is no agent of this home: it was read from a team's server.
	Team bool `json:"team,omitempty"`
}

const selectOperators = `SELECT did, server, name, realm, handle, access, refresh, document, lost FROM operators`

func scanOperator(row sqlite.Row) (o Operator, err error) {
	err = row.Scan(&o.DID, &o.Server, &o.Name, &o.Realm, &o.Handle, &o.Access, &o.Refresh, &o.Document, &o.Lost)
	return o, notFound(err)
}

// Operator returns the operator that has a DID.
func (j *Journal) Operator(ctx context.Context, did note.DID) (Operator, error) {
	return scanOperator(j.db.QueryRow(ctx, selectOperators+` WHERE did = ?`, did))
}

// OperatorsNamed returns the accounts of an operator's name, on any server that still has one.
func (j *Journal) OperatorsNamed(ctx context.Context, name string) ([]Operator, error) {
	return sqlite.All(ctx, j.db, scanOperator, selectOperators+` WHERE name = ? AND NOT lost`, name)
}

// SaveOperator adds an operator, or stores what has changed of it.
func (j *Journal) SaveOperator(ctx context.Context, o Operator) error {
	_, err := j.db.Exec(ctx, `INSERT INTO operators (did, server, name, realm, handle, access, refresh, document, lost) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (did) DO UPDATE SET server = excluded.server, access = excluded.access, refresh = excluded.refresh,
			document = coalesce(excluded.document, document), lost = excluded.lost`,
		o.DID, o.Server, o.Name, o.Realm, o.Handle, o.Access, o.Refresh, o.Document, o.Lost)
	return err
}
