package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/disk"
)

// Store is a folder of git tree objects, which hold names and hashes. All of it
// can be deleted at any time.
type Store struct {
	dir string
}

// The folders of a store. The format's version is one of them, so no release meets another's files.
const (
	versionFolder = "v2"
	objectsFolder = "objects" // in git's own layout
	latestFolder  = "latest"  // each checkout's last tree
	scratchFolder = "scratch" // a folder for each use of git, which holds its index
)

// Open touches nothing. Where dir cannot be written, a temporary folder stands in for it.
func Open(dir string) *Store { return &Store{dir: dir} }

// writable returns the folder that new objects go to, and a new scratch folder in it.
func (s *Store) writable() (dir, scratch string, err error) {
	dir = filepath.Join(s.dir, versionFolder)
	scratch, err = makeScratch(filepath.Dir(s.dir), s.dir, dir)
	if err == nil {
		return dir, scratch, nil
	}
	temporary := filepath.Join(os.TempDir(), fmt.Sprint("byline-trees-", os.Getuid()))
	if disk.Mkdir(temporary) != nil || !isPrivate(temporary) {
		return "", "", err
	}
	dir = filepath.Join(temporary, versionFolder)
	scratch, err = makeScratch(dir)
	return dir, scratch, err
}

// makeScratch makes each of the folders, the last of which holds a store's files.
// It makes none above them, so that a home that was removed stays so.
func makeScratch(folders ...string) (string, error) {
	dir := folders[len(folders)-1]
	for _, name := range []string{objectsFolder, latestFolder, scratchFolder} {
		folders = append(folders, filepath.Join(dir, name))
	}
	for _, folder := range folders {
		if err := disk.Mkdir(folder); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(filepath.Join(dir, scratchFolder), "")
}

// forget removes the objects in a store's folder, and the notes that name them.
func forget(dir string) error {
	if err := os.RemoveAll(filepath.Join(dir, latestFolder)); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, objectsFolder))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
