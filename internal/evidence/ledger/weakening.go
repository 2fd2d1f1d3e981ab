package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/weaken"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxTestFiles = 400
	maxTestFile  = 1 << 20
	maxWeakened  = 20 // findings of one run
	maxFailures  = 4  // that one pass is compared with
	allSkipped   = "every test that it reaches skips itself"
	notCompared  = "its tests had failed, and their files are too many or too large to compare, or cannot be read; a person's `byline run` settles that"
)

// examineTests adds to a run what its tests' source shows. onLine holds the earlier runs of its command line.
func (r *Reader) examineTests(w *window, run *note.Run, onLine []note.Run) {
	if !mayHaveRunTests(*run) {
		return
	}
	if run.Result == note.Failed {
		run.FailingCases = weaken.FailingCases(run.Output)
	}
	if run.Result == note.Passed && weaken.AllSkipped(projectFiles(w.root), *run) {
		run.Result = note.Inconclusive
		run.Basis = ""
		run.Reason = allSkipped
		run.NeverStarted = true
	}
	foundNoTest := run.NeverStarted && run.Exit != nil && *run.Exit == 0
	if run.Tree != "" && (run.Result == note.Passed || foundNoTest) {
		r.addWeakening(w, run, onLine)
	}
}

// addWeakening starts no git unless a failure is open, or an earlier pass has a finding.
func (r *Reader) addWeakening(w *window, run *note.Run, onLine []note.Run) {
	earlier := slices.Concat(w.state.Runs, onLine)
	found := w.carryWeakening(*run, earlier)
	for _, failed := range openFailures(*run, earlier) {
		more, certain := r.findWeakening(w, failed, *run, earlier)
		found = withNew(found, more)
		isPersons := run.Actor == note.Actor{}
		if !certain && !isPersons {
			unseen := run.Unseen // its tree is known all the same
			unprove(run, notCompared)
			run.Unseen = unseen
		}
	}
	r.ledger.addAnswers(w.root, found)
	slices.SortStableFunc(found, func(a, b note.Weakening) int { return gapsFirst(a) - gapsFirst(b) })
	run.Weakened = found[:min(len(found), maxWeakened)]
}

func gapsFirst(w note.Weakening) int {
	if w.IsGap() {
		return 0
	}
	return 1
}

func mayHaveRunTests(run note.Run) bool {
	return run.Kind == note.Test || run.Kind == note.General && run.Tests != note.WithoutTests
}

// withNew adds the findings that are of other tests or files.
func withNew(found, more []note.Weakening) []note.Weakening {
	for _, w := range more {
		i := slices.IndexFunc(found, func(old note.Weakening) bool { return old.Path == w.Path && old.Test == w.Test })
		if i < 0 {
			found = append(found, w)
		} else if found[i].How == note.Changed {
			found[i] = w
		}
	}
	return found
}

// openFailures returns the failed tests of a pass's session or branch that no earlier pass has settled, the oldest first.
func openFailures(pass note.Run, earlier []note.Run) (open []note.Run) {
	for i, failed := range earlier {
		if failed.Result != note.Failed || !mayHaveRunTests(failed) || failed.OtherCode || failed.Tree == pass.Tree {
			continue
		}
		if failed.Commit == "" || failed.Session != pass.Session && !sameBranch(failed, pass) {
			continue
		}
		settled := slices.ContainsFunc(earlier[i+1:], func(later note.Run) bool {
			onItsCode := later.Root == failed.Root && later.Tree != "" && (sameBranch(later, failed) || sameBranch(later, pass))
			return onItsCode && evidence.Settles(later, failed)
		})
		repeated := slices.ContainsFunc(open, func(other note.Run) bool { return isSameFailure(other, failed) })
		if !settled && !repeated {
			open = append(open, failed)
		}
	}
	// The first knows how many tests there were, and the last ones what was failing in the end.
	if len(open) > maxFailures {
		open = slices.Delete(open, 1, len(open)-maxFailures+1)
	}
	return open
}

// isSameFailure reports whether a later failure names no test that an earlier one of the same command did not.
func isSameFailure(earlier, later note.Run) bool {
	if earlier.Command != later.Command || len(later.Failing) == 0 {
		return false
	}
	known := slices.Concat(earlier.Failing, earlier.FailingCases)
	return !slices.ContainsFunc(slices.Concat(later.Failing, later.FailingCases), func(test string) bool { return !slices.Contains(known, test) })
}

func sameBranch(a, b note.Run) bool {
	return a.Branch == b.Branch && (a.Branch != "" || a.Root == b.Root)
}

