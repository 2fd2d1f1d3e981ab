//go:build bench

package bench

import (
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/syntax"
	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

// pdsProcess is a server on loopback, and the accounts made on it so far.
type pdsProcess struct {
	client   *pds.Client
	invite   string
	pid      int
	accounts []*pds.Account
}

func startEmbeddedPDS(b *testing.B) *pdsProcess {
	bed, invite := testbed.New(b), rand.Text()
	bed.Config(fmt.Sprintf("[[server]]\nurl = \"embedded\"\ninvite_code = %q\n", invite))
	server := testbed.StartServer(bed)
	return &pdsProcess{client: testbed.Must(pds.New(server.Origin, nil)), invite: invite, pid: server.Process.Pid}
}

func startReferencePDS(b *testing.B) *pdsProcess {
	ref := pdstest.StartReference(b, pdstest.ReferenceOptions{Invites: true})
	return &pdsProcess{client: testbed.Must(pds.New(ref.URL, nil)), invite: ref.Invite(1000), pid: ref.PID}
}

func (p *pdsProcess) residentMB() float64 {
	kb := testbed.Must(exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.pid)).Output())
	return testbed.Must(strconv.ParseFloat(strings.TrimSpace(string(kb)), 64)) / 1024
}

// BenchmarkPDS runs `byline serve` beside the reference PDS, through the same
// client. Each process also answers for its own DIDs. Run it with -benchtime=1x.
func BenchmarkPDS(b *testing.B) {
	ctx, servers := b.Context(), []*pdsProcess{startEmbeddedPDS(b), startReferencePDS(b)}
	// The servers take turns, so that other load on the machine falls on both.
	compare := func(name string, rounds int, do func(*pdsProcess) error) {
		b.Run(name, func(b *testing.B) {
			var ms [2][]float64
			for range rounds {
				for i, p := range servers {
					start := time.Now()
					testbed.Check(do(p))
					ms[i] = append(ms[i], time.Since(start).Seconds()*1000)
				}
			}
			slices.Sort(ms[0])
			slices.Sort(ms[1])
			ours, theirs := ms[0][rounds/2], ms[1][rounds/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours, "embedded-ms")
			b.ReportMetric(theirs, "reference-ms")
			b.ReportMetric(theirs/ours, "x-faster")
		})
	}
	signUp := func(p *pdsProcess) error {
		s, err := p.client.CreateAccount(ctx, pdstest.Signup(p.invite))
		p.accounts = append(p.accounts, p.client.Account(s, "", nil))
		return err
	}
	clock := syntax.NewTIDClock(0)
	post := func(a *pds.Account, notes int) (err error) {
		for ; notes > 0 && err == nil; notes-- {
			key := clock.Next().String()
			err = a.Create(ctx, pdstest.Notes, key, pdstest.Note(strings.Repeat(key, 20)))
		}
		return err
	}
	const writers, small, large = 16, 16, 17 // the last two are places in accounts
	for _, p := range servers {
		for range large + 1 {
			testbed.Check(signUp(p))
		}
		testbed.Check(post(p.accounts[large], 1000)) // this also warms both up
	}

	compare("createAccount", 31, signUp)
	compare("putRecord_x10", 21, func(p *pdsProcess) error { return post(p.accounts[small], 10) })
	compare("16_writers_x10", 5, func(p *pdsProcess) error {
		var group errgroup.Group
		for _, a := range p.accounts[:writers] {
			group.Go(func() error { return post(a, 10) })
		}
		return group.Wait()
	})
	b.Run("memory", func(b *testing.B) {
		ours, theirs := servers[0].residentMB(), servers[1].residentMB()
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours, "embedded-MB")
		b.ReportMetric(theirs, "reference-MB")
		b.ReportMetric(ours/theirs, "of-reference")
	})
	compare("getRepo_of_1000", 21, func(p *pdsProcess) error { return p.accounts[large].Export(ctx, io.Discard) })
	compare("putRecord_x10_after_1000", 21, func(p *pdsProcess) error { return post(p.accounts[large], 10) })
}
