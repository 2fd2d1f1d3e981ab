package install

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/byline-dev/byline/internal/harness"
)

// Event is one group of hooks under an event's name. Every harness has this shape.
type Event struct {
	Name    string `json:"-"`
	Matcher string `json:"matcher,omitempty"`
	Hooks   []Hook `json:"hooks"`
}

// Hook is one entry in a group.
type Hook struct {
	Name    string   `json:"name,omitempty"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitzero"`
	Timeout int      `json:"timeout,omitempty"`

	Async         bool   `json:"async,omitempty"`
	AsyncRewake   bool   `json:"asyncRewake,omitempty"`
	RewakeMessage string `json:"rewakeMessage,omitempty"`
	RewakeSummary string `json:"rewakeSummary,omitempty"`
}

// Role is what one of byline's entries does. Its value is the command's name.
type Role string

// The roles.
const (
	Records Role = "byline-hook"
	Watches Role = "byline wake --watch"
	Wakes   Role = "byline wake"
)

// Role returns the role of the group's entry.
func (event Event) Role() Role { return parseEntry(gjson.Parse(encode(event.Hooks[0]))).Role }

// Wired is one of byline's entries, as it is in a file.
type Wired struct {
	Event, Matcher string
	Group, Index   int // where it is under its event
	Entry          gjson.Result

	Role    Role
	Program string       // the word that names the binary, as it is written; empty for PluginHook
	Harness harness.Name // the one that its arguments name, if they do
}

// HooksOf returns byline's entries among the hooks of a file.
func HooksOf(hooks gjson.Result) []Wired {
	var all []Wired
	for event, groups := range hooks.ForEach {
		for g, group := range list(groups) {
			for i, entry := range list(group.Get("hooks")) {
				if w := parseEntry(entry); w.Role != "" {
					w.Event = event.Str
					w.Matcher = group.Get("matcher").Str
					w.Group = g
					w.Index = i
					all = append(all, w)
				}
			}
		}
	}
	return all
}

// HasHooks reports whether the hooks of a file include byline's.
func HasHooks(hooks gjson.Result) bool { return len(HooksOf(hooks)) > 0 }

func isOurs(entry gjson.Result) bool    { return parseEntry(entry).Role != "" }
func isForeign(entry gjson.Result) bool { return !isOurs(entry) }

// GuardedHook returns a command line that runs the hook for a harness and exits 0
// even if the hook is missing or crashes, since another status can block a tool.
// Bash and PowerShell both read it.
func (p Programs) GuardedHook(name harness.Name) string {
	program := Quote(p.Hook)
	if p.Windows {
		program = "& '" + strings.ReplaceAll(p.Hook, "'", "''") + "'"
	}
	return program + " --harness=" + string(name) + " --pid=$PPID" + guard
}

const guard = "; exit 0"

// Quote makes a path one word for /bin/sh. It returns "" if it cannot be one.
func Quote(path string) string {
	word, _ := syntax.Quote(path, syntax.LangPOSIX)
	return word
}

var (
	hookName   = regexp.MustCompile(`(^|[/\\])byline-hook(\.exe)?$`)
	serverName = regexp.MustCompile(`(^|[/\\])byline(\.exe)?$`)
	hookArgs   = regexp.MustCompile(`^(?: --harness[= ]([\w-]+)| --pid[= ]\S*)*$`)
)

// parseEntry reads a hook entry, and gives it a Role only if it is byline's. A
// command that does anything more than run byline belongs to whoever wrote it.
func parseEntry(entry gjson.Result) Wired {
	words := []string{entry.Get("command").Str}
	if words[0] == PluginHook {
		return Wired{Entry: entry, Role: Records}
	}
	if args := entry.Get("args"); args.Exists() {
		for _, arg := range args.Array() {
			words = append(words, arg.Str)
		}
	} else if words = wordsOf(words[0]); len(words) == 0 {
		return Wired{}
	}
	w := Wired{Entry: entry, Program: words[0]}
	program := strings.Trim(words[0], `'"`)
	args := strings.Join(slices.Concat([]string{""}, words[1:]), " ")
	if found := hookArgs.FindStringSubmatch(args); found != nil && hookName.MatchString(program) {
		w.Role = Records
		w.Harness = harness.Name(found[1])
	} else if role := Role("byline" + args); serverName.MatchString(program) && (role == Wakes || role == Watches) {
		w.Role = role
	}
	return w
}

// wordsOf returns the words, as they are written, of a line that is one simple command.
func wordsOf(line string) []string {
	line = strings.TrimPrefix(strings.TrimSuffix(line, guard), "& ")
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(script.Stmts) != 1 {
		return nil
	}
	call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, line[word.Pos().Offset():word.End().Offset()])
	}
	return words
}

// IsServer reports whether an MCP server's entry starts byline.
func IsServer(entry gjson.Result) bool { return serverName.MatchString(entry.Get("command").Str) }
