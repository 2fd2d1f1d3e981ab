package hook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// keepAuthorship spools the hashes of the lines that an editing tool added and
// removed, from which `byline blame` and `byline report` find their agent.
func keepAuthorship(h *handler) error {
	if !h.config().Evidence || h.event.Unidentified != nil {
		return nil
	}
	var errs []error
	for _, change := range h.event.Edits {
		edit, known := describeEdit(change)
		if !known {
			continue
		}
		edit.Actor = h.event.Actor()
		edit.At = h.began
		edit.Model, _ = h.adapter.Model(h.event)
		// A hook that is wired twice gives one id.
		id := stamp.NewID("edit", h.event.Key.String(), cmp.Or(h.event.CallID, h.began.String()), change.Path, string(edit.Change.Encode()))
		if err := home.SpoolData(h.dir, edit, home.SpoolItem{Kind: home.SpoolEdit, ID: id}); err != nil {
			errs = append(errs, fmt.Errorf("cannot record who made an edit: %w", err))
		}
	}
	return errors.Join(errs...)
}

// describeEdit hashes a change, and places its file in git. It reports false
// for a file outside git, and for a change in which no line can have an author.
func describeEdit(change harness.Edit) (authorship.Edit, bool) {
	if change.Old == change.New || max(len(change.Old), len(change.New)) > authorship.MaxFile {
		return authorship.Edit{}, false
	}
	file := workspace.Real(change.Path)
	place := git.ReadInfo(filepath.Dir(file))
	path, inWorktree := workspace.Rel(place.Worktree, file)
	if !inWorktree {
		return authorship.Edit{}, false
	}
	content := change.New
	if !change.Whole {
		onDisk, err := disk.Read(file, authorship.MaxFile)
		if err != nil {
			return authorship.Edit{}, false
		}
		content = string(onDisk)
	}
	hashed := authorship.Describe(authorship.Replacement{Old: change.Old, New: change.New}, content)
	return authorship.Edit{Project: place.Repo, Path: path, Head: place.Head, Change: hashed}, !hashed.IsZero()
}