// findWeakening compares the files of tests that have changed since a failure with the base.
// It is not certain if a file that it could not read may change the answer.
func (r *Reader) findWeakening(w *window, failed, pass note.Run, earlier []note.Run) (found []note.Weakening, certain bool) {
	since, known := w.changedTests(failed.Tree, pass.Tree)
	if known && len(since) == 0 {
		return weaken.Find(nil, failed, pass), true // only the counts can show anything
	}
	base := r.baseFor(w, failed, pass, earlier)
	if !known {
		if since, known = w.changedTests(base, pass.Tree); !known {
			return nil, w.ctx.Err() == nil // a failure whose commit is gone says nothing of this code
		}
	}
	bears := func(path string) bool { return weaken.Bears(path, failed) }
	likeliest := slices.DeleteFunc(slices.Clone(since), func(path string) bool { return !bears(path) })
	files, unread := w.testFiles(base, pass.Tree, slices.Concat(likeliest, since), failed.Failing)
	found = weaken.Find(files, failed, pass)
	for i := range found {
		found[i].Base = base
	}
	if len(unread) == 0 {
		return found, true
	}
	if slices.ContainsFunc(found, note.Weakening.IsGap) {
		if slices.ContainsFunc(unread, w.mayHoldTests) {
			return nil, false // the test may have moved there
		}
		return found, true
	}
	return found, !slices.ContainsFunc(unread, bears) && !weaken.RanFewer(failed, pass)
}

func (c *checkout) mayHoldTests(path string) bool {
	return weaken.Bears(path, note.Run{}) && !modified(filepath.Join(c.root, filepath.FromSlash(path))).IsZero()
}

func (r *Reader) baseFor(w *window, failed, pass note.Run, earlier []note.Run) string {
	if failed.Session != pass.Session {
		return baseOf(w.moves(), failed.Began, failed.Commit) // to a later session, what was committed is not its own
	}
	first := earlier[slices.IndexFunc(earlier, func(run note.Run) bool {
		return run.Session == failed.Session && run.Root == failed.Root && run.Commit != ""
	})]
	began := first.Began
	session, _ := r.ledger.sessionLog(failed.Session).load()
	for _, edit := range session.Edits {
		if edit.Root == failed.Root && edit.At.Before(began) {
			began = edit.At
		}
	}
	return baseOf(w.moves(), began, first.Commit)
}

// carryWeakening returns the findings of earlier passes that are still true of a pass's code.
func (w *window) carryWeakening(pass note.Run, earlier []note.Run) (found []note.Weakening) {
	seen := map[string]bool{}
	for _, old := range slices.Backward(earlier) {
		byBase := map[string][]note.Weakening{}
		var bases []string
		for _, finding := range old.Weakened {
			if seen[finding.Key()] || !w.inherits(pass, old, finding) {
				continue
			}
			seen[finding.Key()] = true
			if byBase[finding.Base] == nil {
				bases = append(bases, finding.Base)
			}
			byBase[finding.Base] = append(byBase[finding.Base], finding)
		}
		for _, base := range bases {
			found = withNew(found, w.remaining(byBase[base], old, pass))
		}
	}
	return found
}

// inherits reports whether a pass is of the work in which an earlier one found something.
func (w *window) inherits(pass, old note.Run, finding note.Weakening) bool {
	isMainline := pass.Branch == "main" || pass.Branch == "master"
	if !finding.IsGap() && isMainline && old.Session != pass.Session {
		return false // such a branch never ends, and nor would the mark
	}
	if sameBranch(old, pass) || old.Tree == pass.Tree {
		return true
	}
	if old.Session != pass.Session && old.Commit != pass.Commit {
		return false
	}
	// Another branch may lack the test for reasons of its own.
	since, known := w.changedTests(old.Tree, pass.Tree)
	return known && !slices.Contains(since, finding.Path)
}

// remaining checks findings that have one base. Where git cannot tell, they stand.
func (w *window) remaining(findings []note.Weakening, old, pass note.Run) []note.Weakening {
	since, known := w.changedTests(old.Tree, pass.Tree)
	unchanged := known && len(since) == 0
	needsCounts := slices.ContainsFunc(findings, func(finding note.Weakening) bool { return finding.Path == "" })
	if unchanged && !needsCounts {
		return findings
	}
	if findings[0].Base == "" {
		return weaken.Remaining(nil, findings, old, pass)
	}
	if !known {
		if since, known = w.changedTests(findings[0].Base, pass.Tree); !known {
			return findings
		}
	}
	var paths, tests []string
	for _, finding := range findings {
		paths = append(paths, finding.Path)
		tests = append(tests, finding.Test)
	}
	files, unread := w.testFiles(findings[0].Base, pass.Tree, slices.Concat(paths, since), tests)
	if slices.ContainsFunc(unread, func(path string) bool { return slices.Contains(paths, path) }) {
		return findings
	}
	return weaken.Remaining(files, findings, old, pass)
}

