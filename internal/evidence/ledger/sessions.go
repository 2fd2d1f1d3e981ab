package ledger

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/byline-dev/byline/internal/note"
)

// Session is a session, and the folder of its main agent.
type Session struct{ ID, Dir string }

// Snapshots returns the Snapshot of each session's main agent, or nil where there is
// none or its ledger cannot be read. It leaves out Uncommitted, which would cost
// almost as much again. It looks at different workspaces side by side, each within its own deadline.
func (r *Reader) Snapshots(sessions []Session) []*note.Snapshot {
	standings := make([]*Standing, len(sessions))
	roots := make([][]string, len(sessions))
	inUse := map[string]*sync.Mutex{}
	for i, session := range sessions {
		standing, err := r.Standing(note.Actor{Session: session.ID}, session.Dir)
		if err != nil {
			continue
		}
		standing.skipsUncommitted = true
		standings[i] = standing
		roots[i] = []string{standing.here, standing.state.LastWorkspace(standing.who, standing.here)}
		slices.Sort(roots[i]) // which is the order of locking
		roots[i] = slices.Compact(roots[i])
		for _, root := range roots[i] {
			r.checkout(root) // so that no goroutine adds to the Reader
			inUse[root] = new(sync.Mutex)
		}
	}

	snapshots := make([]*note.Snapshot, len(sessions))
	slots := make(chan struct{}, 2*runtime.NumCPU())
	var group sync.WaitGroup
	for i, standing := range standings {
		if standing == nil {
			continue
		}
		group.Go(func() {
			for _, root := range roots[i] {
				inUse[root].Lock()
				defer inUse[root].Unlock()
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			defer r.renewDeadline(roots[i]...)()
			snapshots[i] = standing.Snapshot()
		})
	}
	group.Wait()
	return snapshots
}

// renewDeadline gives the looks at some workspaces their whole time again, until cancel is called.
func (r *Reader) renewDeadline(roots ...string) (cancel context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.Background(), r.ledger.treeWait)
	for _, root := range roots {
		r.checkout(root).ctx = ctx
	}
	return cancel
}

// IsCleanAndNot reports whether a workspace holds just the code of its commit, and that is not a certain tree.
func (r *Reader) IsCleanAndNot(root, tree string) bool {
	defer r.renewDeadline(root)()
	c := r.checkout(root)
	now := c.tree().ID
	if now == "" || now == tree {
		return false
	}
	committed, err := c.trees.Committed(c.ctx, root)
	return err == nil && now == committed
}
