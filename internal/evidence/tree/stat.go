package tree

import (
	"fmt"
	"io/fs"
	"time"
)

// stat is what the file system says of a path.
type stat struct {
	exists   bool
	mode     fs.FileMode
	size     int64
	inode    uint64 // 0 where there is none
	modified int64  // Unix nanoseconds
	// changed is the inode's change time, which a program cannot set back.
	// Where there is none, it equals modified.
	changed int64
}

// key changes whenever the file does, once the file has settled.
func (s stat) key() string {
	return fmt.Sprintf("%x:%x:%x:%x", s.size, s.inode, s.modified, s.changed)
}

// settled reports whether any change after now would give the file another key.
func (s stat) settled(now time.Time) bool {
	changed := time.Unix(0, s.changed)
	tick := 100 * time.Millisecond // well above any kernel's
	if changed.Nanosecond() == 0 {
		tick += 2 * time.Second // some file systems round times down to one or two seconds
	}
	return changed.Add(tick).Before(now)
}

func isFolder(path string) bool {
	found, err := lstat(path)
	return err == nil && found.mode.IsDir()
}
