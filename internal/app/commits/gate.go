package commits

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxPackageFile = 1 << 20
	maxUnreached   = 100 // changed files that are traced to their projects
)

// objection returns the first reason not to accept a commit, or "" if there is none.
func (r *Reader) objection(ctx context.Context, commit git.Commit, judged *note.Snapshot, weakened []note.Weakening) (string, error) {
	if r.projectErr != nil {
		return r.projectErr.Error(), nil
	}
	if i := slices.IndexFunc(weakened, note.Weakening.IsGap); i >= 0 && judged.Verification.Status == note.Passed {
		return "the tests " + evidence.DescribeWeakening(weakened[i]), nil
	}
	if !judged.Verification.ProvesTests() {
		return unproved(judged), nil
	}
	if r.main.Commit == "" {
		if _, has, err := r.objects.Read(commit.ID+":"+config.ProjectFile, 0); has || err != nil {
			return r.NoMainBranch(), err
		}
	}
	for _, check := range r.project.Required {
		if !r.hasPassed(check, judged.Checks) {
			return fmt.Sprintf("the required check %q was not seen to pass on this code", check.Command), nil
		}
	}
	return r.untestedProject(ctx, commit, judged.Checks)
}

// HasBadSettings reports whether the project's settings cannot be read, so that no commit is accepted.
func (r *Reader) HasBadSettings() bool { return r.projectErr != nil }

// Unrecorded returns an error if the config keeps byline from recording the checks of this repository.
func (r *Reader) Unrecorded() error {
	cfg, err := config.Load(r.home.Dir.Config())
	if err != nil {
		return err
	}
	return unrecorded(cfg, r.repo.Top)
}

// NoMainBranch says so if there is no branch to read the project's settings from.
func (r *Reader) NoMainBranch() string {
	if r.main.Commit != "" {
		return ""
	}
	remedy := "call it main, master or trunk or, if it is on origin, run `git remote set-head origin --auto`"
	if r.repo.Shallow() {
		remedy = "this is a shallow clone, so fetch that branch too"
	}
	return "there is no main branch to read " + config.ProjectFile + " from: " + remedy
}

// unproved says why the runs that stand on a commit do not show that its tests pass.
func unproved(judged *note.Snapshot) string {
	v := judged.Verification
	switch {
	case v.Status == note.Failed:
		return "a check failed on this code, and has not passed on it since"
	case v.Was == note.Failed:
		return "a check failed between other commands, on what may be this code"
	case v.Status == note.Inconclusive, v.Status == note.Stale:
		return "the result of a check on this code is not known"
	case v.Status == note.Passed && v.Kind == note.General && v.Scope == note.Full:
		return "a general check passed on this code, but nothing shows that it ran tests"
	case v.Status == note.Passed:
		return "no full test was seen to run on this code, only narrower checks"
	}
	return "no check was seen to run on this code"
}

func (r *Reader) hasPassed(check note.DeclaredCheck, runs []note.Run) bool {
	asIfRun := evidence.Command{Line: check.Command, Dir: r.repo.Top, Declared: r.project.Checks, Exit: new(0)}
	for _, event := range evidence.Read(asIfRun, workspace.OnDisk) {
		if event.Run != nil {
			return slices.ContainsFunc(runs, func(run note.Run) bool { return evidence.Meets(run, *event.Run) })
		}
	}
	return false
}

// untestedProject objects to a change in a part of the repository that has tests of its own, none of which ran.
func (r *Reader) untestedProject(ctx context.Context, commit git.Commit, runs []note.Run) (string, error) {
	changed, err := r.repo.ChangedSinceMain(ctx, commit, r.main)
	if err != nil {
		return "", err
	}
	files, err := tree.Open(r.home.Dir.Trees()).Files(ctx, r.repo.Top, commit.Tree)
	if err != nil {
		return "", err
	}
	sources := evidence.AsSources(slices.DeleteFunc(changed, r.project.Ignores), files)
	unreached := evidence.OutOfReach(runs, sources)
	hasTestScript := func(packageFile string) bool {
		text, _, _ := r.objects.Read(commit.ID+":"+packageFile, maxPackageFile)
		script := gjson.Get(text, "scripts.test").Str
		return script != "" && !strings.Contains(script, "no test specified")
	}
	for _, file := range unreached[:min(len(unreached), maxUnreached)] {
		if folder, tested := evidence.TestedProject(file, files, hasTestScript); tested {
			return fmt.Sprintf("the tests that passed do not reach %q, and those of the project in %q were not seen to run", file, folder), nil
		}
	}
	return "", nil
}
