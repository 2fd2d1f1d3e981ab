//go:build !linux && !darwin

package tree

import "io/fs"

func inodeOf(info fs.FileInfo) (inode uint64, changed int64) {
	return 0, info.ModTime().UnixNano()
}
