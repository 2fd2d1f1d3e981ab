package install

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/app/settings"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/gemini"
)

// GeminiServerPath is where byline's server is in Gemini CLI's settings.
var GeminiServerPath = []string{"mcpServers", ServerName}

// Gemini is where Gemini CLI looks when it starts in the current directory.
type Gemini struct {
	Place
	Dir string // .gemini, in the user's home folder or in GEMINI_CLI_HOME
}

// LocateGemini finds Gemini CLI's files. They need not exist.
func LocateGemini() (g Gemini, err error) {
	user, err := harness.UserDir(gemini.Profile.FolderVariable)
	if err != nil {
		return g, err
	}
	g.Dir = filepath.Join(user, ".gemini")
	g.Place, err = here()
	return g, err
}

// Settings returns a scope's settings.json.
func (g Gemini) Settings(scope Scope) (string, error) {
	dir, err := g.folderFor(scope, g.Dir, ".gemini")
	return filepath.Join(dir, "settings.json"), err
}

// GeminiEvents returns byline's hook entries for Gemini CLI's settings.
func (p Programs) GeminiEvents() []Event {
	event := func(name, matcher string) Event {
		const timeout = 10_000 // milliseconds
		return Event{Name: name, Matcher: matcher, Hooks: []Hook{{Name: "byline", Type: "command", Command: p.GuardedHook(harness.Gemini), Timeout: timeout}}}
	}
	return []Event{
		event("SessionStart", ""),
		event("BeforeAgent", ""),
		event("BeforeTool", "^("+gemini.Profile.ToolPrefix+".+|run_shell_command|complete_task)$"),
		event("Notification", ""),
		// The last three are the other tools that a session may have waited on.
		event("AfterTool", "^(run_shell_command|write_file|replace|invoke_agent|ask_user|web_fetch|mcp_.+)$"),
		event("AfterAgent", ""),
		event("SessionEnd", ""),
	}
}

// ReadGemini reads one of Gemini CLI's JSON files, which may have comments.
func ReadGemini(path string) (*File, error) {
	f, err := readJSON(path, commentsToo)
	if err != nil {
		return nil, err
	}
	return f.checked(f.expectHooks(OnPath.GeminiEvents()), f.Expect(settings.Object, GeminiServerPath...))
}

type geminiInstaller struct {
	Gemini
	settings *File // before the job
}

func (g *geminiInstaller) hooksFile(scope Scope) (string, error) { return g.Settings(scope) }

func (g *geminiInstaller) begin(j *Job) error {
	path, err := g.Settings(j.Scope)
	if err == nil {
		g.settings, err = ReadGemini(path)
	}
	return err
}

func (g *geminiInstaller) allowed() bool {
	return g.settings.Get(at(GeminiServerPath, "trust")...).Bool()
}

func (g *geminiInstaller) parts(j *Job) []part {
	return []part{{
		read:   func() (*File, error) { return ReadGemini(g.settings.Path) },
		change: func(e *Edit) error { return g.changeSettings(j, e) },
	}}
}

func (*geminiInstaller) changeSettings(j *Job, e *Edit) error {
	if j.Remove {
		e.removeServer(GeminiServerPath)
		e.setHooks(nil)
		return nil
	}
	if strings.Contains(j.Programs.Byline+j.Programs.Hook, "$") {
		return errors.New("the path of the binaries has a $, which Gemini CLI would take for a variable: move them to a plainer folder")
	}
	e.setHooks(j.Programs.GeminiEvents())
	if err := e.setServer(GeminiServerPath, serverEntry{Command: j.Programs.Byline}); err != nil {
		return err
	}
	if j.Allow { // this skips the prompt for the server's tools, and trusts no folder
		e.set(true, at(GeminiServerPath, "trust")...)
	}
	return nil
}

func (g *geminiInstaller) notes(j *Job) []string {
	if j.Remove {
		return nil
	}
	notes := []string{"Gemini CLI runs no hook or server in a folder until you trust it: " + gemini.Profile.TrustAdvice + "."}
	if enabled := g.settings.Get("hooksConfig", "enabled"); enabled.Exists() && !enabled.Bool() {
		notes = append(notes, "No note can be stamped while "+g.settings.Path+" switches off all hooks: remove hooksConfig.enabled.")
	}
	if j.customHome() {
		notes = append(notes, "Start Gemini CLI with BYLINE_HOME set as it is now, or its sessions will use the default home.")
	}
	return notes
}
