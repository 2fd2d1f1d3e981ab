//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/state"
)

const (
	noteTexts = `$$(".day .text").map(e => e.textContent).join("|")`
	focused   = `document.activeElement.closest(".card")?.querySelector(".text").textContent`
)

func TestPageFollowsASessionLive(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Write("project/go.mod", "module shop\n")
	served := testbed.StartServer(b)
	p := openTab(t, b, served.Link)
	p.await(`$(".empty h2")?.textContent`, "Waiting for the first agent")

	lead := b.Main("s1", "claude-opus-5-6")
	testbed.Must(lead.Start())
	p.await(`$$(".lane b").map(e => e.textContent) + " " + $(".session .state")?.textContent`, "main idle")
	p.await(`$("#workload").textContent + $$(".at-work").length`, "none working now0")
	testbed.Must(lead.Prompt("Fix the rounding"))
	p.await(`$$(".at-work b").map(e => e.textContent) + " " + $(".session h3").textContent`, "main Fix the rounding")
	b.Post(lead, "first")
	p.await(noteTexts, "first")
	p.await(`$(".model").textContent`, "claude-opus-5-6 · medium effort")

	t.Log("an update leaves focus and selection alone")
	p.press("j")
	p.eval(`getSelection().selectAllChildren($(".text"))`)
	sub := testbed.Must(lead.Spawn("a1", "tester", "claude-haiku-5-5", "Run the tests"))
	testbed.Must(sub.Start())
	testbed.Must(sub.Ran("go test ./...", 1, "FAIL"))
	b.Post(sub, "all green")
	p.await(noteTexts, "all green|first")
	p.await(focused+` + " " + getSelection()`, "first first")
	p.await(`$(".tree .tree .at-work b")?.textContent`, "tester")
	p.await(`$(".card.failed .evidence .badge")?.textContent`, "failed")

	t.Log("the keyboard opens a note, and comes back")
	p.press("k" + kb.Enter)
	p.reads("#sheet", "go test", "Run the tests", "verified", "claude --resume s1")
	p.press(kb.Escape)
	p.await(focused, "all green")
	p.await(`$$(".tree .tree .mark").length + location.search`, 1)
	p.eval(`$(".tree .tree .who").focus()`)
	p.press(kb.ArrowRight + kb.Enter)
	p.await(`$("#sheet[open] .said")?.textContent`, "all green")
	// Going back and the dialog's close event both come late, and must not undo the next opening.
	p.eval(`($("[data-act=close]").click(), $$(".day .card [data-row]")[1].click())`)
	p.await(`$("#sheet[open] .said")?.textContent`, "first")
	p.press(kb.Escape)
	p.click(".day .card .text")
	p.await(`$("#sheet[open] .said")?.textContent`, "all green")
	p.click("dialog .link")
	p.await(`$("dialog .card .text")?.textContent`, "all green")

	t.Log("an agent's sheet follows it")
	testbed.Must(sub.Stop("The migration at the Café is safe."))
	p.reads("#sheet .cards", "The migration", "all green")
	p.press(kb.Escape)
	p.await(`location.search`, "")

	t.Log("a final answer is found, and a reload keeps the search")
	p.await(`$$(".at-work").length`, 1)
	p.search("MIGRATION cafe" + kb.Enter)
	p.await(focused, "The migration at the Café is safe.")
	p.do(chromedp.Reload())
	p.await(`$$(".notes mark").map(e => e.textContent)`, "migration,Café")
	p.search("first" + kb.ArrowDown)
	p.await(focused, "first")
	p.search("zzz")
	p.reads(".notes", "Nothing matches", "0 matches")
	p.await(`$("#workload").textContent`, "1 working now")
	p.click(`[data-act="clear"]`)
	p.await(`$$(".card").length`, 3)

	t.Log("a session can be chosen")
	b.Post(b.Main("s2", "claude-opus-5-6"), "elsewhere")
	p.await(`$$(".session").length`, 2)
	p.click(`[data-act="session"][data-id="s2"]`)
	p.await(noteTexts+` + " " + $("[name=session]").value`, "elsewhere s2")

	t.Log("midnight passes")
	p.eval(`(Real => window.Date = class extends Real {
		static now = () => Real.now() + 24 * 3600e3;
		constructor(...given) { super(...(given.length ? given : [Date.now()])) }
	})(Date)`)
	p.await(`$(".day h2").textContent`, "Yesterday")
}

