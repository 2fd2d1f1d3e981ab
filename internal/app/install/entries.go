package install

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// setHooks leaves byline with exactly these groups. One that is out of date is
// replaced where it is and a new one goes last, because a harness may trust each
// hook by its place.
func (e *Edit) setHooks(events []Event) {
	keep := map[string][]int{}
	for _, event := range events {
		groups := list(e.Get("hooks", event.Name))
		i := slices.IndexFunc(groups, event.is)
		if i < 0 {
			i = slices.IndexFunc(groups, event.replaces)
			if i >= 0 {
				e.set(event, "hooks", event.Name, strconv.Itoa(i))
			}
		}
		if i < 0 {
			i = len(groups)
			e.append(event, "hooks", event.Name)
		}
		keep[event.Name] = append(keep[event.Name], i)
	}
	hooks := e.Get("hooks").Map()
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		for i, group := range slices.Backward(list(hooks[name])) {
			if !slices.Contains(keep[name], i) {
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

// replaces reports whether a group holds nothing but another form of the event's entry.
func (event Event) replaces(group gjson.Result) bool {
	entries := list(group.Get("hooks"))
	return len(entries) == 1 && parseEntry(entries[0]).Role == event.Role()
}

func (e *Edit) removeHooks(group gjson.Result, path ...string) {
	entries := list(group.Get("hooks"))
	if len(entries) > 0 && !slices.ContainsFunc(entries, isForeign) {
		e.remove(path...)
		return
	}
	for i, entry := range slices.Backward(entries) {
		if isOurs(entry) {
			e.remove(at(path, "hooks", strconv.Itoa(i))...)
		}
	}
}

// serverEntry is byline's MCP server in a JSON file.
type serverEntry struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// setServer keeps whatever else the user has put in byline's entry.
func (e *Edit) setServer(path []string, want serverEntry) error {
	want.Args = []string{"mcp"}
	switch entry := e.Get(path...); {
	case !entry.Exists():
		e.set(want, path...)
	case IsServer(entry):
		e.set(want.Command, at(path, "command")...)
		e.set(want.Args, at(path, "args")...)
		if entry.Get("type").Exists() {
			e.set("stdio", at(path, "type")...)
		}
	default:
		return fmt.Errorf("%s: %s: another MCP server is named %s; rename or remove it", e.Path, e.Position(path...), ServerName)
	}
	return nil
}

func (e *Edit) removeServer(path []string) {
	for IsServer(e.Get(path...)) { // the key may be repeated
		e.remove(path...)
	}
}

// at returns the path of something inside the value at path.
func at(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// list is Array, without taking any other value as a list of one.
func list(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return nil
	}
	return value.Array()
}
