package localpds

import (
	"bytes"
	"context"
	"io"
	"net/http"
)

// Transport reaches the server in-process. Whoever holds it has the file open,
// so it may create and delete accounts with no credential. Writing to a
// repository still takes that account's token.
func (s *Server) Transport() http.RoundTripper {
	return transport{&handler{Server: s, Options: Options{URL: URL}, trusted: true}}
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
