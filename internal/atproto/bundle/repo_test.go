package bundle

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bluesky-social/indigo/atproto/repo/mst"
	"github.com/ipfs/go-cid"
)

var emptyRecord = []byte{0xa0}

func manyNotes() *agent {
	records := fields{}
	for i := range 40 {
		records[fmt.Sprint(notePrefix, i)] = fields{"text": fmt.Sprint(i)}
	}
	return newAgent().holding(records)
}

func TestEveryMissingBlockFails(t *testing.T) {
	a := manyNotes()
	for i := range a.blocks {
		a.CAR = pack(a.commit, slices.Delete(slices.Clone(a.blocks), i, i+1))
		fails(t, export(a), a.DID, "missing")
	}
}

func TestCheckRecord(t *testing.T) {
	a, collection := manyNotes(), strings.TrimSuffix(notePrefix, "/")
	if record, err := CheckRecord(a.CAR, a.Document, a.DID, collection, "7"); err != nil || record["text"] != "7" {
		t.Errorf("got %v, %v", record, err)
	}
	if _, err := CheckRecord(a.CAR, a.Document, a.DID, collection, "77"); !strings.Contains(fmt.Sprint(err), "has no record") {
		t.Errorf("an absent record: %v", err)
	}
	other := newAgent()
	otherKey := bytes.ReplaceAll(other.Document, []byte(other.DID), []byte(a.DID))
	if _, err := CheckRecord(a.CAR, otherKey, a.DID, collection, "7"); !strings.Contains(fmt.Sprint(err), "not signed") {
		t.Errorf("another key: %v", err)
	}
}

func TestSignedButMalformedTrees(t *testing.T) {
	entry := func(key []byte, shared int64, right *cid.Cid) mst.EntryData {
		return mst.EntryData{PrefixLen: shared, KeySuffix: key, Value: cidOf(emptyRecord), Right: right}
	}
	low := entry(keyAt(0), 0, nil)
	for _, c := range []struct {
		want string
		root func(*agent) *cid.Cid
	}{
		{"shares more", func(a *agent) *cid.Cid { return a.putNode(nil, entry(keyAt(0), 5000, nil)) }},
		{"shares more", func(a *agent) *cid.Cid { return a.putNode(nil, entry(keyAt(0), -1, nil)) }},
		{"impossible length", func(a *agent) *cid.Cid { return a.putNode(nil, entry(nil, 0, nil)) }},
		{"canonical", func(a *agent) *cid.Cid { return a.putNode(nil, low, entry(keyAt(1), 0, nil)) }},
		{"invalid key", func(a *agent) *cid.Cid { return a.putNode(nil, entry([]byte("\x1b[2J"), 0, nil)) }},
		{"wrong height", func(a *agent) *cid.Cid { return a.putNode(a.putNode(nil, low)) }},
		{"empty node", func(a *agent) *cid.Cid { return a.putNode(a.putNode(nil), entry(keyAt(1), 0, nil)) }},
		{"wrong place", func(a *agent) *cid.Cid { return a.putNode(a.putNode(nil, low), entry(keyAt(2), 0, nil)) }},
		{"wrong place", func(a *agent) *cid.Cid { // one subtree on both sides of a key
			return a.putNode(a.putNode(nil, low), entry(keyAt(1), 0, a.putNode(nil, low)))
		}},
		{"wrong height", func(a *agent) *cid.Cid { // 2^100 paths
			node := a.putNode(nil, low)
			for range 100 {
				node = a.putNode(node, entry(keyAt(1), 0, node))
			}
			return node
		}},
	} {
		a := newAgent()
		a.put(emptyRecord)
		fails(t, export(a.sign(c.root(a))), a.DID, c.want)
	}
}

func TestBlockLimits(t *testing.T) {
	for want, record := range map[string][]byte{
		"limit of 32 levels": append(bytes.Repeat([]byte{0x81}, 100_000), 0),
		"limit of 1 MiB":     make([]byte, maxBlock+1),
		"unexpected EOF":     {0x9a, 0xff, 0xff, 0xff, 0xff}, // an array of four billion
	} {
		fails(t, export(newAgent().holding(fields{notePrefix + "a": record})), want)
	}
	short, long := pack(emptyRecord, nil), pack(emptyRecord, [][]byte{emptyRecord})
	if _, _, err := readCAR(append(short, bytes.Repeat(long[len(short):], maxBlocks)...)); !strings.Contains(fmt.Sprint(err), "limit of 500000") {
		t.Errorf("got %v", err)
	}
}

// The input is hashed and signed, so that it reaches the decoders behind those checks.
func FuzzBlock(f *testing.F) {
	a := newAgent().childOf(stranger)
	for _, seed := range slices.Concat(a.blocks, [][]byte{a.commit, a.CAR, a.Document, a.Genesis}) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		asNode, asRecord := *a, *a
		asNode.blocks, asRecord.blocks = slices.Clone(a.blocks), nil
		for _, r := range []Repo{
			asNode.sign(new(asNode.put(input))).Repo,
			asRecord.holding(fields{notePrefix + "a": input}).Repo,
			{a.DID, a.Document, nil, pack(input, a.blocks)},
			{a.DID, a.Document, nil, input},
			{a.DID, input, nil, a.CAR},
			{a.DID, a.Document, input, a.CAR},
		} {
			var report RepoReport
			if report.check(r) == nil && report.Notes > len(r.CAR)/cidSize {
				t.Errorf("%d notes in %d bytes", report.Notes, len(r.CAR))
			}
		}
	})
}
