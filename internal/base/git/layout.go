package git

import (
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// Layout is where a checkout keeps its data, and the settings that git chose
// for its file system when the repository was made.
type Layout struct {
	GitDir string // holds this checkout's HEAD and index
	Common string // holds the objects and refs that all checkouts share
	// HooksPath is core.hooksPath, as the repository's own config has it.
	HooksPath string

	SHA256     bool
	NoFileMode bool // the executable bit means nothing on this file system
}

// LayoutOf describes the checkout whose top is dir. It reports false if dir is
// not the top of a checkout.
func LayoutOf(dir string) (Layout, bool) {
	r := find(dir)
	if r.info.Worktree != dir || r.common == "" || !has(r.common, "objects") {
		return Layout{}, false
	}
	config := readConfig(r.common)
	return Layout{
		GitDir:     r.gitDir,
		Common:     r.common,
		HooksPath:  config.get("core", "hookspath"),
		SHA256:     config.get("extensions", "objectformat") == "sha256",
		NoFileMode: config.isOff("core", "filemode"),
	}, true
}

// config is the text of a repository's own config file. Includes are not followed.
type config string

func readConfig(common string) config {
	text, _ := disk.Read(filepath.Join(common, "config"), maxConfig)
	return config(text)
}

// get returns the last value of a key. The names must be in lower case.
func (c config) get(section, key string) (found string) {
	current := ""
	for line := range strings.Lines(string(c)) {
		name, value, _ := strings.Cut(line, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if strings.HasPrefix(name, "[") {
			current = strings.Trim(name, "[]")
		} else if current == section && name == key {
			found = strings.Trim(strings.TrimSpace(value), `"`)
		}
	}
	return found
}

func (c config) isOff(section, key string) bool {
	switch strings.ToLower(c.get(section, key)) {
	case "false", "no", "off", "0":
		return true
	}
	return false
}
