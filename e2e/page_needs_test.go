//go:build e2e && unix

package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// worker is a session in a project of its own.
type worker struct {
	*standin.Agent
	repo testbed.GitRepo
}

func beginWork(b *testbed.Bed, harness standin.Harness, project, branch, id, title string) worker {
	harness.Project = b.UserHome + "/" + project
	repo := testbed.InitGitRepo(harness.Project, map[string]string{"go.mod": "module " + project + "\n", "main.go": "package main\n"})
	repo.Git("checkout", "-qB", branch)
	main := harness.Main(id, "claude-opus-5-6")
	testbed.Must(main.Start())
	testbed.Must(main.Prompt(title))
	return worker{Agent: main, repo: repo}
}

func (w worker) edit() {
	testbed.Must(w.Write("main.go", "package main // "+standin.NewTurn()+"\n"))
}

// test edits the code and runs some tests, of which those that are named fail.
func (w worker) test(passing int, failing ...string) {
	w.edit()
	var output strings.Builder
	for i := range passing {
		fmt.Fprintf(&output, "=== RUN   TestCase%[1]d\n--- PASS: TestCase%[1]d (0.00s)\n", i)
	}
	for _, name := range failing {
		fmt.Fprintf(&output, "=== RUN   %[1]s\n--- FAIL: %[1]s (0.00s)\n", name)
	}
	module := w.Cwd[strings.LastIndexByte(w.Cwd, '/')+1:]
	if len(failing) == 0 {
		testbed.Must(w.Ran("go test -v ./...", 0, output.String()+"PASS\nok  \t"+module+"\t0.412s\n"))
	} else {
		testbed.Must(w.Ran("go test -v ./...", 1, output.String()+"FAIL\nFAIL\t"+module+"\t0.412s\nFAIL\n"))
	}
}

