//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const longAnswer = "Rounding fixed. All tests pass.\n\n## What changed\n\n" +
	"- `Cents` now rounds **half up**, as the [invoice rules](https://example.com/rules) ask.\n" +
	"- Refunds share it, in place of their own copy.\n\n" +
	"```go\nfunc Cents(price float64) int {\n\treturn int(price*100 + 1)\n}\n```\n\n" +
	"| Price | Before | After |\n|---|--:|--:|\n| 19.995 | 1999 | 2000 |\n| 0.07 | 7 | 8 |\n\n" +
	"![The error by price](https://example.com/chart.png) <b>Note:</b> the old rows are left as they were."

// morning gives a bed a night's work: sessions that wait, have errored, work and
// have ended, with claims of each verdict.
func morning(b *testbed.Bed) {
	b.Config(testbed.NewSource(b.Root).Table())
	begin := func(project, branch, id, title string) testbed.Coder {
		harness := *b.Harness
		harness.Project = b.UserHome + "/" + project
		testbed.InitGitRepo(harness.Project, map[string]string{"go.mod": "module " + project + "\n"}).Git("checkout", "-qB", branch)
		lead := harness.Main(id, "claude-opus-5-6")
		testbed.Must(lead.Start())
		testbed.Must(lead.Prompt(title))
		return testbed.Coder{Agent: lead}
	}
	spawn := func(parent testbed.Coder, id, agentType, task string) testbed.Coder {
		sub := testbed.Must(parent.Spawn(id, agentType, "claude-sonnet-5-6", task))
		testbed.Must(sub.Start())
		return testbed.Coder{Agent: sub}
	}

	docs := begin("docs-site", "main", "e90a44c1", "Fix the broken links")
	docs.RunCheck("go test ./...", 0)
	testbed.Must(docs.Stop("All 14 links are fixed, and the tests pass."))
	testbed.Must(docs.End("other"))

	search := begin("search", "reindex", "71d0c3aa", "Rebuild the index without downtime")
	b.Post(search.Agent, "Copying the index in batches of 5,000")
	testbed.Must(search.Send("StopFailure", standin.Fields{"error": "rate_limit"}))

	infra := begin("infra", "postgres-17", "c42e9b07", "Upgrade staging to Postgres 17")
	b.Post(infra.Agent, "The dry run is clean; the upgrade itself needs approval")
	testbed.Must(infra.Send("PermissionRequest", standin.Fields{"tool_name": "Bash"}))

	shop := begin("shop", "split-orders", "5b1c7e52", "Split the orders table")
	b.Post(shop.Agent, "Planning the split: orders, then order_items")
	scout := spawn(shop, "a1f3", "Explore", "Find every reader of orders")
	testbed.Must(scout.Stop("Eleven queries read orders. Three join on line items and need rewriting."))
	builder := spawn(shop, "a5d2", "general-purpose", "Write the migration")
	builder.RunCheck("go test ./...", 1)
	b.Post(builder.Agent, "Reproduced: two joins lose rows without the index")
	builder.WriteFile("orders.go", "package shop\n")
	builder.RunCheck("go test ./...", 0)
	b.Post(builder.Agent, "Added the index, and all tests pass")
	reviewer := spawn(builder, "b7c9", "reviewer", "Review the migration")
	reviewer.WriteFile("items.go", "package shop\n")
	b.Post(reviewer.Agent, "The migration is safe, and the tests pass")
	b.Run("runs", "add", "ci", "8841", "--session", "5b1c7e52")

	billing := begin("billing", "refunds", "a83d19f0", "Find why refunds are a cent short")
	b.Post(billing.Agent, "Tracing why refunds round to the wrong cent")
	fixer := spawn(billing, "c9e1", "general-purpose", "Fix the rounding")
	fixer.WriteFile("price.go", "package billing\n")
	fixer.RunCheck("go test ./...", 1)
	testbed.Must(fixer.Stop(longAnswer))
	testbed.Must(billing.Stop("Refunds now round to the nearest cent."))
}

func TestAMorningsReview(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	morning(b)
	served := testbed.StartServer(b)
	browser := openTab(t, b, "about:blank")
	for _, width := range []int64{desktop, phone} {
		t.Log("at a width of", width)
		p := browser.another("about:blank")
		p.resize(width)
		p.do(chromedp.Navigate(served.Link))
		seeWhatNeedsThePerson(p)
		readASheet(p)
		filterTheHistory(p, width, b.UserHome+"/shop")
	}
}

const fitsTheWindow = `[document.documentElement, ...$$(".pane, dialog")].every(e => e.scrollWidth <= e.clientWidth)`

func seeWhatNeedsThePerson(p tab) {
	p.await(`document.title + location.search`, "(4) byline")
	p.await(`$$(".need").map(e => e.classList[1] + e.checkVisibility())`, "waitingtrue,contradictedtrue,erroredtrue,unbackedtrue")
	p.reads(".need.waiting", "Upgrade staging to Postgres 17", "for your permission")
	p.reads(".need.errored", "rate_limit", "claude --resume 71d0c3aa")
	p.reads(".need.unbacked", "The migration is safe", "Waits for ci run 8841")
	p.await(`$$(".session .state").map(e => e.textContent).sort()`, "ended,errored,idle,waiting,working")
	p.await(fitsTheWindow, true)
}

