package page

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

func TestAgentsAndChoicesAreBounded(t *testing.T) {
	ctx := t.Context()
	j := testbed.Must(journal.Open(ctx, filepath.Join(t.TempDir(), "journal.db")))
	defer j.Close()
	agents := make([]state.Agent, 501)
	for i := range agents {
		key := testbed.Must(state.NewKey(fmt.Sprint("s", i), ""))
		agents[i] = state.Agent{
			Key: key, Session: key, Revision: 1, Started: time.Unix(int64(i+1), 0),
			Origin: state.Origin{Project: fmt.Sprint("/p", i)}, Life: state.Life{Owners: []state.Owner{{}}},
		}
	}
	testbed.Check(j.Remember(ctx, agents...))
	var b board
	testbed.Check(b.addAgents(ctx, j, journal.Filter{}))
	testbed.Check(b.addChoices(ctx, j, journal.Filter{}))
	if len(b.Agents) != 500 || len(b.Projects) != 500 || len(b.Sessions) != 50 || b.Agents[0].SessionID != "s1" || b.Sessions[0].ID != "s500" {
		t.Errorf("%d agents, %d projects and %d sessions, or not the newest", len(b.Agents), len(b.Projects), len(b.Sessions))
	}
}
