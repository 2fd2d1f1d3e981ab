package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// Job is an install or an uninstall, for one harness in one scope.
type Job struct {
	Harness harness.Adapter
	Scope   Scope
	Home    home.Dir

	Remove     bool // uninstall
	Programs   Programs
	Allow      bool // add the permission
	StatusLine bool // add byline to Claude Code's status line

	installer installer
	configErr error // of byline's own config
	hasSource bool  // it has a [[source]] of outside runs
}

// NewJob prepares to work on a harness's scope, from the current directory.
func NewJob(name harness.Name, scope Scope) (j *Job, err error) {
	j = &Job{Scope: scope}
	if j.Harness, err = adapters.Find(name); err != nil {
		return nil, err
	}
	if j.installer, err = installerFor(j.Harness.Name()); err != nil {
		return nil, err
	}
	if err := j.installer.begin(j); err != nil {
		return nil, err
	}
	if j.Home == "" {
		if j.Home, err = home.Find(); err != nil {
			return nil, err
		}
	}
	cfg, configErr := config.Load(j.Home.Config())
	j.configErr = configErr
	j.hasSource = configErr == nil && len(cfg.Sources) > 0
	return j, nil
}

// Allowed reports whether agents will be able to post notes without a prompt.
func (j *Job) Allowed() bool { return j.Allow || j.installer.allowed() }

// Notes returns what a user has left to know or do after the job.
func (j *Job) Notes() []string {
	notes := j.installer.notes(j)
	if j.Remove {
		return notes
	}
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if !j.Allowed() {
		add("%s will ask before each note. To stop that, run `%s --allow`.", j.Harness.Profile().Title, Command("install", j.Harness.Name(), j.Scope))
	}
	if j.configErr != nil {
		add("No note can be posted until you correct this: %v", j.configErr)
	}
	if j.Scope == Project {
		add("Everyone who shares these files needs byline and byline-hook on %s's PATH, and is asked once to trust the folder and what it runs.", j.Harness.Profile().Title)
		if _, err := exec.LookPath(OnPath.Hook); err != nil {
			add("byline-hook is not on your own PATH: add its folder.")
		}
	}
	if FromPackage() {
		add("byline and byline-hook are kept in %s, so that they outlast this npm package. You can add that folder to the end of your PATH, where it hides no newer package.", j.Home.Programs())
	}
	return notes
}

// Plan returns the files that would change. It writes nothing.
func (j *Job) Plan() ([]*Edit, error) {
	mode := fs.FileMode(0o600)
	if j.Scope == Project {
		mode = 0o644
	}
	var edits []*Edit
	for _, part := range j.installer.parts(j) {
		f, err := part.read()
		if err != nil {
			return nil, err
		}
		e, err := newEdit(f, j.Home, mode)
		if err == nil {
			err = part.change(e)
		}
		switch {
		case err != nil:
			return nil, err
		case e.hunks.Len() == 0:
		case e.mode&0o200 == 0:
			return nil, fmt.Errorf("%s is read-only: make it writable, or make the change where the file comes from", e.target)
		default:
			edits = append(edits, e)
		}
	}
	return edits, nil
}

func (j *Job) customHome() bool {
	user, err := os.UserHomeDir()
	return err != nil || string(j.Home) != filepath.Join(user, ".byline")
}

// Apply makes the planned changes: all of them or, on an error, none.
func (j *Job) Apply(ctx context.Context) (edits []*Edit, err error) {
	defer func() { // after the lock has gone from the folder
		for _, e := range edits {
			if e.receipt.MadeFolder && !exists(e.Path) {
				os.Remove(filepath.Dir(e.Path)) // only if empty
			}
		}
	}()
	for _, part := range j.installer.parts(j) {
		if part.lock == "" || !exists(filepath.Dir(part.lock)) {
			continue
		}
		unlock, err := lock(ctx, part.lock)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	if edits, err = j.Plan(); err != nil {
		return nil, err
	}
	for i, e := range edits {
		content, err := e.content()
		if err == nil {
			err = e.keep(j.Home)
		}
		if err == nil {
			err = e.write(content)
		}
		if err != nil {
			err = fmt.Errorf("cannot change %s: %w", e.Path, err)
			for _, done := range edits[:i] {
				err = errors.Join(err, done.undo(j.Home))
			}
			return edits, err
		}
	}
	return edits, nil
}