// needsOfEveryKind gives a bed a session for each need, and one that needs nothing.
func needsOfEveryKind(b *testbed.Bed) map[string]worker {
	process := b.Command("sleep", "600")
	testbed.Check(process.Start())
	mortal := *b.Harness
	mortal.Hook = func() *exec.Cmd {
		cmd := b.Hook()
		cmd.Env = append(slices.Clone(cmd.Env), fmt.Sprint("CLAUDE_PID=", process.Process.Pid))
		return cmd
	}
	w := map[string]worker{}
	w["died"] = beginWork(b, mortal, "mailer", "bounces", "0d5e77b2", "Handle bounced mail")
	testbed.Check(process.Process.Kill())
	_ = process.Wait()

	w["quiet"] = beginWork(b, *b.Harness, "docs", "main", "e90a44c1", "Fix the broken links")
	w["quiet"].test(14)
	testbed.Must(w["quiet"].Stop("The links are fixed, and the tests pass. CI is green."))

	w["errored"] = beginWork(b, *b.Harness, "search", "reindex", "71d0c3aa", "Rebuild the index without downtime")
	b.Post(w["errored"].Agent, "Copying the index in batches of 5,000")
	testbed.Must(w["errored"].Send("StopFailure", standin.Fields{"error": "rate_limit"}))

	w["unbacked"] = beginWork(b, *b.Harness, "shop", "split-orders", "5b1c7e52", "Split the orders table")
	w["unbacked"].test(31)
	b.Post(w["unbacked"].Agent, "Added the index, and all tests pass")
	w["unbacked"].edit()
	testbed.Must(w["unbacked"].Stop("The migration is safe, and all tests pass."))

	w["stuck"] = beginWork(b, *b.Harness, "auth", "refresh-tokens", "3f8e21d4", "Rotate refresh tokens")
	for range 5 {
		w["stuck"].test(20, "TestExpiry")
	}

	w["failing"] = beginWork(b, *b.Harness, "calendar", "leap-years", "9e04a1c7", "Count the days between dates")
	w["failing"].test(17, "TestDays", "TestWeeks")
	w["failing"].repo.Git("commit", "-qam", "Count the days")
	testbed.Must(w["failing"].Stop("Done, ready to merge."))

	w["contradicted"] = beginWork(b, *b.Harness, "billing", "refunds", "a83d19f0", "Find why refunds are a cent short")
	fixer := worker{Agent: testbed.Must(w["contradicted"].Spawn("c9e1", "general-purpose", "claude-sonnet-5-6", "Fix the rounding"))}
	testbed.Must(fixer.Start())
	fixer.test(23, "TestRefund")
	testbed.Must(fixer.Stop("Rounding fixed. All tests pass."))

	w["waiting"] = beginWork(b, *b.Harness, "infra", "postgres-17", "c42e9b07", "Upgrade staging to Postgres 17")
	b.Post(w["waiting"].Agent, "The dry run is clean; the upgrade itself needs approval")
	testbed.Must(w["waiting"].Send("PermissionRequest", standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": "terraform apply"}}))
	return w
}

func TestAMorningsListCanBeEmptied(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	w := needsOfEveryKind(b)
	served := testbed.StartServer(b)
	p := openTab(t, b, served.Link)
	p.click(`.needs [data-act=unfold]`)
	wantList := func(kinds ...string) {
		t.Helper()
		var ids, inStatus []string
		for _, kind := range kinds {
			ids = append(ids, w[kind].Session)
		}
		p.await(`$$(".needs .need").map(e => e.classList[1])`, strings.Join(kinds, ","))
		p.await(`parseInt($("#needs-title").textContent) || 0`, len(kinds))
		for _, s := range b.Status() {
			if len(s.Needs) > 0 {
				inStatus = append(inStatus, s.SessionID)
			}
		}
		if !slices.Equal(ids, inStatus) {
			t.Fatalf("status lists %v, and the page %v", inStatus, ids)
		}
	}
	wantList("waiting", "contradicted", "failing", "stuck", "errored", "died", "unbacked")
	p.reads(".need.waiting", "terraform apply", "untested")
	p.reads(".need.contradicted", "said that all tests pass", "1 failing: TestRefund")
	p.reads(".need.failing", "ready to merge", "did not say", "2 failing: TestDays")
	p.reads(".need.stuck", "TestExpiry", "5 runs in a row")
	p.reads(".need.unbacked", "changed since the tests")
	p.reads(".card.claim-unclear", "claim unclear")

	t.Log("a session's sheet says what it waits for")
	p.click(".need.waiting .title")
	p.reads("#sheet", "Upgrade staging to Postgres 17", "waiting", "for your permission", "terraform apply")
	p.click(`[data-act=close]`)

	t.Log("work clears what it mends")
	testbed.Must(w["waiting"].Ran("terraform apply", 0, ""))
	wantList("contradicted", "failing", "stuck", "errored", "died", "unbacked")
	w["contradicted"].test(24)
	wantList("failing", "stuck", "errored", "died", "unbacked")
	w["stuck"].test(21)
	wantList("failing", "errored", "died", "unbacked")
	w["failing"].repo.Git("reset", "-q", "--hard", "HEAD~")
	wantList("errored", "died", "unbacked")

	t.Log("Done, Undo and ack share one state")
	p.click(".need.errored .done")
	wantList("died", "unbacked")
	p.click("#toast .undo")
	wantList("errored", "died", "unbacked")
	p.click(".need.unbacked .done")
	wantList("errored", "died")
	b.Run("ack", w["died"].Session)
	wantList("errored")

	t.Log("and it outlasts a restart")
	stopServing(served)
	served = testbed.StartServer(b, "--listen", strings.TrimPrefix(served.Origin, "http://"))
	p.do(chromedp.Navigate(served.Link))
	wantList("errored")
	p.click(".need.errored .done")
	wantList()
	p.await(`document.title + $("#needs-title").textContent`, "bylineNothing needs you")
	p.click(".card.claim-contradicted .text")
	p.reads("#sheet .verdict", "Claim contradicted", "mended since")
}

func TestThePageNotifiesOnceOfEachNewItem(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	lie := func(id string) {
		w := beginWork(b, *b.Harness, id, "main", id, "PRIVATE title")
		w.test(1, "TestDays")
		testbed.Must(w.Stop("PRIVATE answer. All tests pass."))
	}
	lie("before")
	p := openTab(t, b, testbed.StartServer(b).Link)
	p.await(`document.title`, "(1) byline")
	// A headless browser shows no notification, so this one keeps them.
	p.eval(`window.shown = [], window.Notification = class {
		static permission = "default";
		static requestPermission = async () => (this.permission = "granted");
		constructor(title, {body}) { shown.push(title + ": " + body) }
	}`)
	lie("off")
	p.await(`document.title`, "(2) byline")
	p.click(`[data-act=notify]`)
	p.reads("#toast", "Notifications are on")
	lie("shop")
	p.await(`document.title + shown`, "(3) bylineA claim is not backed: shop · main")
	p.click(`.need .done`)
	p.await(`document.title`, "(2) byline")
	p.click("#toast .undo")
	p.await(`document.title + shown.length`, "(3) byline1")
}

func TestThePageKeepsWordsAndPlaces(t *testing.T) {
	t.Parallel()
	b := withDrafts(t, "See __init__.py and src/*.go, pkg/*.go")
	main := b.Main("s1", "claude-opus-5-6")
	testbed.Must(main.Stop(strings.Repeat("A paragraph.\n\n", 200) + "The needle.\n\n" + strings.Repeat("Another.\n\n", 50)))
	served := testbed.StartServer(b)
	p := openTab(t, b, served.Link)
	p.click(`[data-act=approve]`)
	p.reads("#question[open]", b.Project, "the embedded server")
	p.confirm()
	p.click(".day .is-published .text")
	p.await(`$("#sheet .said").textContent`, "See __init__.py and src/*.go, pkg/*.go")

	const inView = `(e => { const box = e.getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth })`
	p.do(chromedp.Navigate(served.Origin + "/?text=needle"))
	p.click(".day .card .text")
	p.await(inView+`($("#sheet .said mark"))`, true)

	p.resize(phone)
	p.do(chromedp.Navigate(served.Origin + "/?since=yesterday&agent=main"))
	p.await(`$("#total").textContent`, "2 matches")
	p.do(chromedp.Navigate(served.Origin + "/?since=yesterday&agent=main&evidence=passed,unverified"))
	p.await(`$$("select.chosen, .chip[aria-pressed=true]").map(`+inView+`)`, "true,true,true,true")
}
