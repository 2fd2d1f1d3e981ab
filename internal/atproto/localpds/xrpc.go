package localpds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// Options configure the server on a port.
type Options struct {
	URL           string // the origin that DID documents name as the PDS
	InviteCode    string // empty: nobody can create an account
	AdminPassword string // empty: no admin call works
}

// Handler serves /xrpc/… and /did:plc:…. The caller checks the Host header.
func (s *Server) Handler(o Options) http.Handler {
	if o.URL == "" {
		o.URL = URL
	}
	return &handler{server: s, options: o}
}

type handler struct {
	server  *Server
	options Options
	trusted bool
}

const maxRequest = 1_000_000

type fields = map[string]any

// A method answers with a carFile, a value for JSON, or nil. A query runs on
// one snapshot, and a procedure in one transaction that an error undoes.
type method func(*call) (any, error)

var queries = map[string]method{
	"_health":                            func(*call) (any, error) { return fields{}, nil },
	"com.atproto.server.describeServer":  describeServer,
	"com.atproto.server.getSession":      getSession,
	"com.atproto.identity.resolveHandle": resolveHandle,
	"com.atproto.repo.describeRepo":      describeRepo,
	"com.atproto.repo.getRecord":         getRecord,
	"com.atproto.repo.listRecords":       listRecords,
	"com.atproto.sync.getBlocks":         getBlocks,
	"com.atproto.sync.getLatestCommit":   getLatestCommit,
	"com.atproto.sync.getRecord":         getProof,
	"com.atproto.sync.getRepo":           getRepo,
	"com.atproto.sync.getRepoStatus":     getRepoStatus,
	"com.atproto.sync.listBlobs":         listBlobs,
	"com.atproto.sync.listRepos":         listRepos,
}

var procedures = map[string]method{
	"com.atproto.server.createAccount":     createAccount,
	"com.atproto.server.createSession":     createSession,
	"com.atproto.server.refreshSession":    refreshSession,
	"com.atproto.server.deleteSession":     deleteSession,
	"com.atproto.server.activateAccount":   setStatus(active),
	"com.atproto.server.deactivateAccount": setStatus(deactivated),
	"com.atproto.admin.deleteAccount":      deleteAccount,
	"com.atproto.repo.createRecord":        createRecord,
	"com.atproto.repo.putRecord":           putRecord,
	"com.atproto.repo.deleteRecord":        deleteRecord,
}

// call is one request, inside its transaction.
type call struct {
	handler *handler
	ctx     context.Context
	tx      *sqlite.Tx
	request *http.Request
	query   url.Values
	body    []byte
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	if r.URL.Path == "/xrpc/com.atproto.sync.subscribeRepos" {
		if r.Method != http.MethodGet {
			w.Header().Set("Allow", http.MethodGet)
			respond(w, nil, &failure{status: http.StatusMethodNotAllowed, Name: "InvalidRequest", Message: "Incorrect HTTP method, expected GET"})
			return
		}
		h.subscribe(w, r)
		return
	}
	out, err := h.dispatch(w, r)
	respond(w, out, err)
}

func (h *handler) dispatch(w http.ResponseWriter, r *http.Request) (out any, err error) {
	name, isXRPC := strings.CutPrefix(r.URL.Path, "/xrpc/")
	run := queries[name]
	verb := http.MethodGet
	transact := h.server.db.Read
	switch {
	case strings.HasPrefix(r.URL.Path, "/did:plc:"):
		run = resolveDID
	case !isXRPC:
		return nil, errNoRoute
	case procedures[name] != nil:
		run = procedures[name]
		verb = http.MethodPost
		transact = h.server.db.Write
	case run == nil:
		return nil, &failure{status: http.StatusNotImplemented, Name: "MethodNotImplemented", Message: "The embedded server does not have this method"}
	}
	if r.Method != verb && (r.Method != http.MethodHead || verb != http.MethodGet) {
		return nil, invalid("Incorrect HTTP method, expected %s", verb)
	}
	// Transactions are short, and a context that can end costs a goroutine per statement.
	c := &call{handler: h, ctx: context.WithoutCancel(r.Context()), request: r, query: r.URL.Query()}
	if verb == http.MethodPost {
		if c.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest)); err != nil {
			if _, big := errors.AsType[*http.MaxBytesError](err); big {
				return nil, &failure{status: http.StatusRequestEntityTooLarge, Name: "PayloadTooLarge", Message: fmt.Sprintf("The request is over %d bytes", maxRequest)}
			}
			return nil, err
		}
	}
	err = transact(c.ctx, func(tx *sqlite.Tx) error {
		c.tx = tx
		out, err = run(c)
		return err
	})
	return out, err
}

func respond(w http.ResponseWriter, out any, err error) {
	status := http.StatusOK
	kind := "application/json; charset=utf-8"
	body, isCAR := out.(carFile)
	if isCAR && err == nil {
		kind = "application/vnd.ipld.car"
	} else if out != nil && err == nil {
		body, err = json.Marshal(out)
	}
	if err != nil {
		f, ok := errors.AsType[*failure](err)
		if !ok {
			f = &failure{status: http.StatusInternalServerError, Name: "InternalServerError", Message: err.Error()}
		}
		status = f.status
		body, _ = json.Marshal(f)
	}
	if len(body) > 0 {
		w.Header().Set("Content-Type", kind)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// failure is an XRPC error.
type failure struct {
	status  int
	Name    string `json:"error"`
	Message string `json:"message"`
}

func (f *failure) Error() string { return f.Name + ": " + f.Message }

var errNoRoute = &failure{status: http.StatusNotFound, Name: "NotFound", Message: "No such route"}

func refuse(name, format string, args ...any) error {
	return &failure{status: http.StatusBadRequest, Name: name, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse("InvalidRequest", format, args...) }

func unauthorized(message string) error {
	return &failure{status: http.StatusUnauthorized, Name: "AuthenticationRequired", Message: message}
}

// input decodes the body. Insisting on its type keeps web forms out.
func (c *call) input(v any) error {
	if !strings.HasPrefix(c.request.Header.Get("Content-Type"), "application/json") {
		return invalid("Content-Type must be application/json")
	}
	if err := json.Unmarshal(c.body, v); err != nil {
		return invalid("Invalid input: %v", err)
	}
	return nil
}

func (c *call) limit(usual, most int) (int, error) {
	if !c.query.Has("limit") {
		return usual, nil
	}
	n, err := strconv.Atoi(c.query.Get("limit"))
	if err != nil || n < 1 || n > most {
		return 0, invalid("limit must be from 1 to %d", most)
	}
	return n, nil
}
