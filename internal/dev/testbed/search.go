package testbed

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FilesWith lists the files under dir that contain text.
func FilesWith(dir, text string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

// TryWith runs byline with a text on its stdin.
func (b *Bed) TryWith(stdin string, args ...string) Result {
	cmd := b.Command(b.Program("byline"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Exec(cmd)
}
