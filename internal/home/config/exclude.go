package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/home"
)

// Excludes reports whether byline must keep nothing from a session in dir: it lies
// in an excluded folder, or in a worktree of a checkout there. dir need not exist.
func (c *Config) Excludes(dir string) bool {
	if c.ExcludeAll {
		return true
	}
	if len(c.Exclude) == 0 || !filepath.IsAbs(dir) {
		return false
	}
	place := git.PlaceOf(dir)
	return slices.ContainsFunc(c.Exclude, func(root string) bool {
		return match(root, place.Dir) >= 0 || match(root, place.Checkout) >= 0
	})
}

// LoadExclusions reads only `exclude`, from a file that Load refuses, so that a
// fault never lets an excluded project in. If the file seems to have that key and
// it cannot be read, every folder is excluded.
func LoadExclusions(path string) *Config {
	data, _ := readFile(path)
	var f struct {
		Exclude []string `toml:"exclude"`
	}
	if toml.Unmarshal(data, &f) == nil {
		if folders, err := absoluteFolders("exclude", f.Exclude); err == nil && len(folders) > 0 {
			return &Config{Exclude: folders}
		}
	}
	if f.Exclude != nil && len(f.Exclude) == 0 {
		return &Config{} // an empty list
	}
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(strings.ToLower(string(data)), isLineEnd) {
		setting, _, _ := strings.Cut(line, "#")
		if key, _, _ := strings.Cut(setting, "="); strings.Contains(key, "exclu") {
			return &Config{ExcludeAll: true}
		}
	}
	return &Config{}
}

// absoluteFolders checks the folders that a key lists, and expands each "~".
func absoluteFolders(key string, written []string) ([]string, error) {
	var folders []string
	for _, dir := range written {
		full, err := home.ExpandTilde(strings.TrimSpace(dir))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		if !filepath.IsAbs(full) || strings.Contains(full, "*") {
			return nil, fmt.Errorf("%s has %q: give a directory that is absolute or starts with ~/, without wildcards", key, dir)
		}
		folders = append(folders, filepath.Clean(full))
	}
	return folders, nil
}
