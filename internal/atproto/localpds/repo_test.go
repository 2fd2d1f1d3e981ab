package localpds

import (
	"bytes"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/repo"
	"github.com/bluesky-social/indigo/atproto/repo/mst"
	"github.com/ipfs/go-cid"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestMain(m *testing.M) {
	testbed.Check(flag.Set("rapid.seed", "1"))
	testbed.Check(flag.Set("rapid.checks", "20"))
	slog.SetLogLoggerLevel(slog.LevelWarn) // indigo remarks on every first commit
	m.Run()
}

// commits returns an account's commit events, each checked against the one before.
func (u user) commits() (all []*comatproto.SyncSubscribeRepos_Commit) {
	var before *repo.Commit
	for _, raw := range testbed.Must(sqlite.All(u.f.ctx, u.f.db, sqlite.One[[]byte],
		`SELECT frame FROM events JOIN accounts ON id = account WHERE did = ? ORDER BY seq`, u.DID)) {
		if e := parseEvent(raw); e.kind == "#commit" {
			var commit comatproto.SyncSubscribeRepos_Commit
			testbed.Check(commit.UnmarshalCBOR(bytes.NewReader(e.raw)))
			testbed.Must(repo.VerifyCommitMessage(u.f.ctx, &commit))
			if before != nil && (cid.Cid(*commit.PrevData) != before.Data || *commit.Since != before.Rev || commit.Rev <= before.Rev) {
				panic(fmt.Sprintf("commit %d does not follow the one before", commit.Seq))
			}
			before, _, _ = repo.LoadCommitFromCAR(u.f.ctx, bytes.NewReader(commit.Blocks))
			all = append(all, &commit)
		}
	}
	return all
}

func countNodes(node *mst.Node) int {
	n := 1
	for _, e := range node.Entries {
		if e.Child != nil {
			n += countNodes(e.Child)
		}
	}
	return n
}

func TestRandomWritesMatchARebuiltTree(t *testing.T) {
	// As many tall keys as short ones, so that few writes split and merge deep trees.
	var keys []string
	for i, perHeight := 0, map[int]int{}; len(keys) < 25; i++ {
		if height := mst.HeightForKey(fmt.Append(nil, notes, "/", i)); height < 5 && perHeight[height] < 5 {
			perHeight[height]++
			keys = append(keys, fmt.Sprint(i))
		}
	}
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		u, model, changes := f.user(), map[string]cid.Cid{}, 0
		for range 50 {
			key, text, before := rapid.SampledFrom(keys).Draw(t, "key"), rapid.IntRange(0, 2).Draw(t, "text"), maps.Clone(model)
			if text == 0 {
				testbed.Must(u.write("deleteRecord", fields{"rkey": key}))
				delete(model, notes+"/"+key)
			} else {
				model[notes+"/"+key] = cid.MustParse(testbed.Must(u.write("putRecord", fields{"rkey": key, "record": fields{"text": text}})).CID)
			}
			if !maps.Equal(before, model) {
				changes++
			}
			want := testbed.Must(mst.LoadTreeFromMap(model))
			head, got, err := repo.LoadRepoFromCAR(f.ctx, u.export())
			if err != nil || got.MST.IsPartial() || head.Data != *testbed.Must(want.RootCID()) {
				t.Fatalf("the tree is not the one for %v: %v", model, err)
			}
			if stored := f.number(`SELECT count(*) FROM nodes JOIN accounts ON id = account WHERE did = ?`, u.DID); stored != countNodes(want.Root) {
				t.Fatalf("%d nodes stored for a tree of %d", stored, countNodes(want.Root))
			}
		}
		if got := len(u.commits()); got != changes+1 {
			t.Fatalf("%d commits for %d changes", got, changes)
		}
	})
}

func TestAWriteTouchesOnlyItsPath(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	for i := range 400 {
		u.put(fmt.Sprint(i), i)
	}
	if whole, largest := u.export().Len(), f.number(`SELECT max(length(frame)) FROM events`); largest > whole/8 {
		t.Errorf("a commit carried %d bytes of a repository of %d", largest, whole)
	}
}

func TestSwaps(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	first := testbed.Must(u.write("createRecord", fields{"rkey": "a", "record": fields{"n": 1}}))
	second := testbed.Must(u.write("putRecord", fields{"rkey": "a", "record": fields{"n": 2}, "swapRecord": first.CID, "swapCommit": first.Commit.CID}))
	for name, in := range map[string]fields{
		"createRecord": {"rkey": "a", "record": fields{"n": 3}},
		"putRecord":    {"rkey": "b", "record": fields{"n": 3}, "swapCommit": first.Commit.CID},
		"deleteRecord": {"rkey": "a", "swapRecord": first.CID},
	} {
		f.equal(name, errorName(u.write(name, in)), "InvalidSwap")
	}
	testbed.Must(u.write("deleteRecord", fields{"rkey": "a", "swapRecord": second.CID, "swapCommit": second.Commit.CID}))
	chosen := testbed.Must(u.write("createRecord", fields{"record": fields{}}))
	f.equal("length of a chosen key", len(strings.TrimPrefix(chosen.URI, "at://"+u.DID+"/"+notes+"/")), 13)
	f.equal("commits", len(u.commits()), 5)
}

func TestMalformedWritesAreRefused(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	for _, in := range []fields{
		{"rkey": "a"}, {"record": fields{}}, {"rkey": 1, "record": fields{}},
		{"rkey": "a", "record": fields{}, "validate": true}, {"rkey": "a", "record": fields{"$type": fields{}}},
	} {
		f.equal(fmt.Sprint(in), errorName(u.write("putRecord", in)), "InvalidRequest")
	}
	f.equal("commits", len(u.commits()), 1)
}

func TestProcessesWriteAtOnce(t *testing.T) {
	const processes, writes = 4, 25
	if path := os.Getenv("TEST_FILE"); path != "" {
		u := openFixture(t, path).signUp("shared")
		for i := range writes {
			u.put(fmt.Sprint(os.Getpid(), "-", i), i)
		}
		return
	}
	path := t.TempDir() + "/pds.db"
	var group errgroup.Group
	for range processes {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env, child.Stderr = []string{"TEST_FILE=" + path}, os.Stderr
		group.Go(child.Run)
	}
	testbed.Check(group.Wait())
	f := openFixture(t, path)
	f.equal("commits", len(f.signUp("shared").commits()), 1+processes*writes)
	f.equal("accounts", f.number(`SELECT count(*) FROM accounts`), 1)
	f.equal("records", f.number(`SELECT count(*) FROM records`), processes*writes)
}
