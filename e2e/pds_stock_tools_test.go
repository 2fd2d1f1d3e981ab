//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

// stockResolver resolves DIDs at the server under test, and nowhere else.
const stockResolver = `
import { IdResolver } from '@atproto/identity'
const [url, did] = process.argv.slice(1)
const idResolver = new IdResolver({ plcUrl: url, fetch })
`

const stockRepoCheck = stockResolver + `
import assert from 'node:assert'
import { P256Keypair } from '@atproto/crypto'
import { cborToLexRecord, verifyRecords, verifyRepoCar } from '@atproto/repo'
import plc from '@did-plc/lib'
const { signingKey, pds } = await idResolver.did.resolveAtprotoData(did)
assert.equal(pds, url)
const log = await (await fetch(url + '/' + did + '/log')).json()
assert.equal((await plc.validateOperationLog(did, log)).verificationMethods.atproto, signingKey)
const download = async (query) => (await fetch(url + '/xrpc/com.atproto.sync.' + query + '&did=' + did)).bytes()
const car = await download('getRepo?')
await assert.rejects(verifyRepoCar(car, did, (await P256Keypair.create()).did()), /signature/i)
const { creates, commit } = await verifyRepoCar(car, did, signingKey)
for (const { collection, rkey, cid } of creates) {
  const { text } = cborToLexRecord(commit.newBlocks.get(cid))
  const proved = await verifyRecords(await download('getRecord?collection=' + collection + '&rkey=' + rkey), did, signingKey)
  assert.equal(proved.find((claim) => claim.rkey === rkey).record.text, text)
  console.log(rkey, text)
}
`

// The library drops an operation whose proof fails, so each line is a verified one.
const stockFirehose = stockResolver + `
import { Firehose } from '@atproto/sync'
new Firehose({
  service: url.replace('http', 'ws'),
  idResolver,
  unauthenticatedHandles: true, // handles would be looked up in DNS
  getCursor: () => 0,
  handleEvent: (e) => console.log([e.event, e.rkey, e.record?.text, e.status].filter(Boolean).join(' ')),
  onError: (error) => console.log('error', error.message, error.cause?.message),
}).start()
`

// churner makes random creates, updates and deletes, and remembers them.
type churner struct {
	pdstest.Server
	pds.Session
	account *pds.Account
	random  *rand.Rand
	records map[string]string
	events  []string
}

func newChurner(t *testing.T) *churner {
	c := &churner{Server: pdstest.Embedded(t), random: rand.New(rand.NewPCG(1, 2)), records: map[string]string{}}
	client := testbed.Must(pds.New(c.URL, nil))
	c.Session = testbed.Must(client.CreateAccount(t.Context(), pdstest.Signup(c.Invite())))
	c.account, c.events = client.Account(c.Session, "", nil), []string{"identity", "account", "sync"}
	return c
}

func (c *churner) churn(t *testing.T, writes int) {
	for range writes {
		key, text, action := fmt.Sprint("k", c.random.IntN(120)), fmt.Sprint(len(c.events)), "create"
		if c.records[key] != "" {
			action = []string{"update", "delete"}[c.random.IntN(2)]
		}
		if action == "delete" {
			input := map[string]string{"repo": c.DID, "collection": pdstest.Notes, "rkey": key}
			testbed.Check(pdstest.API(c.URL, c.Access).Post(t.Context(), "com.atproto.repo.deleteRecord", input, nil))
			delete(c.records, key)
			c.events = append(c.events, "delete "+key)
			continue
		}
		testbed.Check(c.account.Put(t.Context(), pdstest.Notes, key, pdstest.Note(text)))
		c.records[key], c.events = text, append(c.events, action+" "+key+" "+text)
	}
}

func TestStockLibraryVerifiesAnEmbeddedRepository(t *testing.T) {
	t.Parallel()
	c := newChurner(t)
	c.churn(t, 400)
	var want strings.Builder
	for _, key := range slices.Sorted(maps.Keys(c.records)) {
		fmt.Fprintln(&want, key, c.records[key])
	}
	if got := testbed.Exec(pdstest.Node(t, stockRepoCheck, c.URL, c.DID)); got.Exit != 0 || got.Stdout != want.String() {
		t.Errorf("got %+v\nwant %s", got, &want)
	}
}

// followFirehose starts the stock consumer, and returns a function for its next line.
func followFirehose(t *testing.T, url string) func() string {
	node := pdstest.Node(t, stockFirehose, url)
	node.Stderr = t.Output()
	lines := bufio.NewScanner(testbed.Must(node.StdoutPipe()))
	testbed.Check(node.Start())
	deadline := time.AfterFunc(2*time.Minute, func() { _ = node.Process.Kill() })
	t.Cleanup(func() {
		deadline.Stop()
		_ = node.Wait()
	})
	return func() string {
		t.Helper()
		if !lines.Scan() || strings.HasPrefix(lines.Text(), "error") {
			t.Fatalf("the consumer failed: %s", lines.Text())
		}
		return lines.Text()
	}
}

func TestStockConsumerVerifiesEveryCommitOnTheFirehose(t *testing.T) {
	t.Parallel()
	c := newChurner(t)
	c.churn(t, 150)
	next, seen := followFirehose(t, c.URL), 0
	catchUp := func(more ...string) {
		t.Helper()
		for c.events = append(c.events, more...); seen < len(c.events); seen++ {
			if got := next(); got != c.events[seen] {
				t.Fatalf("event %d: got %q, want %q", seen, got, c.events[seen])
			}
		}
	}
	catchUp()
	c.churn(t, 150)
	testbed.Check(c.account.Deactivate(t.Context()))
	testbed.Check(c.account.Activate(t.Context()))
	catchUp("account deactivated", "identity", "account", "sync")
	testbed.Check(testbed.Must(pds.New(c.URL, nil)).Delete(t.Context(), c.DID, c.AdminPassword))
	catchUp("account deleted")
}

func TestStockToolsFollowASessionThroughServe(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	url := strings.Replace(testbed.StartServer(bed).Origin, "127.0.0.1", "localhost", 1) // resolvers refuse an address
	next, agent := followFirehose(t, url), bed.Main("session", "model")
	testbed.Must(agent.Start())
	bed.Post(agent, "written by another process")
	for line := ""; !strings.HasSuffix(line, " written by another process"); {
		line = next()
	}
	if got := testbed.Exec(pdstest.Node(t, stockRepoCheck, url, bed.Agents()[0].DID)); got.Exit != 0 || !strings.Contains(got.Stdout, "another process") {
		t.Errorf("checking the repository: %+v", got)
	}
	testbed.Must(agent.End("other"))
	for line := ""; line != "account deactivated"; {
		line = next()
	}
}
