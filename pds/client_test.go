package pds

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const someDID = "did:plc:aaaaaaaaaaaaaaaaaaaaaaaa"

// against returns a client whose every request meets fault.
func against(t *testing.T, fault faultproxy.Fault) *Client {
	proxy := faultproxy.Wrap(t, nil)
	proxy.Set(faultproxy.Always("", fault))
	return testbed.Must(New(proxy.URL, nil))
}

func signedIn(c *Client) *Account {
	return c.Account(Session{DID: someDID, Access: "secret-access", Refresh: "secret-refresh"}, `secret-"password"`, nil)
}

// everyCall returns the error of each method.
func everyCall(ctx context.Context, c *Client) []error {
	second := func(_ any, err error) error { return err }
	a := signedIn(c)
	return []error{
		second(c.HandleDomain(ctx)), second(c.Status(ctx, someDID)), second(c.Document(ctx, someDID)), second(c.Proof(ctx, someDID, "a.b.c", "d")),
		second(c.CreateAccount(ctx, Signup{Password: `secret-"password"`, InviteCode: "secret-invite"})), second(c.Login(ctx, someDID, "secret-password")),
		a.Create(ctx, "a.b.c", "d", fields{}), a.Put(ctx, "a.b.c", "d", fields{}), a.Export(ctx, io.Discard),
		a.Activate(ctx), a.Deactivate(ctx), c.Delete(ctx, someDID, "secret-admin"),
	}
}

func TestURLs(t *testing.T) {
	for url, ok := range map[string]bool{
		"https://pds.example.com/": true, "http://LocalHost:1": true, "http://127.0.0.2:1": true, "http://[::1]:1": true,
		"http://pds.example.com": false, "http://localhost.example.com": false, "ftp://localhost": false, "pds.example.com": false,
		"https://me:secret@pds.example.com": false, "https://pds.example.com/xrpc": false, "": false,
	} {
		if _, err := New(url, nil); (err == nil) != ok || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%q: %v", url, err)
		}
	}
}

func TestOnlyAnXRPCRefusalIsFinal(t *testing.T) {
	elsewhere := faultproxy.Wrap(t, http.NotFoundHandler())
	for name, fault := range map[string]faultproxy.Fault{
		"no reply":       faultproxy.Drop,
		"500":            faultproxy.ServerError(),
		"502 with names": faultproxy.Answer(502, `{"error":"RepoNotFound"}`),
		"redirect":       faultproxy.Redirect(elsewhere.URL),
		"bare 400":       faultproxy.Answer(400, "<h1>Bad Request</h1>"),
		"gateway 400":    faultproxy.Answer(400, `{"error":"Bad Request"}`),
		"bare 401":       faultproxy.Answer(401, ""),
		"403":            faultproxy.Answer(403, `{"error":"Forbidden"}`),
		"404":            faultproxy.Answer(404, `{"error":"NotFound"}`),
		"sign-in page":   faultproxy.Answer(200, "<h1>Sign in</h1>"),
		"cut short":      faultproxy.Answer(200, "{}", "Content-Length", "9", "Content-Type", "application/vnd.ipld.car"),
	} {
		for i, err := range everyCall(t.Context(), against(t, fault)) {
			if !unavailable(err) || errors.Is(err, ErrRejected) || errors.Is(err, ErrNoAccount) {
				t.Errorf("%s, call %d: %v", name, i, err)
			}
		}
	}
	if got := elsewhere.Requests(""); len(got) > 0 {
		t.Errorf("a redirect was followed: %v", got)
	}
	for i, err := range everyCall(t.Context(), against(t, faultproxy.Answer(200, "{}")))[:9] {
		if !unavailable(err) {
			t.Errorf("an empty object, call %d: %v", i, err)
		}
	}
}

func TestErrorsHoldNoCredential(t *testing.T) {
	for _, status := range []int{400, 401, 500} {
		echo := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			_, admin, _ := r.BasicAuth()
			said := fmt.Sprint("\n", r.Header.Get("Authorization"), admin, string(testbed.Must(io.ReadAll(r.Body))), strings.Repeat("é", 9999))
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error":"Echo","message":%q}`, said)
		}
		for i, err := range everyCall(t.Context(), against(t, echo)) {
			text := err.Error()
			if strings.Contains(text, "secret") || strings.Contains(text, "YWRtaW46") || strings.Contains(text, "\n") || len(text) > 400 || !strings.Contains(text, "Echo") {
				t.Errorf("%d, call %d: %s", status, i, text)
			}
		}
	}
}

