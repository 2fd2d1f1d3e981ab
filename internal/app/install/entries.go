package install

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/home"
)

// PluginPrefix begins the plugin's id, whichever marketplace it came from.
const PluginPrefix = "byline@"

var (
	allowPath = []string{"permissions", "allow"}
	pinPath   = []string{"env", "BYLINE_HOME"}
)

// setHooks leaves byline with exactly these events. An entry that is already
// right stays where it is.
func (e *Edit) setHooks(events []Event) {
	keep := map[string]int{}
	for _, event := range events {
		groups := e.Get("hooks", event.Name).Array()
		if keep[event.Name] = slices.IndexFunc(groups, event.is); keep[event.Name] < 0 {
			keep[event.Name] = len(groups)
			e.append(event, "hooks", event.Name)
		}
	}
	hooks := e.Get("hooks").Map()
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		for i, group := range slices.Backward(list(hooks[name])) {
			if kept, ok := keep[name]; !ok || kept != i {
				e.removeHooks(group, "hooks", name, strconv.Itoa(i))
			}
		}
	}
}

// is reports whether a group of hooks, which may hold others too, has the event's.
func (event Event) is(group gjson.Result) bool {
	ours := slices.DeleteFunc(list(group.Get("hooks")), isForeign)
	return group.Get("matcher").Str == event.Matcher && len(ours) == 1 && equal(ours[0], event.Hooks[0])
}

func (e *Edit) removeHooks(group gjson.Result, path ...string) {
	entries := list(group.Get("hooks"))
	if len(entries) > 0 && !slices.ContainsFunc(entries, isForeign) {
		e.remove(path...)
		return
	}
	for i, entry := range slices.Backward(entries) {
		if !isForeign(entry) {
			e.remove(slices.Concat(path, []string{"hooks", strconv.Itoa(i)})...)
		}
	}
}

func isForeign(entry gjson.Result) bool { return HookProgram(entry) == "" }

// list is Array, without taking any other value as a list of one.
func list(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return nil
	}
	return value.Array()
}

// setServer keeps whatever else the user has put in byline's entry.
func (e *Edit) setServer(program string, path []string) error {
	args := []string{"mcp"}
	switch entry := e.Get(path...); {
	case !entry.Exists():
		e.set(struct {
			Type    string   `json:"type"`
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}{"stdio", program, args}, path...)
	case IsServer(entry):
		e.set(program, append(slices.Clip(path), "command")...)
		e.set(args, append(slices.Clip(path), "args")...)
		if entry.Get("type").Exists() {
			e.set("stdio", append(slices.Clip(path), "type")...)
		}
	default:
		return fmt.Errorf("%s: %s: another MCP server is named %s; rename or remove it", e.Path, e.Position(path...), ServerName)
	}
	return nil
}

// rule returns the index of the permission that install writes, or -1.
func (f *File) rule() int {
	return slices.IndexFunc(f.Get(allowPath...).Array(), func(r gjson.Result) bool { return r.Str == standin.Tool })
}

// Rules reports whether a list of permissions ("allow", "ask" or "deny") covers tool.
func (f *File) Rules(list, tool string) bool {
	return slices.ContainsFunc(f.Get("permissions", list).Array(), func(r gjson.Result) bool {
		// Only a denial or a question can reach across servers.
		return Covers(r.Str, tool) && (list != "allow" || strings.Count(r.Str, "__") > 1 || !strings.Contains(r.Str, "*"))
	})
}

// Covers reports whether a permission, or an entry in a subagent's tools, takes
// in an MCP tool: by its name, its server's, or a trailing wildcard.
func Covers(rule, tool string) bool {
	stem, wild := strings.CutSuffix(rule, "*")
	return rule == tool || rule+"__scrobble" == tool || wild && strings.HasPrefix(tool, stem)
}

// pinnedHome returns the BYLINE_HOME that a settings file gives its sessions, if any.
func (f *File) pinnedHome() string {
	path, err := home.ExpandTilde(f.Get(pinPath...).Str)
	if err != nil || path == "" {
		return ""
	}
	return filepath.Clean(path)
}
