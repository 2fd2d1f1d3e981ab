package ledger

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// Reader loads each repository's events and looks at each workspace at most once,
// all within one deadline. It is for one goroutine, and must be closed.
type Reader struct {
	ledger *Ledger
	ctx    context.Context
	cancel context.CancelFunc
	trees  *tree.Store

	repositories map[eventLog]evidence.State
	checkouts    map[string]*checkout
}

// NewReader returns a Reader of the ledger and the code as they are now.
func (l *Ledger) NewReader() *Reader {
	ctx, cancel := context.WithTimeout(context.Background(), l.treeWait)
	return &Reader{
		ledger: l, ctx: ctx, cancel: cancel, trees: tree.Open(l.home.Trees()),
		repositories: map[eventLog]evidence.State{}, checkouts: map[string]*checkout{},
	}
}

// Close ends the Reader.
func (r *Reader) Close() { r.cancel() }

func (r *Reader) checkout(root string) *checkout {
	if r.checkouts[root] == nil {
		r.checkouts[root] = &checkout{
			ctx: r.ctx, trees: r.trees, wait: r.ledger.treeWait, root: root,

			differences: map[string][]evidence.Difference{}, uncommittedIn: map[string][]string{}, testChanges: map[string][]string{},
		}
	}
	return r.checkouts[root]
}

func (r *Reader) repository(root string) (evidence.State, error) {
	log := r.ledger.repositoryLog(root)
	if state, loaded := r.repositories[log]; loaded {
		return state, nil
	}
	state, err := log.load()
	if err == nil {
		r.repositories[log] = state
	}
	return state, err
}

// Unseen says why a checkout has no tree, or returns "" if it has one.
func (l *Ledger) Unseen(root string) string {
	r := l.NewReader()
	defer r.Close()
	c := r.checkout(root)
	c.tree()
	return c.unseen
}

// Standing is the evidence as one agent stands to it.
type Standing struct {
	Declared []note.DeclaredCheck // the config's, for reading a command that a claim names

	reader *Reader
	who    note.Actor
	here   string // the workspace of its folder, if that is in one
	state  evidence.State
	codes  map[string]evidence.Code

	skipsUncommitted bool // its snapshots are not kept
}

// Standing loads the evidence for an agent that is in some folder.
func (r *Reader) Standing(who note.Actor, dir string) (*Standing, error) {
	here := ""
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		here = workspace.Root(resolved)
	}
	return r.standingIn(who, here)
}

func (r *Reader) standingIn(who note.Actor, here string) (*Standing, error) {
	if err := r.ledger.prepareToRead(); err != nil {
		return nil, err
	}
	state, err := r.ledger.sessionLog(who.Session).load()
	if err != nil {
		return nil, err
	}
	s := &Standing{reader: r, who: who, here: here, state: state, codes: map[string]evidence.Code{}}
	s.state.LoseAt(modified(r.ledger.path("missed")))
	merged := map[eventLog]bool{}
	for _, root := range append(state.Workspaces(who, here), here) {
		log := r.ledger.repositoryLog(root)
		if root == "" || merged[log] {
			continue
		}
		merged[log] = true
		others, err := r.repository(root)
		if err != nil {
			return nil, err
		}
		s.state.Merge(others)
	}
	for _, run := range s.state.Runs {
		r.ledger.addAnswers(run.Root, run.Weakened)
	}
	return s, nil
}

// prepareToRead makes nothing where there is no ledger. One that cannot be upgraded reads as empty.
func (l *Ledger) prepareToRead() error {
	err := l.checkVersion()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(l.home.Evidence()); err != nil {
		return nil
	}
	if err := l.upgrade(); errors.Is(err, disk.ErrNewer) {
		return err
	}
	return nil
}

// look describes a workspace, and reports whether it is still there.
func (s *Standing) look(root string) (evidence.Code, bool) {
	if root == "" || workspace.Root(root) != root {
		return evidence.Code{}, false
	}
	return s.codeOf(root), true
}

func (s *Standing) codeOf(root string) evidence.Code {
	if _, known := s.codes[root]; !known {
		project, _, _ := s.reader.ledger.Project(root) // the hook logs a fault of it at each check
		code := s.reader.checkout(root).code(s.state, project)
		code.Declared = slices.Concat(s.Declared, project.Checks)
		s.codes[root] = code
	}
	return s.codes[root]
}

// Judge returns the verdict on what the agent said, or nil if it claims nothing.
func (s *Standing) Judge(said claim.Reading) *note.Verdict {
	if len(said.Claims) == 0 {
		return nil
	}
	return s.state.Judge(s.who, s.state.CodeOf(s.who, s.here, s.look), said)
}

// LeftFailing returns the failure that the agent leaves behind without saying so, or nil.
func (s *Standing) LeftFailing(said claim.Reading) *evidence.Unadmitted {
	if !slices.ContainsFunc(s.state.Runs, func(run note.Run) bool { return run.Result == note.Failed && run.Is(s.who) }) {
		return nil
	}
	return s.state.LeftFailing(s.who, s.state.CodeOf(s.who, s.here, s.look), said)
}

// Snapshot describes the workspace of the agent's latest run or edit, or else that
// of its folder. It is nil if that folder is in no workspace.
func (s *Standing) Snapshot() *note.Snapshot {
	if s.here == "" {
		return nil
	}
	last := s.state.LastWorkspace(s.who, s.here)
	if _, there := s.look(last); !there || last == s.here {
		return s.snapshotOf(s.here)
	}
	there := s.snapshotOf(last)
	if status := there.Verification.Status; status != note.Passed && status != note.Unverified {
		return there
	}
	// A pass in a copy or a scratch project does not hide the agent's unproved work here.
	if here := s.snapshotOf(s.here); s.hasUnprovedWork(here) {
		return here
	}
	return there
}

func (s *Standing) hasUnprovedWork(snapshot *note.Snapshot) bool {
	status := snapshot.Verification.Status
	if status == note.Passed {
		return false
	}
	edited := slices.ContainsFunc(s.state.Edits, func(e evidence.Edit) bool {
		return e.Root == snapshot.Root && e.Is(s.who) && (!e.Guess || status == note.Stale)
	})
	return edited || slices.ContainsFunc(snapshot.Checks, func(run note.Run) bool { return run.Result != note.Passed && run.Is(s.who) })
}

func (s *Standing) snapshotOf(root string) *note.Snapshot {
	code := s.codeOf(root)
	snapshot := s.state.Snapshot(s.who, code)
	for i := range snapshot.Checks {
		snapshot.Checks[i].Terms = ""
		snapshot.Checks[i].Left = ""
	}
	if code.Tree != "" && len(snapshot.Checks) > 0 && !s.skipsUncommitted {
		snapshot.Uncommitted = s.reader.checkout(root).uncommitted(cmp.Or(snapshot.Tree, code.Tree))
		sortNewestFirst(root, snapshot.Edited)
		sortNewestFirst(root, snapshot.Uncommitted)
	}
	return snapshot
}

func sortNewestFirst(root string, paths []string) {
	times := map[string]time.Time{}
	for _, path := range paths {
		times[path] = modified(filepath.Join(root, path))
	}
	slices.SortStableFunc(paths, func(a, b string) int { return times[b].Compare(times[a]) })
}
