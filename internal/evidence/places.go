package evidence

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// places turns a script's folders into real ones, given the one folder that the
// harness reports: see DirMeaning.
type places struct {
	call   Command
	script *shell.Script

	solved bool
	start  string // may have unknown parts
	moved  bool   // cwd is where the line ended
	reset  bool   // cwd is neither
}

func (p *places) solve() {
	call, end := p.call, p.script.End
	p.solved, p.start = true, call.Dir
	p.reset = end != "." && call.DirMeaning == DirReset
	if end == "." || call.DirMeaning != DirAtEnd {
		return
	}
	// Walk the line's path backwards from cwd.
	start, fits := call.Dir, !isAbs(end)
	for rest := end; fits && rest != "."; rest = filepath.Dir(rest) {
		if name := filepath.Base(rest); name == ".." {
			start = filepath.Join(start, shell.Unknown)
		} else {
			start, fits = filepath.Dir(start), name == filepath.Base(start)
		}
	}
	ahead := shell.Join(call.Dir, end)
	switch info, err := os.Stat(ahead); {
	case p.script.Exits: // it moved only if it did not reach the exit
		p.reset = fits
	case fits:
		p.start, p.moved = start, true
	case err != nil || sameFile(info, call.Dir): // through a link or a variable, or to an absolute path
		p.start, p.moved = "/"+shell.Unknown, true
	}
}

func isAbs(dir string) bool { return filepath.IsAbs(dir) || strings.HasPrefix(dir, "/") }

func sameFile(info os.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// find returns the absolute path of one of the script's folders, or "".
func (p *places) find(dir string) string {
	if !p.solved {
		p.solve()
	}
	if p.moved && dir == p.script.End && (!isAbs(dir) || strings.Contains(dir, shell.Unknown)) {
		return p.call.Dir
	}
	if dir = shell.Join(p.start, dir); strings.Contains(dir, shell.Unknown) {
		return ""
	}
	return dir
}

func (p *places) sure(dir string) bool { return !p.reset || isAbs(dir) }

func (p *places) exists(path string) bool {
	path, folder := strings.CutSuffix(path, "/")
	info, err := os.Stat(p.find(path))
	return err == nil && info.IsDir() == folder
}

// written returns as much as is known of a path that a command in dir changed.
// With nothing known, that is the agent's own folder.
func (p *places) written(dir, path string) string {
	base := p.find(dir)
	if isAbs(dir) && !strings.HasPrefix(dir, "/"+shell.Unknown) {
		base = dir
	}
	path = shell.Join(cmp.Or(base, p.call.Dir), strings.TrimSuffix(path, "..."))
	if before, _, unknown := strings.Cut(path, shell.Unknown); unknown {
		return filepath.Dir(before + "x")
	}
	return path
}
