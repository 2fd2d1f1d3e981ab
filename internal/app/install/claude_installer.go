package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness/claudecode"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/stamp"
)

var (
	scrobbleTool = claudecode.Profile.Tool("scrobble")
	awaitTool    = claudecode.Profile.Tool(stamp.AwaitTool)
)

type claudeInstaller struct {
	Claude
	target  Target
	inForce []*File // the scope's settings before the job, then the user's
}

func (c *claudeInstaller) hooksFile(scope Scope) (string, error) {
	target, err := c.Target(scope)
	return target.Settings, err
}

func (c *claudeInstaller) begin(j *Job) (err error) {
	if c.target, err = c.Target(j.Scope); err != nil {
		return err
	}
	settings, err := ReadSettings(c.target.Settings)
	if err != nil {
		return err
	}
	c.inForce = []*File{settings}
	if user, err := ReadSettings(filepath.Join(c.Dir, "settings.json")); err == nil && j.Scope != User {
		c.inForce = append(c.inForce, user)
	}
	// The receipts and the accounts are where the sessions put them. A shared
	// file has no say in that.
	for _, f := range c.inForce {
		if j.Scope == Project && f == settings {
			continue
		}
		if pin := f.pinnedHome(); os.Getenv("BYLINE_HOME") == "" && filepath.IsAbs(pin) {
			j.Home = home.Dir(pin)
			break
		}
	}
	return nil
}

func (c *claudeInstaller) allowed() bool {
	return slices.ContainsFunc(c.inForce, func(f *File) bool { return f.Rules("allow", scrobbleTool) })
}

func (c *claudeInstaller) parts(j *Job) []part {
	settings := part{
		read: func() (*File, error) { return ReadSettings(c.target.Settings) },
		change: func(e *Edit) error {
			c.changeSettings(j, e)
			return c.changeStatusLine(j, e)
		},
	}
	servers := part{
		read:   func() (*File, error) { return ReadServers(c.target.Servers, c.target.ServerPath) },
		change: func(e *Edit) error { return c.changeServers(j, e) },
	}
	if c.target.Servers == c.State {
		servers.lock = c.State
	}
	return []part{settings, servers}
}

func (c *claudeInstaller) changeSettings(j *Job, e *Edit) {
	wired := HasHooks(e.Get("hooks"))
	recorded := e.receipt.Version != 0
	hasRule := e.rule(scrobbleTool) >= 0
	if j.Remove {
		e.setHooks(nil)
		e.setAwaitRule(false)
		if !e.receipt.OwnRule && (wired || recorded) {
			e.removeRule(scrobbleTool)
		}
		if e.receipt.Pinned && e.pinnedHome() == string(j.Home) {
			e.remove(pinPath...)
		}
		e.receipt.OwnRule = true
		e.receipt.Pinned = false
		return
	}
	// A bad config cannot say whether it has a source, so it leaves waking as it is.
	waking := j.hasSource || j.configErr != nil && slices.ContainsFunc(HooksOf(e.Get("hooks")), func(h Wired) bool { return h.Role != Records })
	e.setHooks(j.Programs.ClaudeEvents(waking))
	if j.Allow && !hasRule {
		e.append(scrobbleTool, allowPath...)
		e.receipt.OwnRule = false
	} else if !wired || !recorded || !hasRule {
		e.receipt.OwnRule = true
	}
	askedToAllow := j.Allow || !e.receipt.OwnRule || e.receipt.AwaitRule
	e.setAwaitRule(waking && askedToAllow)
	// A desktop launch has no shell profile. The env setting reaches every hook
	// and server, from any scope or plugin, so that all of them agree.
	if j.customHome() && j.Scope != Project && !e.Get(pinPath...).Exists() {
		e.set(string(j.Home), pinPath...)
		e.receipt.Pinned = true
	}
}

// setAwaitRule adds the permission for the tool that registers a run, or removes it if byline added it.
func (e *Edit) setAwaitRule(wanted bool) {
	if wanted && e.rule(awaitTool) < 0 {
		e.append(awaitTool, allowPath...)
		e.receipt.AwaitRule = true
	} else if !wanted && e.receipt.AwaitRule {
		e.removeRule(awaitTool)
		e.receipt.AwaitRule = false
	}
}

// rule returns the index of the permission that allows exactly this tool, or -1.
func (f *File) rule(tool string) int {
	return slices.IndexFunc(f.Get(allowPath...).Array(), func(r gjson.Result) bool { return r.Str == tool })
}

func (e *Edit) removeRule(tool string) {
	if i := e.rule(tool); i >= 0 {
		e.remove(at(allowPath, strconv.Itoa(i))...)
	}
}

func (c *claudeInstaller) changeServers(j *Job, e *Edit) error {
	path := c.target.ServerPath
	if j.Remove {
		e.removeServer(path)
		return nil
	}
	if backups, _ := os.ReadDir(filepath.Join(c.Dir, "backups")); e.blank && e.Path == c.State && len(backups) > 0 {
		return fmt.Errorf("%s is empty, and Claude Code has backups of it: start claude once so that it can recover the file", e.Path)
	}
	return e.setServer(path, serverEntry{Type: "stdio", Command: j.Programs.Byline})
}

func (c *claudeInstaller) notes(j *Job) []string {
	if j.Remove {
		return nil
	}
	var notes []string
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	for _, f := range c.inForce {
		if f.Rules("deny", scrobbleTool) {
			add("No note can be posted while %s denies the tool: take the rule out of permissions.deny.", f.Path)
		} else if f.Rules("ask", scrobbleTool) && j.Allowed() {
			add("Claude Code will still ask before each note: take the rule out of permissions.ask in %s.", f.Path)
		}
	}
	const off = "disableAllHooks"
	if i := slices.IndexFunc(c.inForce, func(f *File) bool { return f.Get(off).Exists() }); i >= 0 && c.inForce[i].Get(off).Bool() {
		add("No note can be stamped while %s switches off all hooks: remove %s.", c.inForce[i].Path, off)
	}
	if pin := c.inForce[0].pinnedHome(); pin != "" && pin != string(j.Home) {
		add("Sessions will use %s and not %s, because %s sets env.BYLINE_HOME. Change it there if that is wrong.", pin, j.Home, c.target.Settings)
	}
	if j.Scope == Project && j.customHome() && c.inForce[len(c.inForce)-1].pinnedHome() == "" {
		add("BYLINE_HOME stays out of shared files. For a desktop launch, set it under env in %s.", filepath.Join(c.Dir, "settings.json"))
	}
	if j.Scope == Local {
		add("%s holds your own paths: keep it out of version control.", c.target.Settings)
	}
	return notes
}
