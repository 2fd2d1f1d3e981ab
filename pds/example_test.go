package pds_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/pds"
)

func Example() {
	ctx := context.Background()
	// For a server on the network, this is pds.New("https://pds.example.com", nil).
	client, stop := scratchServer(ctx)
	defer stop()

	const password = "an example password"
	domain, err := client.HandleDomain(ctx)
	check(err)
	session, err := client.CreateAccount(ctx, pds.Signup{Handle: "alice" + domain, Email: "alice@example.com", Password: password})
	check(err)

	account := client.Account(session, password, func(renewed pds.Session) { session = renewed })
	check(account.Put(ctx, "com.example.greeting", "self", map[string]any{"$type": "com.example.greeting", "text": "hello"}))
	check(account.Deactivate(ctx))

	active, err := client.Status(ctx, session.DID)
	fmt.Println(active, err)
	// Output: false <nil>
}

// scratchServer returns a client of byline's embedded server, in a temporary folder.
func scratchServer(ctx context.Context) (client *pds.Client, stop func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	server, err := localpds.Open(ctx, filepath.Join(dir, "pds.db"))
	check(err)
	client, err = pds.New(localpds.URL, server.Transport())
	check(err)
	return client, func() {
		server.Close()
		os.RemoveAll(dir)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
