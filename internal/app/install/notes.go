package install

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/home/config"
)

// Notes returns what a user has left to know or do after an install.
func (j *Job) Notes() []string {
	var notes []string
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if !j.Allowed() {
		add("Claude Code will ask before each note. To stop that, run `%s --allow`.", j.Scope.Command())
	}
	for _, f := range j.inForce {
		if f.Rules("deny", standin.Tool) {
			add("No note can be posted while %s denies the tool: take the rule out of permissions.deny.", f.Path)
		} else if f.Rules("ask", standin.Tool) && j.Allowed() {
			add("Claude Code will still ask before each note: take the rule out of permissions.ask in %s.", f.Path)
		}
	}
	const off = "disableAllHooks"
	if i := slices.IndexFunc(j.inForce, func(f *File) bool { return f.Get(off).Exists() }); i >= 0 && j.inForce[i].Get(off).Bool() {
		add("No note can be stamped while %s switches off all hooks: remove %s.", j.inForce[i].Path, off)
	}
	if _, err := config.Load(j.Home.Config()); err != nil {
		add("No note can be posted until you correct this: %v", err)
	}
	if pin := j.inForce[0].pinnedHome(); pin != "" && pin != string(j.Home) {
		add("Sessions will use %s and not %s, because %s sets env.BYLINE_HOME. Change it there if that is wrong.", pin, j.Home, j.Settings)
	}
	switch j.Scope {
	case Project:
		add("Everyone who shares these files needs byline and byline-hook on Claude Code's PATH, and is asked once to trust the folder and approve the server.")
		if _, err := exec.LookPath(OnPath.Hook); err != nil {
			add("byline-hook is not on your own PATH: add its folder.")
		}
		if j.customHome() && j.inForce[len(j.inForce)-1].pinnedHome() == "" {
			add("BYLINE_HOME stays out of shared files. For a desktop launch, set it under env in %s.", filepath.Join(j.Dir, "settings.json"))
		}
	case Local:
		add("%s holds your own paths: keep it out of version control.", j.Settings)
	}
	return notes
}

// Command returns the command that installs byline in the scope.
func (s Scope) Command() string {
	if s == User {
		return "byline install"
	}
	return "byline install --scope " + string(s)
}
