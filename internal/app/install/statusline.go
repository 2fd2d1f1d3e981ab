package install

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"
)

// Claude Code has one status line. So byline's command is given the line that it
// replaces, and runs that too: `byline statusline --also 'THE USER'S COMMAND'`.

var (
	statusLinePath    = []string{"statusLine"}
	statusCommandPath = []string{"statusLine", "command"}
)

// statusLineRefresh is in seconds. Without it, an idle session's line would not show that another needs the person.
const statusLineRefresh = 15

// errSharedStatusLine refuses a line that would replace that of everyone who shares the project.
var errSharedStatusLine = errors.New("a status line is personal, and a project's would replace everyone's own: use --scope user or --scope local")

// usersStatusLine returns the user's own command in a status line's, which is all of it unless it is byline's.
func usersStatusLine(command string) (users string, isOurs bool) {
	words, err := shell.Fields(command, func(name string) string { return "$" + name })
	if err != nil || len(words) < 2 {
		return command, false
	}
	if !serverName.MatchString(words[0]) || words[1] != "statusline" {
		return command, false
	}
	if len(words) == 2 {
		return "", true
	}
	if len(words) == 4 && words[2] == "--also" {
		return words[3], true
	}
	return command, false
}

// statusLineCommand returns byline's command, which also runs the user's if they have one.
func (p Programs) statusLineCommand(users string) string {
	command := Quote(filepath.ToSlash(p.Byline)) + " statusline"
	if users == "" {
		return command
	}
	// Quote refuses a line break, which a command may have.
	return command + " --also '" + strings.ReplaceAll(users, "'", `'"'"'`) + "'"
}

// changeStatusLine adds byline's line if that was asked for, keeps its path up to date, or takes it out.
func (c *claudeInstaller) changeStatusLine(j *Job, e *Edit) error {
	users, isOurs := usersStatusLine(e.Get(statusCommandPath...).Str)
	nothingToRestore := users == "" || e.receipt.MadeStatusLine
	switch {
	case j.Remove && isOurs && nothingToRestore:
		e.remove(statusLinePath...)
		e.receipt.MadeStatusLine = false
	case j.Remove && isOurs:
		e.set(users, statusCommandPath...)
	case j.Remove, !j.StatusLine && !isOurs:
	case j.Scope == Project && j.StatusLine:
		return errSharedStatusLine
	case isOurs || users != "":
		e.receipt.MadeStatusLine = e.receipt.MadeStatusLine && isOurs
		e.set(j.Programs.statusLineCommand(users), statusCommandPath...)
	default:
		e.set(c.newStatusLine(j), statusLinePath...)
		e.receipt.MadeStatusLine = true
	}
	return nil
}

// newStatusLine returns the setting for a file that has none. It keeps the line that it would hide.
func (c *claudeInstaller) newStatusLine(j *Job) map[string]any {
	line := map[string]any{"refreshInterval": statusLineRefresh}
	hidden := c.hiddenStatusLine(j.Scope)
	if settings, ok := hidden.Value().(map[string]any); ok {
		line = settings
	}
	users, _ := usersStatusLine(hidden.Get("command").Str)
	line["type"] = "command"
	line["command"] = j.Programs.statusLineCommand(users)
	return line
}

// hiddenStatusLine returns the setting of the nearest scope that a scope's own would take the place of.
func (c *claudeInstaller) hiddenStatusLine(scope Scope) gjson.Result {
	if scope != Local {
		return gjson.Result{}
	}
	for _, wider := range []Scope{Project, User} {
		path, err := c.hooksFile(wider)
		if err != nil {
			continue
		}
		if f, err := ReadSettings(path); err == nil && f.Get(statusLinePath...).Exists() {
			return f.Get(statusLinePath...)
		}
	}
	return gjson.Result{}
}
