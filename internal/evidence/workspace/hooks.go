package workspace

import (
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
)

const maxHook = 64 << 10

// Hook is one of a checkout's git hooks.
type Hook struct {
	Text  string // empty if it is too long to read
	Husky bool   // husky runs it, with `sh -e`
}

// hookOnDisk reads a hook of the checkout whose top is root. Only the repository's own config is searched for core.hooksPath.
func hookOnDisk(root, name string) (Hook, bool) {
	layout, ok := git.LayoutOf(root)
	if !ok {
		return Hook{}, false
	}
	dir := filepath.Join(layout.Common, "hooks")
	if filepath.IsAbs(layout.HooksPath) {
		dir = layout.HooksPath
	} else if layout.HooksPath != "" {
		dir = filepath.Join(root, layout.HooksPath)
	}
	if strings.HasSuffix(filepath.ToSlash(dir), "/.husky/_") { // it holds stubs that run the scripts above it
		dir = filepath.Dir(dir)
	}
	text, err := disk.Read(filepath.Join(dir, name), maxHook)
	return Hook{Text: string(text), Husky: filepath.Base(dir) == ".husky"}, !disk.Absent(err)
}
