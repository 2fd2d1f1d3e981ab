package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/home"
)

// Job is an install or an uninstall in one scope.
type Job struct {
	Claude
	Target
	Home home.Dir

	Remove   bool // uninstall
	Programs Programs
	Allow    bool // add the permission

	inForce []*File // the scope's settings before the job, then the user's
}

// NewJob prepares to work on a scope, from the current directory.
func NewJob(scope Scope) (*Job, error) {
	c, err := Locate()
	if err != nil {
		return nil, err
	}
	j := &Job{Claude: c}
	if j.Target, err = c.Target(scope); err != nil {
		return nil, err
	}
	settings, err := ReadSettings(j.Settings)
	if err != nil {
		return nil, err
	}
	j.inForce = []*File{settings}
	if user, err := ReadSettings(filepath.Join(c.Dir, "settings.json")); err == nil && scope != User {
		j.inForce = append(j.inForce, user)
	}
	// The receipts and the accounts are where the sessions put them. A shared
	// file has no say in that.
	for _, f := range j.inForce {
		if pin := f.pinnedHome(); os.Getenv("BYLINE_HOME") == "" && filepath.IsAbs(pin) && (scope != Project || f != settings) {
			j.Home = home.Dir(pin)
			return j, nil
		}
	}
	j.Home, err = home.Find()
	return j, err
}

// Allowed reports whether the settings let Claude Code post notes without asking.
func (j *Job) Allowed() bool {
	return j.Allow || slices.ContainsFunc(j.inForce, func(f *File) bool { return f.Rules("allow", standin.Tool) })
}

// Plan returns the files that would change. It writes nothing.
func (j *Job) Plan() ([]*Edit, error) {
	mode := fs.FileMode(0o600)
	if j.Scope == Project {
		mode = 0o644
	}
	var edits []*Edit
	for _, part := range []struct {
		read   func() (*File, error)
		change func(*Edit) error
	}{
		{func() (*File, error) { return ReadSettings(j.Settings) }, j.changeSettings},
		{func() (*File, error) { return ReadServers(j.Servers, j.ServerPath) }, j.changeServers},
	} {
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

func (j *Job) changeSettings(e *Edit) error {
	wired, recorded, rule := HasHooks(e.Get("hooks")), e.receipt.Version != 0, e.rule()
	if j.Remove {
		e.setHooks(nil)
		if rule >= 0 && !e.receipt.OwnRule && (wired || recorded) {
			e.remove(append(slices.Clip(allowPath), strconv.Itoa(rule))...)
		}
		if e.receipt.Pinned && e.pinnedHome() == string(j.Home) {
			e.remove(pinPath...)
		}
		e.receipt.OwnRule, e.receipt.Pinned = true, false
		return nil
	}
	e.setHooks(j.Programs.Events())
	if j.Allow && rule < 0 {
		e.append(standin.Tool, allowPath...)
		e.receipt.OwnRule = false
	} else if !wired || !recorded || rule < 0 {
		e.receipt.OwnRule = true
	}
	// A desktop launch has no shell profile. The env setting reaches every hook
	// and server, from any scope or plugin, so that all of them agree.
	if j.customHome() && j.Scope != Project && !e.Get(pinPath...).Exists() {
		e.set(string(j.Home), pinPath...)
		e.receipt.Pinned = true
	}
	return nil
}

func (j *Job) changeServers(e *Edit) error {
	if j.Remove {
		for IsServer(e.Get(j.ServerPath...)) { // the key may be repeated
			e.remove(j.ServerPath...)
		}
		return nil
	}
	if backups, _ := os.ReadDir(filepath.Join(j.Dir, "backups")); e.blank && e.Path == j.State && len(backups) > 0 {
		return fmt.Errorf("%s is empty, and Claude Code has backups of it: start claude once so that it can recover the file", e.Path)
	}
	return e.setServer(j.Programs.Byline, j.ServerPath)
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
	if j.Servers == j.State && exists(filepath.Dir(j.State)) {
		unlock, err := lock(ctx, j.State)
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
