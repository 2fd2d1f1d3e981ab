package localpds

import (
	"bytes"
	"fmt"

	"github.com/bluesky-social/indigo/atproto/repo/mst"
	"github.com/ipfs/go-cid"
)

// tree is the part of a repository's search tree that concerns one key: the
// path to it, and the edges of the subtrees on either side. That is all that a
// write changes, and all that a consumer needs to undo the write.
type tree struct {
	mst.Tree
	stored map[cid.Cid][]byte // the nodes as they were loaded
}

func emptyTree() *tree { return &tree{Tree: mst.NewEmptyTree()} }

func (c *call) loadTree(a *account, key string) (*tree, error) {
	head, err := a.commit()
	if err != nil {
		return nil, err
	}
	t := &tree{stored: map[cid.Cid][]byte{}}
	var load func(id cid.Cid, height int) (*mst.Node, error)
	load = func(id cid.Cid, height int) (*mst.Node, error) {
		var block []byte
		if err := c.tx.QueryRow(c.ctx, `SELECT data FROM nodes WHERE account = ? AND cid = ?`, a.id, id.Bytes()).Scan(&block); err != nil {
			return nil, fmt.Errorf("tree node %s of %s: %w", id, a.did, err)
		}
		if cidOf(block) != id {
			return nil, fmt.Errorf("tree node %s of %s is damaged", id, a.did)
		}
		data, err := mst.NodeDataFromCBOR(bytes.NewReader(block))
		if err != nil {
			return nil, err
		}
		t.stored[id] = block
		node := data.Node(&id)
		node.Height = max(node.Height, height) // a node without keys does not know its own
		for i, entry := range node.Entries {
			if entry.IsChild() && borders(node.Entries, i, key) {
				if node.Entries[i].Child, err = load(*entry.ChildCID, node.Height-1); err != nil {
					return nil, err
				}
			}
		}
		return &node, nil
	}
	t.Root, err = load(head.Data, 0)
	return t, err
}

// borders reports whether key falls in, or next to, the subtree at entries[i].
func borders(entries []mst.NodeEntry, i int, key string) bool {
	if i > 0 && key < string(entries[i-1].Key) {
		return false
	}
	return i == len(entries)-1 || key <= string(entries[i+1].Key)
}

// saveTree stores the nodes that changed and drops those that they replace. It
// returns the root and every node in memory, changed or not.
func (c *call) saveTree(a *account, t *tree) (root *cid.Cid, blocks [][]byte, err error) {
	var save func(node *mst.Node) (*cid.Cid, error)
	save = func(node *mst.Node) (id *cid.Cid, err error) {
		for i, entry := range node.Entries {
			if entry.Child != nil {
				if node.Entries[i].ChildCID, err = save(entry.Child); err != nil {
					return nil, err
				}
			}
		}
		data := node.NodeData()
		block, id, err := data.Bytes()
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
		if t.stored[*id] == nil {
			_, err = c.tx.Exec(c.ctx, `INSERT INTO nodes VALUES (?, ?, ?)`, a.id, id.Bytes(), block)
		}
		delete(t.stored, *id)
		return id, err
	}
	if root, err = save(t.Root); err != nil {
		return nil, nil, err
	}
	for id := range t.stored {
		if _, err := c.tx.Exec(c.ctx, `DELETE FROM nodes WHERE account = ? AND cid = ?`, a.id, id.Bytes()); err != nil {
			return nil, nil, err
		}
	}
	return root, blocks, nil
}
