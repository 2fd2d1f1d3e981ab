package localpds

import (
	"database/sql"
	"errors"
	"strings"

	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// namedAccount returns the account that a query parameter names, unless it is gone.
func (c *call) namedAccount(param string) (*account, error) {
	name := c.query.Get(param)
	if _, err := syntax.ParseAtIdentifier(name); err != nil {
		return nil, invalid("%s must be a DID or a handle", param)
	}
	a, err := c.find(name)
	if err == nil && a.status == deleted {
		err = refuse("RepoNotFound", "Could not find repo: %s", name)
	}
	return a, err
}

// public is hosted, but a deactivated account is for its owner and the admin only.
func (c *call) public(param string) (*account, error) {
	a, err := c.namedAccount(param)
	if err != nil || a.status == active {
		return a, err
	}
	if _, _, basic := c.request.BasicAuth(); basic && c.admin() {
		return a, nil
	} else if !basic && c.token() != "" {
		if caller, err := c.caller(); err != nil || caller.id == a.id {
			return a, err
		}
	}
	return nil, refuse("RepoDeactivated", "Repo has been deactivated: %s", a.did)
}

func (c *call) recordPath() (string, error) {
	path := c.query.Get("collection") + "/" + c.query.Get("rkey")
	if _, _, err := syntax.ParseRepoPath(path); err != nil {
		return "", invalid("Invalid collection or rkey: %v", err)
	}
	return path, nil
}

// recordBlock returns nil for a record that does not exist.
func (c *call) recordBlock(a *account, path string) (block []byte, err error) {
	err = c.tx.QueryRow(c.ctx, `SELECT data FROM records WHERE account = ? AND path = ?`, a.id, path).Scan(&block)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return block, err
}

type recordView struct {
	URI   string `json:"uri"`
	CID   string `json:"cid"`
	Value fields `json:"value"`
}

func (a *account) view(path string, block []byte) (recordView, error) {
	value, err := atdata.UnmarshalCBOR(block)
	return recordView{URI: a.uri(path), CID: cidOf(block).String(), Value: value}, err
}

func getRecord(c *call) (any, error) {
	a, err := c.public("repo")
	if err != nil {
		return nil, err
	}
	path, err := c.recordPath()
	if err != nil {
		return nil, err
	}
	block, err := c.recordBlock(a, path)
	if err != nil {
		return nil, err
	}
	if version := c.query.Get("cid"); block == nil || version != "" && version != cidOf(block).String() {
		return nil, refuse("RecordNotFound", "Could not locate record: %s", a.uri(path))
	}
	return a.view(path, block)
}

// listRecords pages through a collection, from its highest key unless reversed.
func listRecords(c *call) (any, error) {
	a, err := c.public("repo")
	if err != nil {
		return nil, err
	}
	collection, err := syntax.ParseNSID(c.query.Get("collection"))
	if err != nil {
		return nil, invalid("Invalid collection: %v", err)
	}
	limit, err := c.limit(50, 100)
	if err != nil {
		return nil, err
	}
	prefix := collection.String() + "/"
	cursor := c.query.Get("cursor")
	after := prefix
	before := prefix + "\x7f"
	order := "DESC"
	if c.query.Get("reverse") == "true" {
		after = prefix + cursor
		order = "ASC"
	} else if cursor != "" {
		before = prefix + cursor
	}
	scan := func(row sqlite.Row) (recordView, error) {
		var path string
		var block []byte
		if err := row.Scan(&path, &block); err != nil {
			return recordView{}, err
		}
		cursor = strings.TrimPrefix(path, prefix)
		return a.view(path, block)
	}
	records, err := sqlite.All(c.ctx, c.tx, scan,
		`SELECT path, data FROM records WHERE account = ? AND path > ? AND path < ? ORDER BY path `+order+` LIMIT ?`, a.id, after, before, limit)
	out := fields{"records": append([]recordView{}, records...)}
	if len(records) == limit {
		out["cursor"] = cursor
	}
	return out, err
}
