package bundle

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/bluesky-social/indigo/atproto/repo/mst"
	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/ipfs/go-cid"
)

// walk visits a search tree's keys in order, and fails unless the tree is the
// one that those keys define. If only is set, it follows just the path to that key.
//
// indigo's loader trusts its input. Here each step down must lower the height,
// and each key must rise, so a subtree that is linked twice fails at once.
func (blocks blockSet) walk(root cid.Cid, only string, visit func(path string, record cid.Cid) error) error {
	var last string
	var descend func(id cid.Cid, height int) error
	descend = func(id cid.Cid, height int) error {
		node, err := blocks.node(id)
		if err != nil {
			return fmt.Errorf("the tree is incomplete or malformed: %w", err)
		}
		if id == root {
			height = node.Height
		} else if node.IsEmpty() {
			return errors.New("the tree has an empty node")
		}
		for i, e := range node.Entries {
			key := string(e.Key)
			switch {
			case e.IsChild() && height <= 0:
				return errors.New("the tree has a node at the wrong height")
			case e.IsChild():
				beforeNext := i+1 == len(node.Entries) || only < string(node.Entries[i+1].Key)
				if only == "" || last < only && beforeNext {
					err = descend(*e.ChildCID, height-1)
				}
			case key <= last || mst.HeightForKey(e.Key) != height:
				return fmt.Errorf("the tree has %q in the wrong place", key)
			default:
				if _, _, err := syntax.ParseRepoPath(key); err != nil {
					return fmt.Errorf("the tree has the invalid key %q", key)
				}
				last = key
				err = visit(key, *e.Value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return descend(root, 0)
}

func (blocks blockSet) node(id cid.Cid) (*mst.Node, error) {
	block, err := blocks.get(id)
	if err != nil {
		return nil, err
	}
	data, err := mst.NodeDataFromCBOR(bytes.NewReader(block))
	if err != nil {
		return nil, err
	}
	var length int64 // of the key before
	for _, e := range data.Entries {
		shared := e.PrefixLen
		if shared < 0 || shared > length {
			return nil, errors.New("a key shares more than the key before it has")
		}
		if length = shared + int64(len(e.KeySuffix)); length == 0 || length > mst.MAX_KEY_BYTES || !e.Value.Defined() {
			return nil, errors.New("an entry has no value, or a key of impossible length")
		}
	}
	node := data.Node(&id)
	canonical := node.NodeData()
	if again, _, err := canonical.Bytes(); err != nil || !bytes.Equal(again, block) {
		return nil, errors.New("a node is not in canonical form")
	}
	return &node, nil
}
