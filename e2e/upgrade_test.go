//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// upgrade is a home that the last release has worked in, with that release's
// MCP server still running.
type upgrade struct {
	*testbed.Bed
	repo      testbed.GitRepo
	main, sub *standin.Agent
	published []string // the texts of the notes so far
}

// installFrom replaces the bed's binaries as a package manager would.
func (u *upgrade) installFrom(bin string) {
	for _, name := range []string{"byline", "byline-hook"} {
		program := testbed.Must(os.ReadFile(filepath.Join(bin, filepath.Base(u.Program(name)))))
		testbed.Check(disk.WriteSync(u.Program(name), program, 0o700))
	}
}

func (u *upgrade) post(a *standin.Agent, text string) {
	u.T.Helper()
	u.Post(a, text)
	u.published = append(u.published, text)
}

func workWithTheRelease(t *testing.T, release string) *upgrade {
	u := &upgrade{Bed: testbed.New(t)}
	u.Bin = t.TempDir()
	u.installFrom(release)
	u.repo = testbed.InitGitRepo(u.Project, map[string]string{"go.mod": "module shop\n", "cart.go": "package shop\n"})

	ended := u.Main("ended", "opus")
	testbed.Must(ended.Start())
	u.post(ended, "from an ended session")
	testbed.Must(ended.Stop("an old answer"))
	testbed.Must(ended.End("other"))

	u.main = u.Main("running", "opus")
	testbed.Must(u.main.Start())
	u.sub = testbed.Must(u.main.Spawn("a1", "Explore", "haiku", "look around"))
	testbed.Must(u.sub.Start())
	testbed.Must(u.sub.Ran("go test ./...", 0, "ok  \tshop\t0.1s"))
	u.post(u.sub, "tests pass")
	u.Run("sync")
	return u
}

func (u *upgrade) wantEveryNoteVerified() {
	u.T.Helper()
	u.Run("sync")
	var texts []string
	for _, n := range u.Log() {
		texts = append(texts, n.Text)
		if shown := u.Run("show", "--json", n.ID); !strings.Contains(shown, `"status":"verified"`) {
			u.T.Errorf("%q does not verify: %s", n.Text, shown)
		}
	}
	if fmt.Sprintf("%q", texts) != fmt.Sprintf("%q", u.published) {
		u.T.Errorf("the log has %q, want %q", texts, u.published)
	}
}

func TestAnUpgradeKeepsTheHomeAndRefusesAnOldServer(t *testing.T) {
	t.Parallel()
	release := testbed.BuildRelease(t)
	u := workWithTheRelease(t, release)
	dids := fmt.Sprint(u.Agents())
	u.Run("export", "--out", filepath.Join(u.Root, "old-proof"))
	u.installFrom(testbed.Bin)

	u.Run("log") // this upgrades the journal
	_, err := u.main.Post(t.Context(), u.MCP(), standin.Fields{"text": "into a newer journal"})
	if err == nil || !strings.Contains(err.Error(), "restart") {
		t.Errorf("the old server answered with: %v", err)
	}
	if _, err := os.Stat(u.Home.Journal() + ".backup-v2"); err != nil {
		t.Errorf("the upgrade left no backup: %v", err)
	}
	if now := fmt.Sprint(u.Agents()); now != dids {
		t.Errorf("the agents were %s, and are %s", dids, now)
	}

	u.Config("a typo")
	testbed.Must(u.main.Stop("an answer under a bad config"))
	u.Config("")
	for _, answer := range []string{"an old answer", "an answer under a bad config"} {
		if !strings.Contains(u.Run("search", "--json", answer), answer) {
			t.Errorf("%q is lost", answer)
		}
	}

	u.RestartMCP()
	u.repo.Write("cart.go", "package shop // changed\n")
	testbed.Must(u.sub.Edited(u.repo.Path("cart.go")))
	testbed.Must(u.sub.Ran("go test ./...", 0, "ok  \tshop\t0.1s"))
	u.post(u.sub, "tests pass again")
	if last := u.Log()[len(u.published)-1]; last.Verification.Status != "passed" || last.DID != u.Log()[1].DID {
		t.Errorf("after a restart: %+v", last)
	}
	testbed.Must(u.main.End("other"))
	u.wantEveryNoteVerified()

	u.Run("verify", filepath.Join(u.Root, "old-proof"))
}
