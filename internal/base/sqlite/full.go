package sqlite

import (
	"fmt"
	"path/filepath"

	codes "modernc.org/sqlite/lib"

	"github.com/byline-dev/byline/internal/base/disk"
)

// indexSize is the room that SQLite needs to open a database: its log's index.
const indexSize = 32 << 10

// explainFull names a full disk as the cause of an error, if it is. SQLite often
// reports only that a file could not be opened or grown.
func explainFull(path string, err error) error {
	folder := filepath.Dir(path)
	switch primaryCode(err) {
	case codes.SQLITE_FULL:
	case codes.SQLITE_IOERR, codes.SQLITE_CANTOPEN:
		if !disk.IsFull(disk.TryWriting(folder, indexSize)) && extendedCode(err) != codes.SQLITE_IOERR_SHMSIZE {
			return err
		}
	default:
		return err
	}
	return fmt.Errorf("the disk is full: free some space on the disk that holds %s, and try again", folder)
}
