package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

const backupInfix = ".backup-v"

// backUp copies the file, as last committed, to PATH.backup-vVERSION.
func (db *DB) backUp(ctx context.Context, version int) error {
	backup := fmt.Sprintf("%s%s%d", db.path, backupInfix, version)
	partial := backup + ".partial"
	// A killed copy can leave a rollback journal, which would be played into the next.
	os.Remove(partial + "-journal")
	defer os.Remove(partial)
	// SQLite accepts an empty file, and would create a world-readable one.
	if err := os.WriteFile(partial, nil, 0o600); err != nil {
		return err
	}
	// This syncs the copy, as the connection's "synchronous" setting asks.
	if _, err := db.pool.ExecContext(ctx, "VACUUM INTO ?", partial); err != nil {
		return err
	}
	return os.Rename(partial, backup)
}

// Backups lists the copies that migrations made of the file, whole or partial.
func (db *DB) Backups() ([]string, error) {
	dir, name := filepath.Split(db.path)
	entries, err := os.ReadDir(filepath.Clean(dir))
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+backupInfix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// RemoveBackups deletes the files that Backups lists.
func (db *DB) RemoveBackups() error {
	paths, err := db.Backups()
	for _, path := range paths {
		err = errors.Join(err, disk.Remove(path))
	}
	return err
}
