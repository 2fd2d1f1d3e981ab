package localpds

import (
	"encoding/json"
	"net/http"
	"strings"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/repo"
	"github.com/bluesky-social/indigo/atproto/syntax"
	lexutil "github.com/bluesky-social/indigo/lex/util"
	"github.com/ipfs/go-cid"
)

// write is a request to change one record.
type write struct {
	Repo       string
	Collection syntax.NSID
	RKey       syntax.RecordKey
	Record     json.RawMessage
	Validate   bool
	SwapCommit string
	SwapRecord json.RawMessage // absent: anything may be there; null: nothing may

	account *account
}

func (c *call) readWrite() (*write, error) {
	a, err := c.caller()
	if err != nil {
		return nil, err
	}
	w := &write{account: a}
	switch err := c.input(w); {
	case err != nil:
		return nil, err
	case w.Repo != a.did && !strings.EqualFold(w.Repo, a.handle):
		return nil, unauthorized("The token is for another repository")
	case a.status != active:
		return nil, &failure{status: http.StatusUnauthorized, Name: "AccountDeactivated", Message: "Account is deactivated"}
	case w.SwapCommit != "" && w.SwapCommit != cidOf(a.head).String():
		return nil, refuse("InvalidSwap", "Commit was at %s", cidOf(a.head))
	}
	return w, nil
}

var clock = syntax.NewTIDClock(0)

func createRecord(c *call) (any, error) {
	w, err := c.readWrite()
	if err != nil {
		return nil, err
	}
	if w.RKey == "" {
		w.RKey = syntax.RecordKey(clock.Next())
	}
	w.SwapRecord = json.RawMessage("null")
	return c.put(w)
}

func putRecord(c *call) (any, error) {
	w, err := c.readWrite()
	if err != nil {
		return nil, err
	}
	return c.put(w)
}

func deleteRecord(c *call) (any, error) {
	w, err := c.readWrite()
	if err != nil {
		return nil, err
	}
	return c.apply(w, nil)
}

func (c *call) put(w *write) (any, error) {
	if w.Validate {
		return nil, invalid("Unknown lexicon type: %s", w.Collection)
	}
	record, err := atdata.UnmarshalJSON(w.Record)
	if err != nil || w.Record[0] != '{' {
		return nil, invalid("The record must be an object of atproto data: %v", err)
	}
	if depth(record) > atdata.MAX_CBOR_NESTED_LEVELS {
		return nil, invalid("The record is nested more than %d deep", atdata.MAX_CBOR_NESTED_LEVELS)
	}
	if kind, ok := record["$type"]; ok && kind != w.Collection.String() {
		return nil, invalid("Invalid $type: expected %s", w.Collection)
	}
	record["$type"] = w.Collection.String()
	block, err := atdata.MarshalCBOR(record)
	if err != nil || len(block) > maxRequest {
		return nil, invalid("The record cannot be encoded in %d bytes: %v", maxRequest, err)
	}
	out, err := c.apply(w, block)
	if err != nil {
		return nil, err
	}
	out["uri"] = w.account.uri(w.path())
	out["cid"] = cidOf(block).String()
	out["validationStatus"] = "unknown"
	return out, nil
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			deepest = max(deepest, depth(child))
		}
	case []any:
		for _, child := range value {
			deepest = max(deepest, depth(child))
		}
	default:
		return 0
	}
	return deepest + 1
}

func (w *write) path() string { return w.Collection.String() + "/" + w.RKey.String() }

func (a *account) uri(path string) string { return "at://" + a.did + "/" + path }

// apply makes block the record, or deletes it if block is nil. A write that
// changes nothing succeeds without a commit whatever its swapRecord, which is
// what makes a retry after a lost reply harmless.
func (c *call) apply(w *write, block []byte) (fields, error) {
	if w.Collection == "" || w.RKey == "" {
		return nil, invalid("collection and rkey are required")
	}
	a := w.account
	path := w.path()
	t, err := c.loadTree(a, path)
	if err != nil {
		return nil, err
	}
	var value *cid.Cid
	if block != nil {
		value = new(cidOf(block))
	}
	op, err := repo.ApplyOp(&t.Tree, path, value)
	if err != nil {
		return nil, err
	}
	if !op.IsCreate() && !op.IsUpdate() && !op.IsDelete() {
		return fields{}, nil
	}
	was := "null"
	if op.Prev != nil {
		was = `"` + op.Prev.String() + `"`
	}
	if w.SwapRecord != nil && string(w.SwapRecord) != was {
		return nil, refuse("InvalidSwap", "Record was at %s", was)
	}
	if err := c.record(a, t, op, block); err != nil {
		return nil, err
	}
	latest, err := a.latest()
	return fields{"commit": latest}, err
}

// record stores and commits an operation that t already reflects.
func (c *call) record(a *account, t *tree, op *repo.Operation, block []byte) error {
	change := &comatproto.SyncSubscribeRepos_RepoOp{Action: "update", Path: op.Path, Cid: (*lexutil.LexLink)(op.Value), Prev: (*lexutil.LexLink)(op.Prev)}
	ops := []*comatproto.SyncSubscribeRepos_RepoOp{change}
	if op.IsDelete() {
		change.Action = "delete"
		if _, err := c.tx.Exec(c.ctx, `DELETE FROM records WHERE account = ? AND path = ?`, a.id, op.Path); err != nil {
			return err
		}
		return c.commit(a, t, ops)
	}
	if op.IsCreate() {
		change.Action = "create"
	}
	if _, err := c.tx.Exec(c.ctx, `INSERT OR REPLACE INTO records VALUES (?, ?, ?)`, a.id, op.Path, block); err != nil {
		return err
	}
	return c.commit(a, t, ops, block)
}
