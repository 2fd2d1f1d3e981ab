// Package evidence keeps the ledger of the checks that agents ran, and says what
// a session has proved about a workspace. It runs no check itself, and when in
// doubt it never reports a pass.
//
// Call Begin before a command line and Record after it, RecordEdit for an editing
// tool, and Snapshot when an agent speaks.
//
// In git, a check is bound to the tree that it ran on, and is fresh while the code
// is that tree. With no tree, it is fresh until an agent may have edited something.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxEvents = 100 // checks per session and workspace
	maxTotal  = 10_000
	maxAge    = 30 * 24 * time.Hour
	maxOutput = 2000
	maxPaths  = 200 // in any list of changed files

	// treeWait is how long one event may spend looking at the code.
	treeWait = 3 * time.Second
)

// Ledger is the folder of evidence.
type Ledger struct {
	dir      string
	treeWait time.Duration
}

// Open touches nothing. The folder is made at the first write.
func Open(dir string) *Ledger { return &Ledger{dir, treeWait} }

// Finished is a recorded check, with all that Judge needs of it.
type Finished struct {
	note.Run
}

// entry is a check as the ledger keeps it.
type entry struct {
	Finished
	Seq        int64 `json:"seq"` // the workspace's last edit before the check began
	ReadsProse bool  `json:"reads_prose,omitempty"`

	// These describe a check that has no tree.
	Unseen string `json:"unseen,omitempty"` // why it has none
	Void   bool   `json:"void,omitempty"`   // the code changed around it, so it is never fresh
	Before string `json:"before,omitempty"` // the tree when its line began, if that is known
}

// looker looks at code for the length of one event.
type looker struct {
	ctx   context.Context
	trees *tree.Store
	wait  time.Duration
}

func (l *Ledger) newLooker() (*looker, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.Background(), l.treeWait)
	return &looker{ctx, l.trees(), l.treeWait}, cancel
}

func (l *Ledger) trees() *tree.Store { return tree.Open(filepath.Join(l.dir, home.TreesFolder)) }

// take returns a workspace's tree, or else why there is none.
func (k *looker) take(root string) (t *tree.Tree, unseen string) {
	taken, err := k.trees.Take(k.ctx, root)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Sprintf("listing its files took more than %v", k.wait)
	case err != nil:
		return nil, err.Error()
	}
	return &taken, ""
}
