package tree

import (
	"io/fs"
	"syscall"
)

func inodeOf(info fs.FileInfo) (inode uint64, changed int64) {
	s := info.Sys().(*syscall.Stat_t)
	return s.Ino, s.Ctimespec.Nano()
}
