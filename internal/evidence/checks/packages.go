package checks

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

// nodePackage is a package.json.
type nodePackage struct {
	site    site
	text    string
	scripts map[string]string
}

func readPackage(s site) nodePackage {
	p := nodePackage{site: s, text: s.read(runners.Node.Files), scripts: map[string]string{}}
	gjson.Get(p.text, "scripts").ForEach(func(name, body gjson.Result) bool {
		if strings.TrimSpace(body.Str) != "" && !strings.Contains(body.Str, "Error: no test specified") { // what `npm init` writes
			p.scripts[name.Str] = body.Str
		}
		return true
	})
	return p
}

// patterns returns the folders of the packages that p gathers.
func (p nodePackage) patterns() (patterns []string) {
	list := gjson.Get(p.text, "workspaces")
	if list.IsObject() {
		list = list.Get("packages")
	}
	for _, pattern := range list.Array() {
		patterns = append(patterns, pattern.Str)
	}
	listing := false
	for line := range strings.Lines(p.site.read("pnpm-workspace.yaml")) {
		line, _, _ = strings.Cut(line, "#")
		if key, rest, ok := strings.Cut(line, ":"); ok {
			listing, line = key == "packages", rest
		}
		if listing {
			patterns = append(patterns, strings.FieldsFunc(strings.TrimLeft(line, " -"), func(r rune) bool { return strings.ContainsRune(" \n'\"[],", r) })...)
		}
	}
	return patterns
}

// members returns the packages that options such as --workspace=a select in the
// monorepo around p, or every one if none is plainly named. all is false if some went unread.
func (p nodePackage) members(q *search, selectors []string) (members []nodePackage, all bool) {
	patterns := p.patterns()
	for patterns == nil && len(p.site.dir) > len(p.site.project.Root) {
		p = readPackage(p.site.at(filepath.Dir(p.site.dir)))
		patterns = p.patterns()
	}
	var chosen []nodePackage
	for _, pattern := range patterns {
		for _, folder := range q.folders(p.site, strings.Split(path.Clean(pattern), "/")) {
			rel, _ := workspace.Rel(p.site.dir, folder.dir)
			if rel == "." || slices.Contains(patterns, "!"+rel) || !q.spend(1) {
				continue
			}
			member := readPackage(folder)
			members = append(members, member)
			if slices.ContainsFunc(selectors, func(option string) bool { return selects(option, gjson.Get(member.text, "name").Str, rel) }) {
				chosen = append(chosen, member)
			}
		}
	}
	if chosen != nil {
		members = chosen
	}
	return members, !q.exhausted() && p.site.project.FS != nil
}

func selects(option, name, rel string) bool {
	pattern := path.Clean(option[strings.IndexByte(option, '=')+1:])
	return slices.ContainsFunc([]string{name, path.Base(name), rel, path.Dir(rel)}, func(candidate string) bool {
		ok, _ := path.Match(pattern, candidate)
		return ok
	})
}

// folders is a glob that spends effort on each folder, and does not look into a package for more.
func (q *search) folders(s site, pattern []string) (found []site) {
	if len(pattern) == 0 || pattern[0] == "**" && len(pattern) == 1 {
		if s.holds(runners.Node.Files) {
			return []site{s}
		} else if len(pattern) == 0 {
			return nil
		}
	}
	if !q.spend(1) {
		return nil
	} else if !strings.Contains(pattern[0], "*") {
		return q.folders(s.at(filepath.Join(s.dir, pattern[0])), pattern[1:])
	}
	rest := pattern[1:]
	if pattern[0] == "**" {
		rest = []string{"**"}
	}
	for _, e := range s.project.List(s.dir) {
		if ok, _ := path.Match(pattern[0], e.Name()); ok && e.IsDir() && !shell.OneOf(e.Name(), "node_modules .git") && q.spend(1) {
			found = append(found, q.folders(s.at(filepath.Join(s.dir, e.Name())), rest)...)
		}
	}
	return found
}
