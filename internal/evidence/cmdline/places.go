package cmdline

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// places turns the folders of a script, which are relative to where it began,
// into real ones.
type places struct {
	reported string // the folder that the harness gave
	end      string // the script's last folder

	start string // where the line began; it may have unknown parts
	moved bool   // reported is where the line ended
	lost  bool   // reported may be neither where it began nor where it ended
}

func newPlaces(line Line, script *shell.Script, exit *int) *places {
	p := &places{reported: line.Dir, end: script.End, start: line.Dir}
	if p.end == "." || exit == nil || *exit != 0 || line.DirIs == AtStart {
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
		p.start, p.moved = start, true
	case !isAnotherFile(shell.Join(line.Dir, p.end), line.Dir): // it moved through a link or a variable, or to an absolute path
		p.start, p.moved = "/"+shell.Unknown, true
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

// isAnotherFile reports whether path exists and is not the same as other.
func isAnotherFile(path, other string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	otherInfo, err := os.Stat(other)
	return err != nil || !os.SameFile(info, otherInfo)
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
	info, err := os.Stat(p.find(path))
	return err == nil && info.IsDir() == folder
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
