package status

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// work is the code that an alarm is about.
type work struct {
	root      string
	repo      string
	head      string // the commit that it was on
	tree      string // empty if that is unknown
	committed bool
	at        time.Time
}

func workOf(alarm journal.Alarm, code note.CodeState) work {
	w := work{root: alarm.Root, at: alarm.Since}
	if code.Git.Worktree == alarm.Root {
		w.repo = code.Git.Repo
		w.head = code.Git.Head
	}
	if seen := code.Evidence; seen != nil && seen.Root == alarm.Root {
		w.tree = seen.Tree
		w.committed = seen.Tree != "" && len(seen.Uncommitted) == 0
	}
	return w
}

// isGone reports whether the work has been thrown away: its workspace was removed or reset,
// and no branch or stash has it. When in doubt it is not. With no reader, a reset is not seen.
func (w work) isGone(ctx context.Context, code *ledger.Reader) bool {
	if w.root == "" {
		return false
	}
	if isMissing(w.root) {
		return w.head == "" || isMissing(w.repo) || !w.mayBeKept(ctx, w.committed)
	}
	if code == nil || w.tree == "" || w.head == "" {
		return false
	}
	headNow := git.ReadInfo(w.root).Head
	if headNow == w.head && w.committed || !code.IsCleanAndNot(w.root, w.tree) {
		return false
	}
	if headNow == w.head {
		return !w.mayBeKept(ctx, false)
	}
	// After an amend or a rebase the commit is on no branch either, but the workspace has not gone back.
	_, err := git.Output(ctx, w.root, "merge-base", "--is-ancestor", headNow, w.head)
	return err == nil && !w.mayBeKept(ctx, true)
}

// mayBeKept reports whether a ref has a commit that was made on top of the work's
// own since. With orItsCommit, any ref that has the work's own commit will do.
func (w work) mayBeKept(ctx context.Context, orItsCommit bool) bool {
	refs, err := git.Output(ctx, w.repo, "for-each-ref", "--contains="+w.head, "--format=%(objectname) %(committerdate:unix)")
	if err != nil {
		return true
	}
	for line := range strings.Lines(string(refs)) {
		var tip string
		var madeAt int64
		_, _ = fmt.Sscan(line, &tip, &madeAt) // a tag has no date
		if orItsCommit || tip != w.head && madeAt >= w.at.Unix() {
			return true
		}
	}
	return false
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// dropGone returns the alarms whose work is still there, and clears the others.
func dropGone(ctx context.Context, j *journal.Journal, code *ledger.Reader, alarms []journal.Alarm) ([]journal.Alarm, error) {
	var standing []journal.Alarm
	for _, alarm := range alarms {
		frozen, err := j.CodeState(ctx, alarm.Subject)
		if errors.Is(err, journal.ErrNotFound) {
			continue // it has just been pruned
		} else if err != nil {
			return nil, err
		}
		if workOf(alarm, frozen).isGone(ctx, code) {
			_ = j.Clear(ctx, alarm.Item, journal.ByRemoval) // in a home that cannot be written, it is found gone again
		} else {
			standing = append(standing, alarm)
		}
	}
	return standing, nil
}
