//go:build unix

package bridge

import (
	"bufio"
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

const hintBody = `{"run": "1"}`

func signed(id, body string) []string {
	return testbed.WebhookHeaders(testbed.SourceSecret, id, time.Now(), body)
}

// rawPost returns a request whose headers, each a name and then a value, may hold any bytes.
func rawPost(path, body string, headers ...string) string {
	request := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: bridge\r\nContent-Length: %d\r\n", path, len(body))
	for header := range slices.Chunk(headers, 2) {
		request += header[0] + ": " + header[1] + "\r\n"
	}
	return request + "\r\n" + body
}

func (f *fixture) newHints() *hints {
	return &hints{home: f.open(f.Dir), rate: rate.NewLimiter(hintsPerSecond, hintBurst)}
}

// answerTo returns the status for a request, once all that it started has ended.
func (f *fixture) answerTo(s *hints, request string) int {
	defer s.asking.Wait()
	conn := struct {
		io.Reader
		io.Writer
	}{strings.NewReader(request), io.Discard}
	return receive(conn, func(r *http.Request, body []byte) reply { return s.handle(f.t.Context(), r, body) }).status
}

// wantAnswer posts to a bridge that has just been restarted.
func (f *fixture) wantAnswer(want int, body string, headers ...string) {
	f.t.Helper()
	if got := f.answerTo(f.newHints(), rawPost("/runs/ci", body, headers...)); got != want {
		f.t.Errorf("%s with %q: got %d, want %d", body, headers, got, want)
	}
}

func TestAHintIsNotBelieved(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	const lie = `{"run":"1","status":"succeeded","conclusion":"success","text":"words of the sender"}`
	f.wantAnswer(http.StatusAccepted, lie, signed("a", lie)...)
	f.wantStatus("1", note.RunWaiting)
	f.wantQuestions(2)

	f.source.Set("1", "failure", "")
	f.wantAnswer(http.StatusAccepted, lie, signed("b", lie)...)
	f.wantStatus("1", note.RunFailed)
	for _, path := range testbed.Must(filepath.Glob(filepath.Join(string(f.Dir), "*"))) {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("words of the sender")) {
			t.Errorf("%s holds the body", path)
		}
	}
}

func TestAReplayOrAnUnknownRunStartsNothing(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	headers := signed("a", hintBody)
	f.wantAnswer(http.StatusAccepted, hintBody, headers...)
	f.wantQuestions(2)
	f.wantAnswer(http.StatusAccepted, hintBody, headers...)
	for _, body := range []string{`{"run":"2"}`, `{"run":"--help"}`, `{"run":["1"]}`, `{}`, ``, `run=1`} {
		f.wantAnswer(http.StatusAccepted, body, signed("for"+body, body)...)
	}
	f.wantQuestions(2)
	f.wantAnswer(http.StatusAccepted, `{"run":1}`, signed("a number", `{"run":1}`)...)
	f.wantQuestions(3)
}

func TestASignatureOverOnlyTheBodyIsRefused(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	decoded := testbed.Must(base64.StdEncoding.DecodeString(strings.TrimPrefix(testbed.SourceSecret, "whsec_")))
	for _, key := range [][]byte{[]byte(testbed.SourceSecret), decoded} {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(hintBody))
		sum := mac.Sum(nil)
		idAndTime := signed("a", hintBody)[:4:4]
		for _, header := range [][]string{
			{"X-Hub-Signature-256", "sha256=" + hex.EncodeToString(sum)},
			{"Linear-Signature", hex.EncodeToString(sum)},
			{"X-Gitlab-Token", testbed.SourceSecret},
			{"webhook-signature", "v1," + base64.StdEncoding.EncodeToString(sum)},
		} {
			f.wantAnswer(http.StatusUnauthorized, hintBody, append(idAndTime, header...)...)
		}
	}
	f.wantQuestions(1)
}

