package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StillWired returns a settings file, for this project or another, through which
// Claude Code still runs the hook, and how to end that; or else nothing.
func (j *Job) StillWired() (path, fix string) {
	var files []string
	for _, scope := range Scopes {
		if t, err := j.Claude.Target(scope); err == nil {
			files = append(files, t.Settings)
		}
	}
	receipts, _ := fs.Glob(os.DirFS(string(j.Home)), receiptFolder+"/*-settings*.receipt")
	for _, name := range receipts {
		if r, err := readReceipt(filepath.Join(string(j.Home), name)); err == nil && r.File != "" {
			files = append(files, r.File)
		}
	}
	for _, path := range files {
		f, err := ReadSettings(path)
		switch {
		case err != nil:
		case HasHooks(f.Get("hooks")):
			return path, j.removal(path)
		case f.enablesPlugin():
			return path, "remove the plugin with /plugin in Claude Code"
		}
	}
	return "", ""
}

// removal says how to take byline out of a settings file.
func (j *Job) removal(path string) string {
	folder := filepath.Dir(path)
	switch {
	case folder == filepath.Clean(j.Dir):
		return "run `byline uninstall`"
	case filepath.Base(folder) != ".claude":
		return "run `byline uninstall` with CLAUDE_CONFIG_DIR=" + Quote(folder)
	case filepath.Base(path) == "settings.local.json":
		return "run `byline uninstall --scope local` in " + filepath.Dir(folder)
	}
	return "run `byline uninstall --scope project` in " + filepath.Dir(folder)
}

func (f *File) enablesPlugin() bool {
	for id, enabled := range f.Get("enabledPlugins").ForEach {
		if strings.HasPrefix(id.Str, PluginPrefix) && enabled.Bool() {
			return true
		}
	}
	return false
}
