package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	maxConnections = 256
	maxHeaders     = 16 << 10
	maxBody        = 64 << 10
	// requestTime is how long a sender has for its whole request.
	requestTime = 10 * time.Second
)

// reply is an HTTP status and a line for whoever reads the sender's log.
type reply struct {
	status int
	text   string
}

// serve answers one request on each connection until ctx ends. It does not use
// http.Server, which answers 400 by itself when a header holds a control byte:
// here, a signature that cannot be read is a bad signature like any other.
func serve(ctx context.Context, listener net.Listener, handle func(*http.Request, []byte) reply) {
	stop := context.AfterFunc(ctx, func() { listener.Close() })
	defer stop()
	var connections sync.WaitGroup
	defer connections.Wait()
	slots := make(chan struct{}, maxConnections)
	for {
		slots <- struct{}{}
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // such as too many open files, which passes
			<-slots
			time.Sleep(100 * time.Millisecond)
			continue
		}
		connections.Go(func() {
			answer(ctx, conn, handle)
			<-slots
		})
	}
}

func answer(ctx context.Context, conn net.Conn, handle func(*http.Request, []byte) reply) {
	defer conn.Close()
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()

	_ = conn.SetReadDeadline(time.Now().Add(requestTime))
	r := receive(conn, handle)
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	if r.write(conn) != nil {
		return
	}
	// Closing with input unread would reset the connection, and could lose the reply.
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
	_, _ = io.Copy(io.Discard, conn)
}

// receive reads one request, within the limits, and passes it to handle.
func receive(conn io.ReadWriter, handle func(*http.Request, []byte) reply) reply {
	limited := &io.LimitedReader{R: conn, N: maxHeaders}
	request, err := http.ReadRequest(bufio.NewReader(limited))
	if err != nil {
		return unauthorized
	}
	tooLarge := reply{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d KiB", maxBody>>10)}
	if request.ContentLength > maxBody {
		return tooLarge
	}
	if strings.EqualFold(request.Header.Get("Expect"), "100-continue") {
		_, _ = io.WriteString(conn, "HTTP/1.1 100 Continue\r\n\r\n")
	}
	limited.N = 2 * maxBody // with room for the framing of a chunked body
	body, err := io.ReadAll(io.LimitReader(request.Body, maxBody+1))
	switch {
	case len(body) > maxBody:
		return tooLarge
	case err != nil:
		return unauthorized
	}
	return handle(request, body)
}

func (r reply) write(w io.Writer) error {
	text := r.text + "\n"
	response := http.Response{
		StatusCode: r.status, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header:        http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
		ContentLength: int64(len(text)), Body: io.NopCloser(strings.NewReader(text)),
	}
	switch r.status {
	case http.StatusMethodNotAllowed:
		response.Header.Set("Allow", http.MethodPost)
	case http.StatusTooManyRequests:
		response.Header.Set("Retry-After", "1")
	}
	buffered := bufio.NewWriter(w)
	if err := response.Write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
