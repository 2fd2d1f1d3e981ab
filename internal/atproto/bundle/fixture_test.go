package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/repo"
	"github.com/bluesky-social/indigo/atproto/repo/mst"
	"github.com/ipfs/go-cid"
	"github.com/ipld/go-car"
	carutil "github.com/ipld/go-car/util"

	"github.com/byline-dev/byline/internal/atproto/plc"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

type fields = map[string]any

// agent signs whatever it is given, as a stranger's server might.
type agent struct {
	Repo
	key    atcrypto.PrivateKey
	blocks [][]byte
	commit []byte
}

func newAgent() *agent {
	key := testbed.Must(atcrypto.GeneratePrivateKeyP256())
	did, g, err := plc.Mint(key, "agent.test", "http://localhost")
	testbed.Check(err)
	return &agent{key: key, Repo: Repo{DID: did, Document: testbed.Must(json.Marshal(g.Document(did, "http://localhost"))), Genesis: testbed.Must(json.Marshal(g))}}
}

func cidOf(block []byte) cid.Cid {
	return testbed.Must(cid.V1Builder{Codec: cid.DagCBOR, MhType: 0x12}.Sum(block))
}

func (a *agent) put(block []byte) cid.Cid {
	a.blocks = append(a.blocks, block)
	return cidOf(block)
}

func (a *agent) putNode(left *cid.Cid, entries ...mst.EntryData) *cid.Cid {
	block, _, err := (&mst.NodeData{Left: left, Entries: entries}).Bytes()
	testbed.Check(err)
	return new(a.put(block))
}

// holding signs a proper tree of records, which are blocks or fields.
func (a *agent) holding(records map[string]any) *agent {
	ids := map[string]cid.Cid{}
	for path, record := range records {
		block, raw := record.([]byte)
		if !raw {
			block = testbed.Must(atdata.MarshalCBOR(record.(fields)))
		}
		ids[path] = a.put(block)
	}
	tree := testbed.Must(mst.LoadTreeFromMap(ids))
	root := testbed.Must(tree.RootCID())
	for queue := []*mst.Node{tree.Root}; len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; node != nil {
			data := node.NodeData()
			a.putNode(data.Left, data.Entries...)
			for _, e := range node.Entries {
				queue = append(queue, e.Child)
			}
		}
	}
	return a.sign(root)
}

func (a *agent) childOf(parent any) *agent {
	return a.holding(fields{AgentPath: fields{"parent": parent}, notePrefix + "a": fields{"text": "early"}, notePrefix + "b": fields{"parent": parent}})
}

func (a *agent) sign(root *cid.Cid) *agent {
	commit := repo.Commit{DID: a.DID, Version: 3, Data: *root, Rev: "3jzfcijpj2z2a"}
	var block bytes.Buffer
	testbed.Check(commit.Sign(a.key))
	testbed.Check(commit.MarshalCBOR(&block))
	a.commit = block.Bytes()
	a.CAR = pack(a.commit, a.blocks)
	return a
}

func pack(root []byte, blocks [][]byte) []byte {
	var file bytes.Buffer
	testbed.Check(car.WriteHeader(&car.CarHeader{Version: 1, Roots: []cid.Cid{cidOf(root)}}, &file))
	for _, block := range slices.Concat([][]byte{root}, blocks) {
		testbed.Check(carutil.LdWrite(&file, cidOf(block).Bytes(), block))
	}
	return file.Bytes()
}

// keyAt returns a note's path that belongs at the given height of a tree.
func keyAt(height int) []byte {
	for i := 0; ; i++ {
		if key := fmt.Append(nil, notePrefix, i); mst.HeightForKey(key) == height {
			return key
		}
	}
}

// export writes agents, and declares DIDs absent.
func export(entries ...any) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, e := range entries {
		if a, ok := e.(*agent); ok {
			testbed.Check(w.Add(a.Repo))
		} else {
			testbed.Check(w.Absent(e.(string)))
		}
	}
	testbed.Check(w.Close())
	return file.Bytes()
}

func verifyBytes(file []byte) (*Report, error) {
	return verify(context.Background(), "the file", bytes.NewReader(file))
}

// fails requires one problem to hold all of want.
func fails(t *testing.T, file []byte, want ...string) {
	t.Helper()
	report, err := verifyBytes(file)
	found := []string{fmt.Sprint(err)}
	if err == nil && !report.OK() {
		found = report.Problems
		for _, r := range report.Repos {
			found = append(found, fmt.Sprint(r.DID, r.Problems))
		}
	}
	if !slices.ContainsFunc(found, func(text string) bool {
		return !slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(text, part) })
	}) {
		t.Errorf("want a problem with %q, got %q", want, found)
	}
}
