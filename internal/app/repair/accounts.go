package repair

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// unknownServer stands for the server of an account that only an archive tells of.
const unknownServer = "unknown"

// census is every account of which the home has a trace.
type census struct {
	h        *app.Home
	embedded *localpds.Server  // nil if the home has none
	hosted   map[string]string // the handles of its accounts, by DID
	byDID    map[note.DID]state.Agent
	byLabel  map[string]state.Agent // by the start of the handle that each has on the embedded server
	accounts []*account
	vouches  map[note.DID]map[string]bool // the paths in each operator's repository that has been read
}

// account is one account, and how its copies differ.
type account struct {
	journal.Account
	// unlisted is set if the journal has lost it. agent is then its agent, if that is known.
	unlisted bool
	agent    state.Agent
	document []byte // its DID document, if the embedded server has it

	unhosted      bool            // the embedded server has lost it
	badRepository bool            // the embedded server's copy cannot be read
	badArchive    bool            // its archive cannot be read
	archiveBehind bool            // it is closed, and its archive is missing or lacks a published entry
	unrecorded    []journal.Entry // signed entries that the journal lacks, or has garbled
	unserved      []journal.Entry // published entries that the embedded server lacks
	unarchived    []journal.Entry // published entries that its archive lacks

	// unwithdrawn are records of retracted entries that are still signed, and that nothing is going to delete.
	unwithdrawn []journal.Withdrawal

	operatorUnlisted bool // the journal has lost its operator
	vouchLost        bool // its operator's repository on the embedded server no longer names it
}

// takeCensus reads the journal last. An account is there before it is anywhere
// else, so one that is being created at this moment does not look lost.
func takeCensus(ctx context.Context, h *app.Home) (*census, error) {
	c := &census{h: h, byDID: map[note.DID]state.Agent{}, byLabel: map[string]state.Agent{}, vouches: map[note.DID]map[string]bool{}}
	c.readAgents()
	archived := c.archivedDIDs()
	listed, err := c.readAccounts(ctx)
	if err != nil {
		return nil, err
	}

	candidates := archived
	for did := range c.byDID {
		candidates = append(candidates, did)
	}
	for did, handle := range c.hosted {
		// The embedded server may also hold the accounts of other homes.
		if _, ours := c.byLabel[label(handle)]; ours {
			candidates = append(candidates, note.DID(did))
		}
	}
	slices.Sort(candidates)
	for _, did := range slices.Compact(candidates) {
		if !listed[did] {
			c.accounts = append(c.accounts, c.unlistedAccount(ctx, did))
		}
	}
	return c, nil
}

func (c *census) readAgents() {
	key, keyErr := home.LoadKey(c.h.Dir)
	for _, k := range c.h.Store.All() {
		agent, err := c.h.Store.Get(k)
		if err != nil {
			continue // the next import rebuilds it
		}
		if agent.Account.DID != "" {
			c.byDID[note.DID(agent.Account.DID)] = agent
		}
		if keyErr == nil {
			c.byLabel[key.Label(k, config.Embedded)] = agent
		}
	}
}

func (c *census) archivedDIDs() (dids []note.DID) {
	files, _ := os.ReadDir(filepath.Dir(c.h.Dir.Archive("")))
	for _, file := range files {
		if name, isArchive := strings.CutSuffix(file.Name(), ".car"); isArchive && strings.HasPrefix(name, "did_") {
			dids = append(dids, note.DID(strings.ReplaceAll(name, "_", ":")))
		}
	}
	return dids
}

// readAccounts reads those of the journal and of the embedded server, and returns the journal's DIDs.
func (c *census) readAccounts(ctx context.Context) (map[note.DID]bool, error) {
	accounts, err := c.h.Journal.AllAccounts(ctx)
	if err != nil {
		return nil, err
	}
	listed := map[note.DID]bool{}
	for _, a := range accounts {
		listed[a.DID] = true
		c.accounts = append(c.accounts, &account{Account: a})
	}
	if _, absent := os.Stat(c.h.Dir.PDS()); absent != nil {
		return listed, nil
	}
	if c.embedded, err = c.h.Servers.Embedded(ctx); err != nil {
		return nil, err
	}
	c.hosted, err = c.embedded.Handles(ctx)
	return listed, err
}

// unlistedAccount works out what the journal said of an account that it has lost.
func (c *census) unlistedAccount(ctx context.Context, did note.DID) *account {
	a := &account{unlisted: true}
	a.DID, a.Server, a.Status = did, unknownServer, journal.Deleted
	a.document, a.Handle = c.embeddedIdentity(ctx, did)
	if a.Handle != "" {
		a.Server = config.Embedded
		a.agent = c.byLabel[label(a.Handle)]
	}
	exists := c.hosted[string(did)] != ""
	if agent, isLatest := c.byDID[did]; isLatest {
		a.agent, a.Server, a.Parent = agent, agent.Account.Server, note.DID(agent.Account.Parent)
		exists = exists || a.Server != config.Embedded && !agent.Account.Gone
	}
	a.Agent = a.agent.Key
	switch {
	case !exists || a.Agent.IsZero(): // without its agent, nobody has its password
	case a.agent.Life.Running():
		a.Status = journal.Opened
	default: // it may have been open when the journal was lost
		a.Status, a.Doing = journal.Closed, journal.Closing
	}
	return a
}

// embeddedIdentity returns the document and the handle that an account has or had on the embedded server, if any.
func (c *census) embeddedIdentity(ctx context.Context, did note.DID) (document []byte, handle string) {
	if c.embedded == nil {
		return nil, ""
	}
	document, _, err := c.embedded.Identity(ctx, string(did))
	var names struct{ AlsoKnownAs []string }
	if err != nil || json.Unmarshal(document, &names) != nil || len(names.AlsoKnownAs) == 0 {
		return nil, ""
	}
	return document, strings.TrimPrefix(names.AlsoKnownAs[0], "at://")
}

func label(handle string) string {
	first, _, _ := strings.Cut(handle, ".")
	return first
}
