//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// tab is a page in a headless Chromium that can resolve no name.
type tab struct {
	t   *testing.T
	ctx context.Context
}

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
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stop()
		expire()
	})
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
	p := tab{t, ctx}
	p.do(chromedp.Navigate(link))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func (p tab) click(selector string) { p.t.Helper(); p.do(chromedp.Click(chromedp.CSS(selector))) }
func (p tab) press(keys string)     { p.t.Helper(); p.do(chromedp.KeyEvent(keys)) }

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

// await waits for an expression to have a value.
func (p tab) await(expression string, want any) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); p.eval(expression) != fmt.Sprint(want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s is %q, want %q", expression, p.eval(expression), fmt.Sprint(want))
		}
	}
}
