package reconcile

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/pds"
)

// Servers holds one process's connections to PDSs: a client for each server, and
// the embedded server once it is needed. It is safe for concurrent use.
type Servers struct {
	// ReadOnly makes the embedded server a copy in memory. Set it before the first use.
	ReadOnly bool

	dir     home.Dir
	journal *journal.Journal

	mu       sync.Mutex
	embedded *localpds.Server
	clients  map[string]*pds.Client
}

// NewServers returns a set that has opened nothing yet.
func NewServers(dir home.Dir, j *journal.Journal) *Servers {
	return &Servers{dir: dir, journal: j, clients: map[string]*pds.Client{}}
}

// Close closes the embedded server, if it was opened.
func (s *Servers) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.embedded == nil {
		return nil
	}
	return s.embedded.Close()
}

// HasEmbedded reports whether the home has an embedded server, without creating one.
func (s *Servers) HasEmbedded() bool {
	_, err := os.Stat(s.dir.PDS())
	return err == nil
}

// Embedded returns the embedded server, which is opened at first use.
func (s *Servers) Embedded(ctx context.Context) (*localpds.Server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := localpds.Open
	if s.ReadOnly {
		open = localpds.OpenCopy
	}
	var err error
	if s.embedded == nil {
		s.embedded, err = open(ctx, s.dir.PDS())
	}
	return s.embedded, err
}

// Client returns the client for a server's URL as the config gives it.
func (s *Servers) Client(ctx context.Context, server string) (*pds.Client, error) {
	var transport http.RoundTripper
	url := server
	if server == config.Embedded {
		embedded, err := s.Embedded(ctx)
		if err != nil {
			return nil, err
		}
		url = localpds.URL
		transport = embedded.Transport()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.clients[server] == nil {
		s.clients[server], err = pds.New(url, transport)
	}
	return s.clients[server], err
}

// Session returns an agent's own access to its account.
func (s *Servers) Session(ctx context.Context, account journal.Account) (*pds.Account, error) {
	client, err := s.Client(ctx, account.Server)
	if err != nil {
		return nil, err
	}
	key, err := home.LoadKey(s.dir)
	if err != nil {
		return nil, err
	}
	session := pds.Session{DID: string(account.DID), Handle: account.Handle, Access: account.Access, Refresh: account.Refresh}
	return client.Account(session, key.Password(account.Agent, account.Realm), func(fresh pds.Session) {
		// Tokens that are not saved cost only another login.
		_ = s.journal.SaveTokens(ctx, account, fresh.Access, fresh.Refresh)
	}), nil
}

// OperatorSession returns a person's access to their own account.
func (s *Servers) OperatorSession(ctx context.Context, operator journal.Operator) (*pds.Account, error) {
	client, err := s.Client(ctx, operator.Server)
	if err != nil {
		return nil, err
	}
	key, err := home.LoadKey(s.dir)
	if err != nil {
		return nil, err
	}
	session := pds.Session{DID: string(operator.DID), Handle: operator.Handle, Access: operator.Access, Refresh: operator.Refresh}
	return client.Account(session, key.OperatorPassword(operator.Name, operator.Realm), func(fresh pds.Session) {
		operator.Access = fresh.Access
		operator.Refresh = fresh.Refresh
		_ = s.journal.SaveOperator(ctx, operator) // tokens that are not saved cost only another login
	}), nil
}

// OperatorRepo returns an operator's whole repository, and keeps a copy in the archive.
func (s *Servers) OperatorRepo(ctx context.Context, operator journal.Operator) ([]byte, error) {
	session, err := s.OperatorSession(ctx, operator)
	if err != nil {
		return nil, err
	}
	var car bytes.Buffer
	if err := session.Export(ctx, &car); err != nil {
		return nil, err
	}
	if _, err := bundle.CheckWhole(car.Bytes(), operator.Document, string(operator.DID)); err != nil {
		return nil, err
	}
	// The copy is only for when the server is gone, and the next session renews it.
	if path := s.dir.Archive(operator.DID); disk.Mkdir(filepath.Dir(path)) == nil {
		_ = disk.WriteSync(path, car.Bytes(), 0o600)
	}
	return car.Bytes(), nil
}

// Probe checks that a server answers.
func (s *Servers) Probe(ctx context.Context, server string) error {
	client, err := s.Client(ctx, server)
	if err == nil {
		_, err = client.HandleDomain(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", server, err)
	}
	return nil
}
