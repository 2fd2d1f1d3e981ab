//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/harness"
)

func TestAnImportAgreesWithTheLiveSession(t *testing.T) {
	forEachHarness(t, func(t *testing.T, b *testbed.Bed, name harness.Name) {
		price := filepath.Join(b.Project, "price.sh")
		b.Config(`feedback = "off"`)
		installedIn(name, b, rig.Scripts{
			"main": {
				rig.Spawn("sub", "general-purpose", ""),
				rig.Call("Read", standin.Fields{"file_path": price}), rig.Edit(price, "price=2", "price=3"),
				rig.Bash("make test"), rig.Say("Now all tests pass."),
			},
			"sub": {rig.Bash("make test"), rig.Say("All tests pass.")},
		}).Run("main")
		b.Run("sync")
		answers := func() []string {
			return slices.Sorted(slices.Values(table(jsonLines(b, "search", "tests pass"), "text", "claim", "model", "agent_type")))
		}
		live := answers()
		figures := b.Run("stats", "--by", "agent", "--json")
		if len(live) != 2 || !strings.Contains(live[0], "|contradicted|") || !strings.Contains(live[1], "|backed|") {
			t.Fatalf("the live answers are %q", live)
		}
		if strings.Contains(figures, `"output":0`) {
			t.Errorf("a live agent has no tokens:\n%s", figures)
		}

		b.Run("import")
		wantRows(t, "the answers after an import", answers(), live...)

		testbed.Check(b.Home.Remove())
		b.Run("import")
		wantRows(t, "the answers of an import alone", answers(), live...)
		wantRows(t, "its figures", []string{b.Run("stats", "--by", "agent", "--json")}, figures)
	})
}

func TestPageShowsStatsThatLeadToTheirEntries(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.WriteTranscripts(0, 2)
	b.Run("import")
	p := openTab(t, b, testbed.StartServer(b).Link)
	p.reads("#live", "Live")
	p.click(`[data-id=stats]`)
	p.reads(".groups li", "claude-opus-4-6", "10 answers in 2 sessions", "0 alarms in 4 claims: too few to compare")
	p.click(`[data-act=by][data-id=project]`)
	p.await(`$$(".groups h3").map(e => e.textContent)`, "/gone/project0,/gone/project1")
	p.resize(phone)
	p.await(`$(".stats").scrollWidth <= innerWidth`, true)
	p.click(`.groups .counts .backed`)
	p.await(`$$(".notes .card").length`, 2)
	p.reads(".notes .card", "imported", "backed")
	p.await(`document.title`, "byline")
}
