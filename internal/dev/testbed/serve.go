package testbed

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// Server is a running `byline serve`.
type Server struct {
	Link, Origin, Token string
	Process             *os.Process
}

// StartServer serves on a free loopback port until the test ends.
func StartServer(b *Bed, args ...string) Server {
	b.T.Helper()
	cmd := b.Command(Program("byline"), append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	stdout := Must(cmd.StdoutPipe())
	Check(cmd.Start())
	b.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		b.T.Fatalf("byline serve printed no link: %v", err)
	}
	link := Must(url.Parse(strings.TrimSpace(line)))
	return Server{link.String(), "http://" + link.Host, link.Query().Get("token"), cmd.Process}
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Send makes a request such as "GET /", which may be followed by a space and a
// JSON body. It has only the given headers, each a name and then a value.
func (s Server) Send(request string, headers ...string) Reply {
	parts := append(strings.SplitN(request, " ", 3), "")
	req := Must(http.NewRequest(parts[0], s.Origin+parts[1], strings.NewReader(parts[2])))
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	resp, err := http.DefaultClient.Do(req)
	Check(err)
	defer resp.Body.Close()
	return Reply{resp.StatusCode, resp.Header, string(Must(io.ReadAll(resp.Body)))}
}

// Call is Send with the token.
func (s Server) Call(request string, headers ...string) Reply {
	return s.Send(request, append([]string{"Authorization", "Bearer " + s.Token}, headers...)...)
}
