package checks

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

// Locator returns a function that turns a file or a package, as the check's runners print it, into
// a path from the top of the workspace. Where that cannot be told, the name stays as it is.
func (check Planned) Locator(context Context) func(printed string) string {
	project, dir := context.Projects.Resolve(context.Dir())
	dirs := []string{dir, filepath.Join(check.Root, check.Module)} // where the runners may have worked
	for _, part := range check.Plan.Parts {
		if part.site.dir != "" {
			dirs = union(dirs, part.site.dir)
		}
	}
	var modules []string // the Go module in each, once a name is asked about

	return func(printed string) string {
		if rel, inside := workspace.Rel(check.Root, printed); inside && filepath.IsAbs(printed) {
			return rel
		}
		name := path.Clean(strings.ReplaceAll(printed, `\`, "/"))
		var found []string
		for i, dir := range dirs {
			s := site{project: project, dir: dir}
			if i == len(modules) {
				modules = append(modules, s.modulePath())
			}
			if rest, ok := strings.CutPrefix(name+"/", modules[i]+"/"); ok && modules[i] != "" {
				found = union(found, path.Join(s.rel(), rest))
			} else if _, exists := project.Stat(filepath.Join(dir, name)); exists {
				found = union(found, path.Join(s.rel(), name))
			}
		}
		if len(found) == 1 {
			return found[0]
		}
		return strings.TrimPrefix(printed, "./")
	}
}

// Packages holds a monorepo's packages by their names.
type Packages map[string]Package

// Package is one package of a monorepo.
type Package struct {
	Folder       string   // from the top of the workspace
	Dependencies []string // their names
}

// ReadPackages reads the packages of the monorepo that a folder is in.
func ReadPackages(project workspace.Project, dir string) Packages {
	s := site{project: project, dir: dir}
	members, _ := readPackage(s).members(new(command).searchFor(""), nil)
	packages := Packages{}
	for _, member := range members {
		found := Package{Folder: member.site.rel()}
		for _, section := range []string{"dependencies", "devDependencies", "peerDependencies"} {
			for name := range gjson.Get(member.text, section).Map() {
				found.Dependencies = append(found.Dependencies, name)
			}
		}
		packages[gjson.Get(member.text, "name").Str] = found
	}
	return packages
}

// Folder returns a package's folder or, if that is unknown, its name.
func (p Packages) Folder(name string) string {
	if found, ok := p[name]; ok {
		return found.Folder
	}
	return name
}

// Needs returns the folders of the packages that a package depends on, directly or not.
func (p Packages) Needs(name string) (folders []string) {
	queue := []string{name}
	for i := 0; i < len(queue); i++ {
		for _, needed := range p[queue[i]].Dependencies {
			if found, ok := p[needed]; ok && !slices.Contains(queue, needed) {
				queue = append(queue, needed)
				folders = append(folders, found.Folder)
			}
		}
	}
	slices.Sort(folders)
	return folders
}

// Presence says whether a project has some files.
type Presence int

// The answers.
const (
	MaybePresent Presence = iota
	Present
	Missing
)

// Sources tells whether the project has any file for the check's one runner to look at.
func (check Planned) Sources() Presence {
	if len(check.Plan.Parts) != 1 {
		return MaybePresent
	}
	part := check.Plan.Parts[0]
	if part.Runner == nil || part.Runner.Sources == "" || part.site.project.FS == nil {
		return MaybePresent
	}
	return part.site.findFile(strings.Fields(part.Runner.Sources))
}

// findFile looks in and below the folder for a file whose name has one of some endings.
func (s site) findFile(endings []string) Presence {
	const mostEntries = 2000
	presence := Missing
	seen := 0
	err := fs.WalkDir(s.project.FS, s.rel(), func(name string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }):
			presence = Present
			return fs.SkipAll
		case seen > mostEntries:
			presence = MaybePresent
			return fs.SkipAll
		case entry.IsDir() && shell.OneOf(entry.Name(), ".git .venv node_modules"):
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return MaybePresent
	}
	return presence
}
