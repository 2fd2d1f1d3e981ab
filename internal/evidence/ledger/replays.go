package ledger

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// examineReplays makes a pass inconclusive if turbo or nx replayed a package from before a change to
// one that it depends on. They do so when a task is not set up to depend on other packages' tasks.
func (w *window) examineReplays(run *note.Run) {
	if run.Result != note.Passed || len(run.Replayed) == 0 || run.Family == "go" {
		return
	}
	packages := checks.ReadPackages(workspace.OnDisk(run.Root), filepath.Join(run.Root, run.Module))
	changedSince := map[int][]string{} // by the index of the earlier run
	for name, p := range packages {
		needs := packages.Needs(name)
		if len(needs) == 0 || !slices.Contains(run.Replayed, p.Folder) {
			continue
		}
		last, outdated := w.lastRealRun(*run, p.Folder)
		if _, known := changedSince[last]; !known {
			changedSince[last] = w.changedSinceRun(last)
		}
		if outdated || anyWithin(changedSince[last], needs) {
			unseen := run.Unseen // its tree is known all the same
			unprove(run, runners.StaleReplay)
			run.Unseen = unseen
			return
		}
	}
}

// lastRealRun returns the index of the last run that checked a package as run does, and did not
// replay it, or -1. A replay that was accepted stands for the run behind it. outdated says that
// there is none, and that the package's replay has been refused before.
func (w *window) lastRealRun(run note.Run, folder string) (index int, outdated bool) {
	for i, earlier := range slices.Backward(w.state.Runs) {
		if !checksAlike(earlier, run) {
			continue
		}
		if earlier.Result == note.Passed || !slices.Contains(earlier.Replayed, folder) {
			return i, false
		}
		outdated = outdated || earlier.Reason == runners.StaleReplay
	}
	return -1, outdated
}

// checksAlike reports whether an earlier run reached every package that run did, with the same kind of check.
func checksAlike(earlier, run note.Run) bool {
	if earlier.NeverStarted || earlier.OtherCode || earlier.Running {
		return false
	}
	if earlier.Kind != run.Kind && earlier.Kind != note.General {
		return false
	}
	return earlier.Full() || earlier.Filter == run.Filter && slices.Equal(earlier.Paths, run.Paths)
}

// changedSinceRun returns the files, other than prose, that have changed since the run with some index. Without
// that run's tree they are those that agents have edited since, and without a run all that they have edited.
func (w *window) changedSinceRun(index int) (files []string) {
	var earlier note.Run
	if index >= 0 {
		earlier = w.state.Runs[index]
	}
	if earlier.Tree != "" && w.after != "" {
		if changes, err := w.trees.Changes(w.ctx, w.root, earlier.Tree, w.after); err == nil {
			for _, change := range changes {
				files = append(files, change.Path)
			}
			return slices.DeleteFunc(files, evidence.IsProse)
		}
	}
	for _, edit := range slices.Concat(w.state.Edits, w.own) {
		if edit.Root == w.root && !edit.Guess && edit.At.After(earlier.Began) {
			files = append(files, edit.Path)
		}
	}
	return slices.DeleteFunc(files, evidence.IsProse)
}

func anyWithin(files, folders []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(file+"/", folder+"/") })
	})
}
