package pds

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Listed is an account in a server's list of its repositories.
type Listed struct {
	DID, Rev string
	Active   *bool  // nil means active
	Status   string // why it is not: "deactivated", "takendown" or the like
}

// Repos returns a page of the server's repositories, and the cursor for the next
// page, which is empty after the last. The first page has no cursor.
func (c *Client) Repos(ctx context.Context, cursor string) (repos []Listed, next string, err error) {
	var out struct {
		Repos  []Listed
		Cursor string
	}
	r := request{endpoint: "com.atproto.sync.listRepos", query: url.Values{"limit": {"1000"}}}
	if cursor != "" {
		r.query.Set("cursor", cursor)
	}
	if err := c.decode(ctx, r, &out); err != nil {
		return nil, "", err
	}
	switch {
	case out.Repos == nil:
		return nil, "", r.garbled("it lacks the list")
	case len(out.Repos) == 0:
		return nil, "", nil
	case out.Cursor != "" && out.Cursor == cursor:
		return nil, "", r.garbled("it repeats a page")
	}
	return out.Repos, out.Cursor, nil
}

// Describe returns an active account's DID document, as JSON, and its handle.
// That is the one that the server keeps unique, whatever the document says.
func (c *Client) Describe(ctx context.Context, did string) (handle string, document []byte, err error) {
	var out struct {
		Handle string
		DIDDoc json.RawMessage
	}
	r := request{endpoint: describeRepo, query: url.Values{"repo": {did}}}
	if err := c.decode(ctx, r, &out); err != nil {
		return "", nil, err
	}
	var about struct{ ID string }
	if json.Unmarshal(out.DIDDoc, &about) != nil || about.ID != did {
		return "", nil, r.garbled("it lacks that account's DID document")
	}
	return out.Handle, out.DIDDoc, nil
}

const describeRepo = "com.atproto.repo.describeRepo"

// Repo writes any active account's signed repository to w as a CAR file. After
// an error, w may hold part of it.
func (c *Client) Repo(ctx context.Context, did string, w io.Writer) error {
	return c.send(ctx, request{endpoint: "com.atproto.sync.getRepo", query: url.Values{"did": {did}}, car: true, download: true}, w)
}

// Scarce returns the time until which the server's allowance of requests from
// this address is more than half spent, as its last answer to Describe said.
// A reader that stops then leaves the rest to writers.
func (c *Client) Scarce() time.Time { return time.Unix(c.scarceUntil.Load(), 0) }

func (c *Client) noteAllowance(header http.Header) {
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(header.Get("Ratelimit-"+name), 10, 64)
		return n
	}
	if header.Get("Ratelimit-Remaining") != "" && number("Remaining") < number("Limit")/2 {
		c.scarceUntil.Store(min(number("Reset"), time.Now().Add(time.Hour).Unix()))
	}
}
