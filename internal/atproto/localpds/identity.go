package localpds

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/byline-dev/byline/internal/atproto/plc"
	"github.com/byline-dev/byline/internal/base/sqlite"
)

func loadGenesis(ctx context.Context, q sqlite.Querier, did string) (g plc.Genesis, found bool, err error) {
	var stored []byte
	err = q.QueryRow(ctx, `SELECT genesis FROM accounts WHERE did = ?`, did).Scan(&stored)
	if errors.Is(err, sql.ErrNoRows) {
		return g, false, nil
	}
	if err == nil {
		err = json.Unmarshal(stored, &g)
	}
	return g, true, err
}

// resolveDID answers as a PLC directory does.
func resolveDID(c *call) (any, error) {
	did, log := strings.CutSuffix(c.request.URL.Path[1:], "/log")
	if strings.Contains(did, "/") {
		return nil, errNoRoute
	}
	g, found, err := loadGenesis(c.ctx, c.tx, did)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, &failure{status: http.StatusNotFound, Name: "NotFound", Message: "DID not registered"}
	case log:
		return []plc.Genesis{g}, nil
	}
	return g.Document(did, c.handler.options.URL), nil
}

func describeServer(c *call) (any, error) {
	return fields{"did": "did:web:localhost", "availableUserDomains": []string{handleDomain}, "inviteCodeRequired": !c.handler.trusted}, nil
}

func resolveHandle(c *call) (any, error) {
	handle := strings.ToLower(c.query.Get("handle"))
	a, err := c.find(handle)
	if err != nil {
		return nil, err
	}
	if a.status != active || a.handle != handle {
		return nil, refuse("HandleNotFound", "Unable to resolve handle")
	}
	return fields{"did": a.did}, nil
}

func describeRepo(c *call) (any, error) {
	a, err := c.public("repo")
	if err != nil {
		return nil, err
	}
	g, _, err := loadGenesis(c.ctx, c.tx, a.did)
	if err != nil {
		return nil, err
	}
	collections, err := sqlite.All(c.ctx, c.tx, sqlite.One[string],
		`SELECT DISTINCT substr(path, 1, instr(path, '/') - 1) FROM records WHERE account = ?`, a.id)
	return fields{
		"did": a.did, "handle": a.handle, "handleIsCorrect": true,
		"didDoc": g.Document(a.did, c.handler.options.URL), "collections": append([]string{}, collections...),
	}, err
}
