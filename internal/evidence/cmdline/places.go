package cmdline

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

// places turns the folders of a script, which are relative to where it began,
// into real ones.
type places struct {
	projects workspace.Projects
	output   string // the line's
	reported string // the folder that the harness gave
	end      string // the script's last folder

	start string // where the line began; it may have unknown parts
	moved bool   // reported is where the line ended
	lost  bool   // reported may be neither where it began nor where it ended
}

func newPlaces(line Line, script *shell.Script, end Ending) *places {
	p := &places{projects: line.Projects, output: end.Output, reported: line.Dir, end: script.End, start: line.Dir}
	if p.end == "." || end.Exit == nil || *end.Exit != 0 || line.DirIs == AtStart {
		return p
	}
	if line.DirIs == Reset {
		p.lost = true
		return p
	}
	start, fits := walkBack(line.Dir, p.end)
	switch {
	case script.Exits: // the harness saw it move only if it did not reach the exit
		p.lost = fits
	case fits:
		p.start = start
		p.moved = true
	case !p.isAnotherFolder(shell.Join(line.Dir, p.end)): // it moved through a link or a variable, or to an absolute path
		p.start = "/" + shell.Unknown
		p.moved = true
	}
	return p
}

// walkBack returns the folder from which path leads to end, if there is one.
func walkBack(end, path string) (start string, ok bool) {
	if isAbs(path) {
		return "", false
	}
	for start = end; path != "."; path = filepath.Dir(path) {
		switch filepath.Base(path) {
		case "..":
			start = filepath.Join(start, shell.Unknown)
		case filepath.Base(start):
			start = filepath.Dir(start)
		default:
			return "", false
		}
	}
	return start, true
}

func isAbs(dir string) bool { return filepath.IsAbs(dir) || strings.HasPrefix(dir, "/") }

// isAnotherFolder reports whether path exists and is not the reported folder.
func (p *places) isAnotherFolder(path string) bool {
	if strings.Contains(path, shell.Unknown) || !p.holds(path, true) {
		return false
	}
	_, resolved := p.projects.Resolve(path)
	_, reported := p.projects.Resolve(p.reported)
	return resolved != reported
}

// find returns the absolute path of one of the script's folders, or "" if it is unknown.
func (p *places) find(dir string) string {
	if p.moved && dir == p.end && (!isAbs(dir) || strings.Contains(dir, shell.Unknown)) {
		return p.reported
	}
	dir = shell.Join(p.start, dir)
	if strings.Contains(dir, shell.Unknown) {
		return ""
	}
	return dir
}

// known reports whether find is sure of a folder.
func (p *places) known(dir string) bool { return p.find(dir) != "" && (!p.lost || isAbs(dir)) }

// isMissing reports whether one of the script's folders is known, and is not there.
func (p *places) isMissing(dir string) bool { return p.find(dir) != "" && !p.exists(dir+"/") }

// exists implements shell.Ending.Exists.
func (p *places) exists(path string) bool {
	path, folder := strings.CutSuffix(path, "/")
	path = p.find(path)
	return path != "" && p.holds(path, folder)
}

// holds reports whether there is a folder, or else a file, at an absolute path.
// One that cannot be seen is there unless the output says that it is not.
func (p *places) holds(path string, folder bool) bool {
	project, resolved := p.projects.Resolve(path)
	if project.FS == nil {
		return !p.isSaidToBeMissing(filepath.Base(path))
	}
	info, ok := project.Stat(resolved)
	return ok && info.IsDir() == folder
}

// isSaidToBeMissing looks for the complaint with which Bash, zsh or dash fails to find a name.
func (p *places) isSaidToBeMissing(name string) bool {
	if !strings.Contains(p.output, "o such file or directory") && !strings.Contains(p.output, "can't cd") {
		return false
	}
	const complaint = `.*(sh|cd|source|tee|\(eval\)):.*([Nn]o such file or directory|can't cd)`
	for line := range strings.Lines(p.output) {
		if strings.Contains(line, name) && runners.Pattern(complaint).Match(line) {
			return true
		}
	}
	return false
}

// resolve returns as much as is known of a path that a command in dir names.
// With nothing known, that is the agent's own folder.
func (p *places) resolve(dir, path string) string {
	base := p.find(dir)
	if isAbs(dir) && !strings.HasPrefix(dir, "/"+shell.Unknown) {
		base = dir
	}
	path = shell.Join(cmp.Or(base, p.reported), path)
	if before, _, unknown := strings.Cut(path, shell.Unknown); unknown {
		return filepath.Dir(before + "x")
	}
	return path
}
