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

// accountList is every account of which the home has a trace.
type accountList struct {
	home     *app.Home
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
	// notInJournal is set if the journal has lost it. agent is then its agent, if that is known.
	notInJournal bool
	agent        state.Agent
	document     []byte // its DID document, if the embedded server has it

	notOnServer   bool            // the embedded server has lost it
	badRepository bool            // the embedded server's copy cannot be read
	badArchive    bool            // its archive cannot be read
	archiveBehind bool            // it is closed, and its archive is missing or lacks a published entry
	lostByJournal []journal.Entry // signed entries that the journal lacks, or has garbled
	lostByServer  []journal.Entry // published entries that the embedded server lacks
	lostByArchive []journal.Entry // published entries that its archive lacks

	// stillSigned are records of retracted entries that are still signed, and that nothing is going to delete.
	stillSigned []journal.Withdrawal

	operatorLost bool // the journal has lost its operator
	vouchLost    bool // its operator's repository on the embedded server no longer names it
}

// listAccounts reads the journal last. An account is there before it is anywhere
// else, so one that is being created at this moment does not look lost.
func listAccounts(ctx context.Context, h *app.Home) (*accountList, error) {
	l := &accountList{
		home:    h,
		byDID:   map[note.DID]state.Agent{},
		byLabel: map[string]state.Agent{},
		vouches: map[note.DID]map[string]bool{},
	}
	l.readAgents()
	archived := l.archivedDIDs()
	listed, err := l.readAccounts(ctx)
	if err != nil {
		return nil, err
	}

	candidates := archived
	for did := range l.byDID {
		candidates = append(candidates, did)
	}
	for did, handle := range l.hosted {
		// The embedded server may also hold the accounts of other homes.
		if _, ours := l.byLabel[label(handle)]; ours {
			candidates = append(candidates, note.DID(did))
		}
	}
	slices.Sort(candidates)
	for _, did := range slices.Compact(candidates) {
		if !listed[did] {
			l.accounts = append(l.accounts, l.lostAccount(ctx, did))
		}
	}
	return l, nil
}

func (l *accountList) readAgents() {
	key, keyErr := home.LoadKey(l.home.Dir)
	for _, k := range l.home.Store.All() {
		agent, err := l.home.Store.Get(k)
		if err != nil {
			continue // the next import rebuilds it
		}
		if agent.Account.DID != "" {
			l.byDID[note.DID(agent.Account.DID)] = agent
		}
		if keyErr == nil {
			l.byLabel[key.Label(k, config.Embedded)] = agent
		}
	}
}

func (l *accountList) archivedDIDs() (dids []note.DID) {
	files, _ := os.ReadDir(filepath.Dir(l.home.Dir.Archive("")))
	for _, file := range files {
		if name, isArchive := strings.CutSuffix(file.Name(), ".car"); isArchive && strings.HasPrefix(name, "did_") {
			dids = append(dids, note.DID(strings.ReplaceAll(name, "_", ":")))
		}
	}
	return dids
}

// readAccounts reads those of the journal and of the embedded server, and returns the journal's DIDs.
func (l *accountList) readAccounts(ctx context.Context) (map[note.DID]bool, error) {
	accounts, err := l.home.Journal.AllAccounts(ctx)
	if err != nil {
		return nil, err
	}
	listed := map[note.DID]bool{}
	for _, a := range accounts {
		listed[a.DID] = true
		l.accounts = append(l.accounts, &account{Account: a})
	}
	if _, absent := os.Stat(l.home.Dir.PDS()); absent != nil {
		return listed, nil
	}
	if l.embedded, err = l.home.Servers.Embedded(ctx); err != nil {
		return nil, err
	}
	l.hosted, err = l.embedded.Handles(ctx)
	return listed, err
}

// lostAccount works out what the journal said of an account that it has lost.
func (l *accountList) lostAccount(ctx context.Context, did note.DID) *account {
	a := &account{
		Account:      journal.Account{DID: did, Server: unknownServer, Status: journal.Deleted},
		notInJournal: true,
	}
	a.document, a.Handle = l.embeddedIdentity(ctx, did)
	if a.Handle != "" {
		a.Server = config.Embedded
		a.agent = l.byLabel[label(a.Handle)]
	}
	exists := l.hosted[string(did)] != ""
	if agent, isLatest := l.byDID[did]; isLatest {
		a.agent = agent
		a.Server = agent.Account.Server
		a.Parent = note.DID(agent.Account.Parent)
		if a.Server != config.Embedded && !agent.Account.Gone {
			exists = true // another server is taken to have it still
		}
	}
	a.Agent = a.agent.Key
	switch {
	case !exists || a.Agent.IsZero(): // without its agent, nobody has its password
	case a.agent.Life.Running():
		a.Status = journal.Opened
	default: // it may have been open when the journal was lost
		a.Status = journal.Closed
		a.Doing = journal.Closing
	}
	return a
}

// embeddedIdentity returns the document and the handle that an account has or had on the embedded server, if any.
func (l *accountList) embeddedIdentity(ctx context.Context, did note.DID) (document []byte, handle string) {
	if l.embedded == nil {
		return nil, ""
	}
	document, _, err := l.embedded.Identity(ctx, string(did))
	if err != nil {
		return nil, ""
	}
	var names struct{ AlsoKnownAs []string }
	if json.Unmarshal(document, &names) != nil || len(names.AlsoKnownAs) == 0 {
		return nil, ""
	}
	return document, strings.TrimPrefix(names.AlsoKnownAs[0], "at://")
}

func label(handle string) string {
	first, _, _ := strings.Cut(handle, ".")
	return first
}