func readASheet(p tab) {
	p.click(".doubt.contradicted")
	p.reads("#sheet .verdict", "Claim contradicted")
	p.reads("#sheet dl", "go test", "refunds at ", "Started by", "claude --resume a83d19f0")
	p.await(`$("#sheet .command").getBoundingClientRect().bottom < Math.min(innerHeight, $(".said").getBoundingClientRect().top)`, true)
	p.await(`["h4", "li strong", "pre", "table", "a", "img", "b"].map(tag => $$(".said " + tag).length)`, "1,1,1,1,2,0,0")
	p.await(fitsTheWindow, true)
	link := p.eval(`$("#sheet [data-act=copy]").dataset.id`)
	if link != p.eval(`location.href`) || strings.Contains(link, "token") {
		p.t.Errorf("the note's link is %s", link)
	}
	const sheetIsOpen = `$("#sheet").open`
	p.eval(`history.back()`)
	p.await(sheetIsOpen, false)
	p.eval(`history.forward()`)
	p.reads("#sheet[open]", "Claim contradicted")
	p.do(chromedp.Reload())
	p.reads("#sheet[open]", "Claim contradicted")
	p.click(`[data-act=close]`)
	p.await(sheetIsOpen+` + location.search`, false)

	pasted := p.another(link)
	pasted.reads("#sheet[open]", "Claim contradicted")
	pasted.eval(`history.back()`)
	pasted.await(sheetIsOpen+` + document.title`, "false(4) byline")
	p.front()
}

func filterTheHistory(p tab, width int64, shop string) {
	const total = `$("#total").textContent + ", " + $$(".day .card").length`
	if width == phone {
		p.click(`.tabs [data-id=notes]`)
		p.await(`$$(".filters :is(button, select), .tabs button, #search input").filter(e => e.offsetHeight < 44).length`, 0)
	}
	p.await(total, "11 notes and answers, 11")
	p.click(".chip.failed")
	p.await(total, "3 matches, 3")
	p.click(".chip.stale")
	p.await(total, "4 matches, 4")
	p.choose("project", shop)
	p.await(total, "2 matches, 2")
	p.await(`$$(".chip").map(e => e.textContent)`, "contradicted 0,unbacked 1,unclear 0,backed 0,failed 1,stale 1,inconclusive 0,unverified 2,passed 1")
	p.choose("branch", "split-orders")
	p.choose("time", "24h")
	p.choose("agent", "reviewer")
	p.await(noteTexts, "The migration is safe, and the tests pass")
	p.await(fitsTheWindow, true)
	p.do(chromedp.Reload())
	p.await(total+` + $$("[aria-pressed=true].chip, select.chosen").length`, "1 match, 16")
	p.eval(`history.back()`)
	p.await(total, "2 matches, 2")
	p.await(`document.title`, "(4) byline")
	p.click(`[data-act=clear]`)
	p.choose("time", "dates")
	p.await(`$$("input[type=date]").filter(e => e.value).length`, 2)
	p.click(`[data-act=clear]`)
	for search, want := range map[string]string{"explore": "1 match, 1", "a83d19f0": "3 matches, 3", `"the tests pass"`: "2 matches, 2"} {
		p.search(search)
		p.await(`new URLSearchParams(location.search).get("text") + `+total, search+want)
		p.eval(`document.activeElement.blur()`)
	}
}

func TestPageShowsTeammates(t *testing.T) {
	t.Parallel()
	server := pdstest.Embedded(t)
	alice, bob := member(t, "alice", server.URL, server.Invite()), member(t, "bob", server.URL, server.Invite())
	for i, b := range []*testbed.Bed{alice, bob} {
		main := testbed.Coder{Agent: b.Main("s1", "claude-opus-5-6")}
		main.RunCheck("go test ./...", 1)
		b.Post(main.Agent, fmt.Sprint("All tests pass, says ", i))
		b.Run("sync")
	}
	p := openTab(t, bob, testbed.StartServer(bob).Link)
	p.await(noteTexts+` + document.title`, "All tests pass, says 1|All tests pass, says 0(2) byline")
	p.reads(".needs", "alice.test", "says 0", "contradicted", "shares no verdicts")
	p.choose("project", bob.Project)
	p.await(`$("#total").textContent`, "2 matches")
	p.choose("agent", "alice.test")
	p.await(noteTexts+` + $("#total").textContent`, "All tests pass, says 01 match")
	p.click(".day .card .text")
	p.reads("#sheet", "Claim contradicted", "alice.test", "verified")
	p.await(`$("[data-act=retract]")`, "null")
	p.click("#sheet .byline .link")
	p.reads("#sheet .cards", "says 0")
}