func TestADIDFromTheServerIsFitForAFileName(t *testing.T) {
	for did, ok := range map[string]bool{
		someDID: true, "did:web:example.com": true,
		"": false, "../x": false, "did:plc:../../x": false, "did:plc:..": false, "did:other:x": false, "did:plc:" + strings.Repeat("a", maxDID): false,
	} {
		c := against(t, faultproxy.Answer(200, `{"did":"`+did+`","handle":"a.test","accessJwt":"a","refreshJwt":"r"}`))
		if _, err := c.Login(t.Context(), "a.test", "p"); (err == nil) != ok {
			t.Errorf("%q: %v", did, err)
		}
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answering(status int, header http.Header, body func(context.Context) io.Reader) *Client {
	return testbed.Must(New("http://localhost", transportFunc(func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(body(r.Context()))}, nil
	})))
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		soon := time.Now().Add(time.Minute)
		for want, header := range map[time.Duration]http.Header{
			0:               {"Retry-After": {"-5"}},
			3 * time.Second: {"Retry-After": {"3"}, "Ratelimit-Reset": {"9"}},
			9 * time.Second: {"Ratelimit-Reset": {"9"}},
			time.Minute:     {"Retry-After": {soon.UTC().Format(http.TimeFormat)}},
			2 * time.Minute: {"Ratelimit-Reset": {fmt.Sprint(soon.Unix() + 60)}},
			maxRetryAfter:   {"Retry-After": {"999999999999999"}},
		} {
			_, err := answering(429, header, func(context.Context) io.Reader { return http.NoBody }).Status(t.Context(), someDID)
			if got, ok := errors.AsType[*UnavailableError](err); !ok || got.RetryAfter != want {
				t.Errorf("%v: got %#v, want %v", header, err, want)
			}
		}
	})
}

// drip yields count chunks, each after a pause.
type drip struct {
	ctx   context.Context
	pause time.Duration
	count int
}

func (d *drip) Read(p []byte) (int, error) {
	if d.count--; d.count < 0 {
		return 0, io.EOF
	}
	select {
	case <-time.After(d.pause):
		return len(p), nil
	case <-d.ctx.Done():
		return 0, context.Cause(d.ctx)
	}
}

var carHeader = http.Header{"Content-Type": {"application/vnd.ipld.car"}}

func TestTimeAndSizeAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			download bool
			pause    time.Duration
			chunks   int
			want     string
			after    time.Duration
		}{
			{false, 3 * time.Second, 9, "no answer", requestTimeout},
			{false, 0, 1e9, "over 4 MiB", 0},
			{true, 3 * time.Second, 9, "<nil>", 27 * time.Second},
			{true, time.Hour, 1, "no answer", requestTimeout},
			{true, 7 * time.Second, 1e9, "no answer", downloadTimeout},
			{true, 0, 1e9, "over 256 MiB", 0},
		} {
			client := answering(200, carHeader, func(ctx context.Context) io.Reader { return &drip{ctx, c.pause, c.chunks} })
			start := time.Now()
			err := client.send(t.Context(), request{endpoint: "a.b.c", download: c.download}, io.Discard)
			if !strings.Contains(fmt.Sprint(err), c.want) || err != nil && !unavailable(err) || time.Since(start) != c.after {
				t.Errorf("%+v: %v after %v", c, err, time.Since(start))
			}
		}
	})
}

func TestAFailingWriterIsNoOutage(t *testing.T) {
	full := errors.New("disk full")
	r, w := io.Pipe()
	r.CloseWithError(full)
	c := answering(200, carHeader, func(context.Context) io.Reader { return iotest.OneByteReader(strings.NewReader("car")) })
	if err := signedIn(c).Export(t.Context(), w); !errors.Is(err, full) || unavailable(err) {
		t.Errorf("got %v", err)
	}
}

// Go reads the proxy variables once, so each setting needs a process.
func TestProxyIsForRemoteServersOnly(t *testing.T) {
	if urls := os.Getenv("TEST_SERVERS"); urls != "" {
		for url := range strings.FieldsSeq(urls) {
			_, _ = testbed.Must(New(url, nil)).Status(t.Context(), someDID)
		}
		return
	}
	for _, variable := range []string{"HTTP_PROXY", "https_proxy"} {
		local := faultproxy.Wrap(t, http.NotFoundHandler())
		proxy := faultproxy.Wrap(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodConnect || r.Host != "pds.invalid:443" {
				t.Errorf("the proxy got %s %s", r.Method, r.Host)
			}
			w.WriteHeader(http.StatusBadGateway)
		}))
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{variable + "=" + proxy.URL, "TEST_SERVERS=https://pds.invalid " + local.URL + " " + strings.Replace(local.URL, "127.0.0.1", "LocalHost", 1)}
		if out, err := child.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("PASS")) {
			t.Fatalf("%v\n%s", err, out)
		}
		if direct, proxied := len(local.Requests("")), len(proxy.Requests("")); direct != 2 || proxied != 1 {
			t.Errorf("%s: %d direct and %d proxied requests", variable, direct, proxied)
		}
	}
}
