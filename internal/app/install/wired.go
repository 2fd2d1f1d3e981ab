package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness/adapters"
)

// Wiring is a file through which the hook is still run, and how to end that.
type Wiring struct{ Path, Fix string }

// StillWired lists the files that run the hook, of any harness and for this project or another.
func (j *Job) StillWired() []Wiring {
	var found []Wiring
	for _, path := range slices.Compact(slices.Sorted(slices.Values(j.knownFiles()))) {
		f, err := readJSON(path, utf16Too|commentsToo)
		if err != nil {
			continue
		}
		if hooks := HooksOf(f.Get("hooks")); len(hooks) > 0 {
			found = append(found, Wiring{path, removal(path, hooks[0])})
		} else if f.enablesPlugin() {
			found = append(found, Wiring{path, "remove the plugin with /plugin in Claude Code"})
		}
	}
	return found
}

// knownFiles lists the files that can hold hooks here, and those that byline has edited anywhere.
func (j *Job) knownFiles() []string {
	var files []string
	for _, adapter := range adapters.All() {
		found, missing := installerFor(adapter.Name())
		for _, scope := range Scopes {
			if path, err := found.hooksFile(scope); err == nil && missing == nil {
				files = append(files, path)
			}
		}
	}
	receipts, _ := fs.Glob(os.DirFS(string(j.Home)), receiptFolder+"/*.receipt")
	for _, name := range receipts {
		r, err := readReceipt(filepath.Join(string(j.Home), name))
		if base := filepath.Base(r.File); err == nil && (strings.HasPrefix(base, "settings") || base == "hooks.json") {
			files = append(files, r.File)
		}
	}
	return files
}

// removal says how to take byline out of a file that has this hook.
func removal(path string, hook Wired) string {
	adapter := adapters.Of(hook.Harness)
	name := adapter.Name()
	found, _ := installerFor(name) // without the user's folder, the advice names the variable for it
	folder := filepath.Dir(path)
	if user, _ := found.hooksFile(User); path == user {
		return "run `" + Command("uninstall", name, User) + "`"
	}
	if filepath.Base(folder) != "."+adapter.Profile().Program {
		return "run `" + Command("uninstall", name, User) + "` with " + adapter.Profile().FolderVariable + "=" + Quote(folder)
	}
	scope := Project
	if filepath.Base(path) == "settings.local.json" {
		scope = Local
	}
	return "run `" + Command("uninstall", name, scope) + "` in " + filepath.Dir(folder)
}

// hooksIn returns the hooks of any harness's JSON file, and none if it cannot be read.
func hooksIn(path string) gjson.Result {
	f, err := readJSON(path, utf16Too|commentsToo)
	if err != nil {
		return gjson.Result{}
	}
	return f.Get("hooks")
}
