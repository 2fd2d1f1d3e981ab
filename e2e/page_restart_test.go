//go:build e2e && unix

package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const liveness = `$("#live").textContent`

func stopServing(s testbed.Server) {
	testbed.Check(s.Process.Kill())
	_, _ = s.Process.Wait()
}

func TestAFreshLinkRevivesEveryTab(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	lead := b.Main("s1", "claude-opus-5-6")
	b.Post(lead, "note before")
	first := testbed.StartServer(b)
	address := strings.TrimPrefix(first.Origin, "http://")
	p := openTab(t, b, first.Link+"&text=note")
	p.await(noteTexts+` + location.search`, "note before?text=note")

	t.Log("a server that hangs is not live")
	testbed.Check(first.Process.Signal(syscall.SIGSTOP))
	p.reads("#trouble", "not answering")
	testbed.Check(first.Process.Signal(syscall.SIGCONT))
	p.await(liveness, "Live")

	stopServing(first)
	p.reads("#trouble", "is lost")
	b.Post(lead, "note meanwhile")

	t.Log("another program on the port learns no search, even if it takes the old token")
	heard := imitate(t, address, func() {
		p.reads("#trouble", "needs a fresh link")
		p.search("note secret")
		p.await(`location.search`, "?text=note+secret")
	})
	if strings.Contains(heard, "secret") {
		t.Errorf("it heard %s", heard)
	}
	p.await(noteTexts, "note before")
	p.eval(`history.back()`)

	second := testbed.StartServer(b, "--listen", address)
	p.await(noteTexts+` + `+liveness, "note beforeNot live")
	p.another(second.Link).await(liveness, "Live")
	p.front()
	p.await(noteTexts+` + `+liveness+` + location.search`, "note meanwhile|note beforeLive?text=note")
	p.await(`JSON.stringify([localStorage, sessionStorage, document.cookie])`, `[{"byline.token":"`+second.Token+`"},{"byline.token":"`+second.Token+`"},""]`)
	p.do(chromedp.Reload())
	p.await(noteTexts, "note meanwhile|note before")

	t.Log("a bookmark says how to get in, and keeps its view whichever way the link comes")
	bookmark := second.Origin + "/?text=meanwhile"
	for way, bringLink := range map[string]func(p tab, link string){
		"in another tab": func(p tab, link string) { p.another(link).await(liveness, "Live"); p.front() },
		"in the same":    func(p tab, link string) { p.do(chromedp.Navigate(link)) },
		"pasted":         func(p tab, link string) { p.click("#unlock input"); p.press(link + kb.Enter) },
	} {
		t.Log(way)
		p.eval(`localStorage.clear()`)
		locked := p.another(bookmark)
		locked.reads("main", "needs a fresh link", "byline serve")
		bringLink(locked, second.Link)
		locked.await(noteTexts+` + location.href`, "note meanwhile"+bookmark)
	}
}

// imitate says yes to all that comes to a loopback address while during runs, and returns the requests.
func imitate(t *testing.T, address string, during func()) string {
	var mu sync.Mutex
	var heard strings.Builder
	server := &httptest.Server{Listener: testbed.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", address))}
	server.Config = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		heard.Write(testbed.Must(httputil.DumpRequest(req, true)))
		mu.Unlock()
		w.Header().Set("Byline-Mark", "a guess")
	})}
	server.Start()
	during()
	server.Close()
	return heard.String()
}
