package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/base/disk"
)

const maxAgentFile = 1 << 20

var (
	frontMatter = regexp.MustCompile(`(?s)\A\x{feff}?---[ \t\r]*\n(.*?)\n---`)
	// A key's value runs on over the indented lines and list items below it.
	toolList = regexp.MustCompile(`(?m)^(tools|disallowedTools)[ \t]*:(.*(?:\n(?:[ \t\r#\]-].*)?$)*)`)
	aside    = regexp.MustCompile(`(?m)(^|\s)#.*|\(.*?\)`) // a comment, or a tool's arguments
	toolName = regexp.MustCompile(`[\w*][\w*-]*`)
)

func (e *claudeExam) checkSubagents() {
	tools := e.tools()
	if len(tools) == 0 {
		return
	}
	for _, base := range []string{e.claude.Dir, filepath.Join(e.claude.Root, ".claude"), filepath.Join(e.claude.Cwd, ".claude")} {
		folder := filepath.Join(base, "agents")
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error {
			if path := filepath.Join(folder, name); filepath.Ext(name) == ".md" {
				text, _ := disk.Read(path, maxAgentFile) // what cannot be read defines no subagent
				if !slices.ContainsFunc(tools, func(tool string) bool { return mayCall(string(text), tool) }) {
					e.add(Warn, "add "+tools[0]+" to its tools, and keep it out of disallowedTools", "the subagent in %s cannot post notes", path)
				}
			}
			return nil
		})
	}
	e.passIfNoFinding("no custom subagent leaves the tool out")
}

// mayCall reports whether a subagent's definition lets it call tool.
func mayCall(definition, tool string) bool {
	front := frontMatter.FindStringSubmatch(definition)
	if front == nil {
		return true
	}
	for _, list := range toolList.FindAllStringSubmatch(front[1], -1) {
		value := strings.TrimSpace(aside.ReplaceAllString(list[2], ""))
		listed := slices.ContainsFunc(toolName.FindAllString(value, -1), func(rule string) bool { return install.Covers(rule, tool) })
		if value != "" && listed != (list[1] == "tools") {
			return false
		}
	}
	return true
}
