package localpds

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
)

// Transport reaches the server in-process. Whoever holds it has the file open,
// so it may create and delete accounts with no credential. Writing to a
// repository still takes that account's token.
func (s *Server) Transport() http.RoundTripper {
	return transport{&handler{server: s, options: Options{URL: URL}, trusted: true}}
}

type transport struct{ handler http.Handler }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body == nil {
		r = r.Clone(r.Context())
		r.Body = http.NoBody
	}
	if err := r.Context().Err(); err != nil {
		r.Body.Close()
		return nil, err
	}
	if r.Header.Get("Upgrade") != "" {
		return t.upgrade(r), nil
	}
	// SQLite's wait for a lock ignores the context, and the caller must not.
	done := make(chan *recorder, 1)
	go func() {
		defer r.Body.Close()
		w := &recorder{header: http.Header{}, status: http.StatusOK}
		t.handler.ServeHTTP(w, r)
		done <- w
	}()
	select {
	case w := <-done:
		return &http.Response{StatusCode: w.status, Header: w.header, Body: io.NopCloser(w), ContentLength: int64(w.Len()), Request: r}, nil
	case <-r.Context().Done():
		return nil, context.Cause(r.Context())
	}
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (w *recorder) Header() http.Header    { return w.header }
func (w *recorder) WriteHeader(status int) { w.status = status }

// upgrade serves the firehose over a pipe, which outlives the request's context.
func (t transport) upgrade(r *http.Request) *http.Response {
	ours, theirs := net.Pipe()
	w := &upgrader{recorder: recorder{header: http.Header{}}, conn: ours, answered: make(chan struct{})}
	w.answer = sync.OnceFunc(func() { close(w.answered) })
	go func() {
		defer w.answer()
		defer ours.Close()
		t.handler.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
	}()
	<-w.answered
	resp := &http.Response{StatusCode: w.status, Header: w.header, Body: theirs, Request: r}
	if w.status != http.StatusSwitchingProtocols {
		resp.Body = io.NopCloser(w)
	}
	return resp
}

// upgrader is a recorder that can hand its connection over.
type upgrader struct {
	recorder
	conn     net.Conn
	answer   func()
	answered chan struct{}
}

func (w *upgrader) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.answer()
	return w.conn, bufio.NewReadWriter(bufio.NewReader(w.conn), bufio.NewWriter(w.conn)), nil
}
