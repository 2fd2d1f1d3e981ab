//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// tab is a page in a headless Chromium that can resolve no name.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// The widths of a desktop's window and of a phone.
const desktop, phone = 1280, 390

// openTab starts a browser.
func openTab(t *testing.T, b *testbed.Bed, link string) tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("these tests need Chromium: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.NoInheritEnv, chromedp.Env(b.Env...), chromedp.StartTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, expire := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(func() {
		stop()
		expire()
	})
	return tab{t, ctx}.another(link)
}

// another opens a new tab in the same browser.
func (p tab) another(link string) tab {
	t := p.t
	ctx, closeTab := chromedp.NewContext(p.ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && m.Type == chromedp.ConsoleException {
				t.Errorf("the page threw: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	p = tab{t, ctx}
	p.do(chromedp.Navigate(link))
	return p
}

func (p tab) resize(width int64) { p.t.Helper(); p.do(chromedp.EmulateViewport(width, 800)) }

// front shows a tab, since one that is hidden polls slowly and draws nothing.
func (p tab) front() { testbed.Must(chromedp.Call(p.ctx, page.BringToFront, cdp.Empty{})) }

// choose picks an option of a filter's menu, once it is offered.
func (p tab) choose(menu, value string) {
	p.t.Helper()
	element := fmt.Sprintf(`$("select[name=%s]")`, menu)
	p.await(fmt.Sprintf(`[...%s?.options ?? []].some(o => o.value === %q)`, element, value), true)
	p.eval(fmt.Sprintf(`%[1]s.value = %[2]q, %[1]s.dispatchEvent(new Event("change", {bubbles: true}))`, element, value))
}

// reads waits for an element to hold each of texts.
func (p tab) reads(selector string, texts ...string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`(text => %s.every(s => text.includes(s)) || text)($(%q)?.textContent ?? "")`, testbed.Must(json.Marshal(texts)), selector), true)
}

// confirm says yes to the question that the page asks.
func (p tab) confirm() { p.t.Helper(); p.click(`#question[open] [value=yes]`) }

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// click waits for an element to be in view and at rest, and clicks its middle.
func (p tab) click(selector string) {
	p.t.Helper()
	x, y := p.middleOf(selector)
	p.do(chromedp.MouseClickXY(x, y))
}

func (p tab) middleOf(selector string) (x, y float64) {
	p.t.Helper()
	p.await(fmt.Sprintf(`(e => {
		if (!e?.checkVisibility() || document.getAnimations().length > 0) return false;
		e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
		window.middle = x + " " + y;
		return e.contains(document.elementFromPoint(x, y));
	})($(%q))`, selector), true)
	testbed.Must(fmt.Sscan(p.eval(`middle`), &x, &y))
	return x, y
}

func (p tab) press(keys string) { p.t.Helper(); p.do(chromedp.KeyEvent(keys)) }

// search goes to the search box by its shortcut, and types over what is there.
func (p tab) search(text string) {
	p.t.Helper()
	p.press("/")
	p.await(`document.activeElement.name`, "text")
	p.eval(`document.activeElement.select()`) // chromedp types the slash even though the page cancels it
	p.press(text)
}

// eval returns an expression's value as text. It may use $ and $$ to select.
func (p tab) eval(expression string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](
		`{ const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)]; String(`+expression+`) }`))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// await waits for an expression to have a value. Until then it may throw, as when an element is not there yet.
func (p tab) await(expression string, want any) {
	p.t.Helper()
	expression = `(() => { try { return ` + expression + ` } catch (error) { return error } })()`
	for deadline := time.Now().Add(30 * time.Second); p.eval(expression) != fmt.Sprint(want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s is %q, want %q", expression, p.eval(expression), fmt.Sprint(want))
		}
	}
}
