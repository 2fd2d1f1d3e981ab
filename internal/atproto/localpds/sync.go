package localpds

import (
	"maps"
	"slices"
	"strconv"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

const selectBlocks = `SELECT data FROM nodes WHERE account = ?1 UNION ALL SELECT data FROM records WHERE account = ?1`

// getRepo ignores the since parameter: the whole repository contains any diff.
func getRepo(c *call) (any, error) {
	a, err := c.public("did")
	if err != nil {
		return nil, err
	}
	return c.wholeRepository(a)
}

func (c *call) wholeRepository(a *account) (carFile, error) {
	blocks, err := sqlite.All(c.ctx, c.tx, sqlite.One[[]byte], selectBlocks, a.id)
	if err != nil {
		return nil, err
	}
	return newCAR(a.head, blocks...)
}

// getProof proves that a record is, or is not, in the current commit.
func getProof(c *call) (any, error) {
	a, err := c.public("did")
	if err != nil {
		return nil, err
	}
	path, err := c.recordPath()
	if err != nil {
		return nil, err
	}
	t, err := c.loadTree(a, path)
	if err != nil {
		return nil, err
	}
	record, err := c.recordBlock(a, path)
	if err != nil {
		return nil, err
	}
	blocks := slices.Collect(maps.Values(t.stored))
	if record != nil {
		blocks = append(blocks, record)
	}
	return newCAR(a.head, blocks...)
}

// getBlocks scans the repository, which spares every write an index.
func getBlocks(c *call) (any, error) {
	a, err := c.public("did")
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, id := range c.query["cids"] {
		wanted[id] = true
	}
	var found [][]byte
	for block, err := range sqlite.Each(c.ctx, c.tx, sqlite.One[[]byte], `SELECT head FROM accounts WHERE id = ?1 UNION ALL `+selectBlocks, a.id) {
		if err != nil {
			return nil, err
		}
		if id := cidOf(block).String(); wanted[id] {
			found = append(found, block)
			delete(wanted, id)
		}
	}
	if len(wanted) > 0 {
		return nil, refuse("BlockNotFound", "Could not find %d of the blocks", len(wanted))
	}
	return newCAR(nil, found...)
}

func getLatestCommit(c *call) (any, error) {
	a, err := c.public("did")
	if err != nil {
		return nil, err
	}
	return a.latest()
}

func getRepoStatus(c *call) (any, error) {
	a, err := c.namedAccount("did")
	if err != nil {
		return nil, err
	}
	out := a.describe()
	head, err := a.commit()
	if a.status == active {
		out["rev"] = head.Rev
	}
	return out, err
}

// listBlobs is always empty, as the server takes no uploads.
func listBlobs(c *call) (any, error) {
	_, err := c.public("did")
	return fields{"cids": []string{}}, err
}

func listRepos(c *call) (any, error) {
	limit, err := c.limit(500, 1000)
	if err != nil {
		return nil, err
	}
	after, err := strconv.ParseInt(c.query.Get("cursor"), 10, 64)
	if err != nil && c.query.Get("cursor") != "" {
		return nil, invalid("Malformed cursor")
	}
	repos := []fields{}
	for a, err := range sqlite.Each(c.ctx, c.tx, scanAccount, selectAccount+`WHERE id > ? AND status != ? ORDER BY id LIMIT ?`, after, deleted, limit) {
		if err != nil {
			return nil, err
		}
		head, err := a.commit()
		if err != nil {
			return nil, err
		}
		repo := a.describe()
		repo["head"] = cidOf(a.head).String()
		repo["rev"] = head.Rev
		repos = append(repos, repo)
		after = a.id
	}
	out := fields{"repos": repos}
	if len(repos) == limit {
		out["cursor"] = strconv.FormatInt(after, 10)
	}
	return out, nil
}
