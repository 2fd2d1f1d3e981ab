package commits

import (
	"context"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/note"
)

// formerPaths returns the paths at which agents created a file that was renamed
// before git saw it. A path that still exists has been copied, and not renamed.
func (r *Reader) formerPaths(ctx context.Context, lines []authorship.Line, exists func(path string) (bool, error)) ([]string, error) {
	creations, err := r.home.Journal.CreationsLike(ctx, r.projects, lines)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, creation := range creations {
		if slices.Contains(paths, creation.Path) {
			continue
		}
		stillThere, err := exists(creation.Path)
		if err != nil {
			return nil, err
		}
		if !stillThere && creation.Change.Became(lines) {
			paths = append(paths, creation.Path)
		}
	}
	return paths, nil
}

// editedPaths returns the paths of some changes, old or new, that agents have edited.
func (r *Reader) editedPaths(ctx context.Context, changes []git.Change) (map[string]bool, error) {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
		if change.OldPath != change.Path {
			paths = append(paths, change.OldPath)
		}
	}
	return r.home.Journal.EditedAmong(ctx, r.projects, paths)
}

// deletedAfterEdits returns the changes that delete a file which agents have edited.
func deletedAfterEdits(changes []git.Change, edited map[string]bool) []git.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return c.After != "" || !edited[c.Path] })
}

// predecessor returns the deleted file that an added one grew from, or the zero Change.
func (r *Reader) predecessor(lines []authorship.Line, deleted []git.Change) (git.Change, error) {
	for _, change := range deleted {
		earlier, err := r.linesOf(change.Before)
		if err != nil || authorship.GrewFrom(earlier, lines) {
			return change, err
		}
	}
	return git.Change{}, nil
}

// attribute returns the edit that wrote each line of a file that has had some
// paths. It takes from agents the lines that were only copied or moved there.
func (r *Reader) attribute(ctx context.Context, lines []authorship.Line, paths []string, edits []*authorship.Edit) ([]*authorship.Edit, error) {
	for _, edit := range edits {
		if err := r.dropCommittedLines(edit, paths); err != nil {
			return nil, err
		}
	}
	authors := authorship.Attribute(lines, edits)
	for at, edit := range authors {
		if edit == nil {
			continue
		}
		carried, err := r.carriedBeside(ctx, edit)
		if err != nil {
			return nil, err
		}
		if carried.Brought(edit.Path, lines, at) {
			authors[at] = nil
		}
	}
	return authors, nil
}

// dropCommittedLines corrects an edit that wrote a file anew: the lines that were
// already committed under any of the file's paths are not its own.
func (r *Reader) dropCommittedLines(edit *authorship.Edit, paths []string) error {
	if !edit.Change.Whole || edit.Head == "" {
		return nil
	}
	for _, path := range paths {
		committed, _, err := r.objects.Read(edit.Head+":"+path, authorship.MaxFile)
		if err != nil {
			return err
		}
		edit.Change.Disown(authorship.Lines(committed))
	}
	return nil
}

// agentOnCommit is the work of one agent on top of one commit.
type agentOnCommit struct {
	note.Actor
	head string
}

func (r *Reader) carriedBeside(ctx context.Context, edit *authorship.Edit) (authorship.Carried, error) {
	key := agentOnCommit{edit.Actor, edit.Head}
	if r.carried[key] == nil {
		edits, err := r.home.Journal.EditsBeside(ctx, edit)
		if err != nil {
			return nil, err
		}
		r.carried[key] = authorship.CarriedBy(edits)
	}
	return r.carried[key], nil
}

// madeAfter reports whether an edit was made on top of a commit, and so cannot
// be a part of it. A commit's time can be set at will, so it only spares the
// question to git in the usual case.
func (r *Reader) madeAfter(ctx context.Context, edit *authorship.Edit, commit string, committed time.Time, parents ...string) bool {
	if edit.At.Before(committed) || slices.Contains(parents, edit.Head) {
		return false
	}
	pair := [2]string{commit, edit.Head}
	leads, asked := r.ancestry[pair]
	if !asked {
		leads = r.repo.Leads(ctx, commit, edit.Head)
		r.ancestry[pair] = leads
	}
	return leads
}