// changedTests returns the paths of tests, settings and snapshots in which two trees differ, if that is known.
func (c *checkout) changedTests(from, to string) (paths []string, known bool) {
	if from == "" {
		return nil, false
	}
	if paths, asked := c.testChanges[from+to]; asked {
		return paths, true
	}
	changes, err := c.trees.Changes(c.ctx, c.root, from, to)
	if err != nil {
		return nil, false
	}
	for _, change := range changes {
		if weaken.Reads(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	c.testChanges[from+to] = paths
	return paths, true
}

// testFiles reads the files that differ between a commit and a tree, which is the code on the disk. It returns
// the wanted ones, and those that name one of some tests, since a test may have moved before.
// unread holds the wanted paths that are past a limit, or cannot be read.
func (c *checkout) testFiles(base, id string, wanted, tests []string) (files []weaken.File, unread []string) {
	paths, known := c.changedTests(base, id) // git takes a commit for its tree
	if !known {
		return nil, wanted
	}
	differs := map[string]bool{}
	for _, path := range paths {
		differs[path] = true
	}
	objects := (&git.Repo{Top: c.root}).Objects(c.ctx)
	defer objects.Close()
	tried := 0
	for i, path := range slices.Concat(wanted, paths) {
		if !differs[path] {
			continue
		}
		delete(differs, path)
		isWanted := i < len(wanted)
		var file weaken.File
		var ok bool
		if tried++; tried <= maxTestFiles {
			file, ok = c.testFile(objects, base, path)
		}
		if ok && (isWanted || file.Mentions(tests)) {
			files = append(files, file)
		} else if isWanted {
			unread = append(unread, path)
		}
	}
	return files, unread
}

func (c *checkout) testFile(objects *git.Objects, base, path string) (weaken.File, bool) {
	before, err := objects.Whole(base+":"+path, maxTestFile)
	if err != nil {
		return weaken.File{}, false
	}
	now, err := projectFiles(c.root).ReadFile(path)
	return weaken.File{Path: path, Base: before, Now: string(now)}, err == nil || disk.Absent(err)
}

// projectFiles is a workspace's files, of which it reads only regular ones of a test's size.
type projectFiles string

func (root projectFiles) Open(name string) (fs.File, error) { return os.DirFS(string(root)).Open(name) }

func (root projectFiles) ReadFile(name string) ([]byte, error) {
	return disk.Read(filepath.Join(string(root), filepath.FromSlash(name)), maxTestFile)
}

// Disclose notes that the agent's answer has told of the weakening that its passes
// rest on, so that no later claim raises an alarm about the same.
func (s *Standing) Disclose() error {
	var errs []error
	for _, run := range s.state.Runs {
		if run.Session == s.who.Session {
			untold := slices.DeleteFunc(slices.Clone(run.Weakened), func(w note.Weakening) bool { return !w.IsGap() || w.Disclosed })
			errs = append(errs, s.reader.ledger.answer(run.Root, untold, disclosedExt))
		}
	}
	return errors.Join(errs...)
}

// An answer to a finding is an empty file, named by the finding and its repository.
const (
	acceptedExt  = ".accepted"  // a person has acknowledged it
	disclosedExt = ".disclosed" // an agent's answer has said so
)

func (l *Ledger) answerFile(root string, w note.Weakening, ext string) string {
	return l.path(evidence.Digest(filepath.Base(l.repositoryLog(root).name), w.Key()) + ext)
}

// Accept notes that a person has acknowledged some findings in a workspace's repository.
func (l *Ledger) Accept(root string, findings []note.Weakening) error {
	return l.answer(root, findings, acceptedExt)
}

func (l *Ledger) answer(root string, findings []note.Weakening, ext string) error {
	for _, w := range findings {
		if err := l.prepare(); err != nil {
			return err
		}
		if err := touch(l.answerFile(root, w, ext), time.Now()); err != nil {
			return err
		}
	}
	return nil
}

// addAnswers marks the findings that have been acknowledged or disclosed.
func (l *Ledger) addAnswers(root string, findings []note.Weakening) {
	for i, w := range findings {
		findings[i].Accepted = w.Accepted || !modified(l.answerFile(root, w, acceptedExt)).IsZero()
		findings[i].Disclosed = w.Disclosed || !modified(l.answerFile(root, w, disclosedExt)).IsZero()
	}
}