func TestASignatureBindsTheIDTheTimeAndTheBody(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	at := func(offset time.Duration) []string {
		return testbed.WebhookHeaders(testbed.SourceSecret, "a", time.Now().Add(offset), hintBody)
	}
	otherID, otherTime := at(0), at(0)
	otherID[1], otherTime[3] = "b", at(time.Minute)[3]
	otherSecret := testbed.WebhookHeaders("whsec_b3RoZXI=", "a", time.Now(), hintBody)
	for _, headers := range [][]string{nil, at(-6 * time.Minute), at(7 * time.Minute), otherID, otherTime, otherSecret, signed("a", `{"run":"2"}`)} {
		f.wantAnswer(http.StatusUnauthorized, hintBody, headers...)
	}
	f.wantQuestions(1)
	f.wantAnswer(http.StatusAccepted, hintBody, at(-3*time.Minute)...)
	f.wantQuestions(2)
}

func TestOnlySignedMessagesUseUpTheRate(t *testing.T) {
	f := newFixture(t)
	s := f.newHints()
	s.rate = rate.NewLimiter(0, 1)
	var got []int
	for _, headers := range [][]string{nil, nil, signed("a", hintBody), signed("a", hintBody), signed("b", hintBody)} {
		got = append(got, f.answerTo(s, rawPost("/runs/ci", hintBody, headers...)))
	}
	if !slices.Equal(got, []int{401, 401, 202, 202, 429}) {
		t.Errorf("got %v", got)
	}
}

// listen serves the bridge on loopback, and returns a function that writes a
// request to a new socket and returns the status.
func (f *fixture) listen() (send func(request string) int) {
	listener := testbed.Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(f.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { Listen(ctx, f.Home, listener) })
	f.t.Cleanup(func() {
		stop()
		serving.Wait()
	})
	return func(request string) int {
		conn := testbed.Must(net.Dial("tcp", listener.Addr().String()))
		defer conn.Close()
		testbed.Must(io.WriteString(conn, request))
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		testbed.Check(err)
		defer response.Body.Close()
		return response.StatusCode
	}
}

func TestAnyBytesInASignatureHeaderGet401(t *testing.T) {
	send := newFixture(t).listen()
	values := []string{"", "v1", "v1,", ",", "v1,,, v1,=", "9999999999999999999999", "-9223372036854775808", "é\xff\xfe", strings.Repeat("v1,A ", maxHeaders/4)}
	for b := range 256 {
		values = append(values, "v1,A"+string([]byte{byte(b)})+"A")
	}
	for _, value := range values {
		for _, at := range []int{1, 3, 5} {
			headers := signed("a", hintBody)
			headers[at] = value
			if got := send(rawPost("/runs/ci", hintBody, headers...)); got != http.StatusUnauthorized {
				t.Errorf("%s: %.40q got %d", headers[at-1], value, got)
			}
		}
	}
}

func TestTheListenerHasOneRouteAndBoundsTheBody(t *testing.T) {
	send := newFixture(t).listen()
	large := `{"run":"1"}` + strings.Repeat(" ", maxBody)
	chunked := func(body string) string {
		head := strings.Replace(rawPost("/runs/ci", "", signed("chunked", body)...), "Content-Length: 0", "Transfer-Encoding: chunked", 1)
		return fmt.Sprintf("%s%x\r\n%s\r\n0\r\n\r\n", head, len(body), body)
	}
	get := func(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n" }
	for request, want := range map[string]int{
		get("/"): 404, get("/xrpc/com.atproto.sync.listRepos"): 404, get("/runs/ci"): 405,
		rawPost("/runs/other", hintBody, signed("a", hintBody)...): 404,
		rawPost("/runs/ci", large, signed("a", large)...):          413,
		chunked(large): 413, chunked(hintBody): 202,
	} {
		if got := send(request); got != want {
			t.Errorf("%.70q: got %d, want %d", request, got, want)
		}
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(rawPost("/runs/ci", hintBody, "webhook-id", "a", "webhook-timestamp", "1", "webhook-signature", "v1,AAAA"))
	f.Add("POST /runs/ci HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n")
	home := newFixture(f)
	s := home.newHints()
	f.Fuzz(func(t *testing.T, request string) {
		if status := (&fixture{t: t}).answerTo(s, request); status/100 != 4 {
			t.Errorf("an unsigned request got %d", status)
		}
	})
}