func TestPageKeepsAHostileNoteAsText(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script></p>&amp;`
	b := testbed.New(t)
	p := openTab(t, b, testbed.StartServer(b).Link)
	lead := b.Main("s1", "<i>model</i>")
	testbed.Must(lead.Start())
	sub := testbed.Must(lead.Spawn("a1", "<u>type</u>", "<i>model</i>", markup))
	b.Post(sub, markup+"\u202egnp.exe")
	p.await(noteTexts, markup+"<U+202E>gnp.exe")
	testbed.Must(sub.Stop(markup + "\u202egnp.exe"))
	p.click(".card.is-answer .text")
	p.reads(".said", strings.TrimSuffix(markup, "amp;"), "<U+202E>gnp.exe")
	p.await(`$(".source pre").textContent`, markup+"<U+202E>gnp.exe")
	p.await(`$$(":is(main, dialog) :is(img, script, i, u)").length + " " + window.ran`, "0 undefined")
	p.await(`(() => { try { $("main").innerHTML = "x" } catch (e) { return e.name } })()`, "TypeError")
	p.await(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(origin + "/")).length`, 0)
}

func TestAnOpenSheetFollowsAQueuedNote(t *testing.T) {
	t.Parallel()
	b, server := testbed.New(t), pdstest.Embedded(t)
	proxy := faultproxy.New(t, server.URL)
	proxy.Set(faultproxy.Always("putRecord", faultproxy.ServerError()))
	b.Config(fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = %q\n", proxy.URL, server.Invite()))
	b.Post(b.Main("s1", "claude-opus-5-6"), "on its way")
	p := openTab(t, b, testbed.StartServer(b).Link)
	p.click(".card .text")
	const states = `["queued", "verified"].filter(s => $("dialog").textContent.includes(s))`
	p.await(states, "queued")
	proxy.Set(nil)
	b.Run("sync")
	p.await(states, "verified")
}

func TestPageReachesOlderEntriesAndHoldsItsPlace(t *testing.T) {
	t.Parallel()
	const total = 1150 // more than one window
	b := testbed.New(t)
	lead := b.Main("s1", "claude-opus-5-6")
	testbed.Must(lead.Start())
	for i := range total {
		testbed.Check(home.Spool(b.Home, home.SpoolItem{
			Kind: home.SpoolAnswer, ID: fmt.Sprint("a", i), Agent: testbed.Must(state.NewKey("s1", "")), Text: fmt.Sprint(i),
		}))
	}
	p := openTab(t, b, testbed.StartServer(b).Link)
	p.await(`$$(".card").length`, 100)
	p.reads(".session", "1,090 earlier not drawn", "showing 60 of 1,150 entries")

	const place = `Math.round($(".card[data-id=a1100]").getBoundingClientRect().top)`
	p.eval(`$(".card[data-id=a1100]").scrollIntoView()`)
	before := p.eval(place)
	b.Post(lead, "new")
	p.await(`$$(".card").length`, 101)
	p.await(`Math.abs(`+place+` - `+before+`) <= 1`, true)

	for oldest := total - 100; oldest > 0; {
		p.click(".older")
		oldest = max(0, oldest-100)
		p.await(`$$(".text").at(-1).textContent`, oldest)
		if oldest == total-700 {
			wantOtherCardsUntouched(p, func() { b.Post(lead, "newer") })
			wantBackToKeepThePlace(p)
		}
	}
	p.await(`$(".older")`, "null")
	p.await(`$$(".card").length <= 1000`, true)
	p.click(".newest")
	p.await(`$(".text").textContent`, "newer")

	p.eval(`$(".who").click()`)
	p.await(`$$("#sheet .card").length`, 200)
}

func wantBackToKeepThePlace(p tab) {
	p.t.Helper()
	const place = `$$(".card").length + " " + Math.round($("#notes-pane").scrollTop)`
	before := p.eval(place)
	p.click(".session button.id")
	p.await(`$$(".card").length`, 100)
	p.eval(`history.back()`)
	p.await(place, before)
}

func wantOtherCardsUntouched(p tab, post func()) {
	p.t.Helper()
	p.eval(`window.before = $$(".card"), window.touched = 0, window.made = 0,
		new MutationObserver(changes => touched += changes.filter(c => c.removedNodes.length > 0 && c.target.matches(".cards") || before.some(card => card.contains(c.target))).length)
			.observe($(".notes"), {subtree: true, childList: true, attributes: true, characterData: true}),
		document.createElement = tag => (made += tag === "li", Document.prototype.createElement.call(document, tag))`)
	post()
	p.await(`[$$(".card").length - before.length, made, touched]`, "1,1,0")
}
