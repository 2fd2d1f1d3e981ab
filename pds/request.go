package pds

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"
	"github.com/bluesky-social/indigo/atproto/syntax"
)

const (
	requestTimeout  = 10 * time.Second // for a whole call, or for a pause in a download
	downloadTimeout = 10 * time.Minute
	maxReply        = 4 << 20
	maxDownload     = 256 << 20
)

type fields = map[string]any

type request struct {
	endpoint      syntax.NSID
	query         url.Values
	post          bool
	body          fields
	authorization string
	secrets       []string // kept out of error text
	car           bool     // the answer is a CAR file
	download      bool     // the answer may be large and slow
}

func (r request) bearer(token string) request {
	r.authorization = "Bearer " + token
	r.secrets = append([]string{token}, r.secrets...)
	return r
}

func (r request) build() (*atclient.APIRequest, error) {
	req := atclient.NewAPIRequest(atclient.MethodQuery, r.endpoint, nil)
	req.QueryParams = r.query
	if r.post {
		req.Method = atclient.MethodProcedure
	}
	if r.authorization != "" {
		req.Headers.Set("Authorization", r.authorization)
	}
	if r.body != nil {
		body, err := json.Marshal(r.body)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrRejected, err)
		}
		req.Body = bytes.NewReader(body)
		req.Headers.Set("Content-Type", "application/json")
	}
	return req, nil
}

// send makes one request and copies a successful answer to w.
func (c *Client) send(ctx context.Context, r request, w io.Writer) error {
	req, err := r.build()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(requestTimeout, func() { cancel(fmt.Errorf("no answer in %v", requestTimeout)) })
	defer timer.Stop()
	resp, err := c.api.Do(ctx, req)
	if err != nil {
		return r.unanswered(err)
	}
	defer resp.Body.Close()
	if r.endpoint == describeRepo { // it has no limit of its own, so these are the figures for all requests
		c.noteAllowance(resp.Header)
	}
	if resp.StatusCode != http.StatusOK {
		return r.refusal(resp)
	}
	if r.car && !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/vnd.ipld.car") {
		return r.garbled("it is not a CAR file")
	}
	body := &reply{r: r, from: resp.Body, limit: maxReply}
	if r.download {
		body.limit = maxDownload
		deadline := time.Now().Add(downloadTimeout)
		body.progress = func() { timer.Reset(min(requestTimeout, time.Until(deadline))) }
	}
	n, err := io.Copy(w, body)
	if err == nil && n == 0 && r.car {
		return r.garbled("it is empty")
	}
	return err
}

// reply bounds a body, and marks its failures as the server's so that they are
// told from those of the writer it is copied to.
type reply struct {
	r           request
	from        io.Reader
	read, limit int
	progress    func()
}

func (b *reply) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	if b.read += n; b.read > b.limit {
		return 0, b.r.garbled(fmt.Sprintf("it is over %d MiB", b.limit>>20))
	}
	if err != nil && err != io.EOF {
		return n, b.r.unanswered(err)
	}
	if b.progress != nil {
		b.progress()
	}
	return n, err
}

func (c *Client) read(ctx context.Context, r request) ([]byte, error) {
	var body bytes.Buffer
	if err := c.send(ctx, r, &body); err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

// decode reads a JSON answer into out. With a nil out, the answer may be empty,
// but a sign-in page with status 200 is still no success.
func (c *Client) decode(ctx context.Context, r request, out any) error {
	body, err := c.read(ctx, r)
	if err != nil {
		return err
	}
	if out == nil && (len(body) == 0 || json.Valid(body)) {
		return nil
	}
	if json.Unmarshal(body, out) != nil {
		return r.garbled("it is not the expected JSON")
	}
	return nil
}
