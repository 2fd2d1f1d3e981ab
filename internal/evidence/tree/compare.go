package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"sync"

	"github.com/byline-dev/byline/internal/base/regular"
)

// filesPerWorker is the least work that is worth another thread.
const filesPerWorker = 500

// compareWithIndex looks at every listed path on the disk. It corrects each
// mode, and marks the files whose content may not be what the index says.
func (c *checkout) compareWithIndex(ctx context.Context) error {
	folders := map[string]bool{}
	for i := range c.files {
		if !c.isFolder(folders, parent(c.files[i].path)) {
			c.files[i].absent()
		}
	}

	workers := min(runtime.GOMAXPROCS(0), len(c.files)/filesPerWorker+1)
	errs := make([]error, workers)
	var wg sync.WaitGroup
	for w := range workers {
		share := c.files[w*len(c.files)/workers : (w+1)*len(c.files)/workers]
		wg.Go(func() { errs[w] = c.compareAll(ctx, share, folders) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// compareAll compares the files that lie in one of folders, a run of neighbours at a time.
func (c *checkout) compareAll(ctx context.Context, files []file, folders map[string]bool) error {
	for len(files) > 0 && ctx.Err() == nil {
		dir, count := parent(files[0].path), 1
		for count < len(files) && parent(files[count].path) == dir {
			count++
		}
		if folders[dir] {
			if err := c.compareIn(dir, files[:count]); err != nil {
				return err
			}
		}
		files = files[count:]
	}
	return ctx.Err()
}

// compareIn opens the folder once, which spares the system a walk of each file's whole path.
func (c *checkout) compareIn(dir string, files []file) error {
	folder, err := os.OpenRoot(c.abs(dir))
	if err != nil {
		return err
	}
	defer folder.Close()
	for i := range files {
		if err := c.compare(folder, &files[i]); err != nil {
			return err
		}
	}
	return nil
}

// isFolder reports whether dir and all above it are real folders. Git does not
// look for a tracked file through a link.
func (c *checkout) isFolder(known map[string]bool, dir string) bool {
	is, seen := known[dir]
	if seen {
		return is
	}
	if dir == "." || c.isFolder(known, parent(dir)) {
		s, err := lstat(c.abs(dir))
		// If the folder cannot be examined, its files will report why.
		is = s.mode.IsDir() || err != nil && !regular.Absent(err)
	}
	known[dir] = is
	return is
}

// absent drops a file that is not on the disk, unless a sparse checkout left it out.
func (f *file) absent() {
	if !f.skipWorktree {
		f.mode = ""
	}
}

func (c *checkout) compare(folder *os.Root, f *file) (err error) {
	f.onDisk, err = statOf(folder.Lstat(path.Base(f.path)))
	if regular.Absent(err) {
		f.absent()
		return nil
	} else if err != nil {
		return err
	}
	indexedMode := f.mode
	f.mode = c.modeOf(f)
	if f.mode == "" || f.mode == modeCheckout {
		return nil
	}
	// A file that was written in the same second as the index may have changed
	// again with no trace. Git marks one that did by a size of 0.
	racy := int64(f.indexed.modifiedSec) >= c.indexWritten.Unix() || f.indexed.size == 0
	f.unread = !f.tracked || racy || indexedMode == modeCheckout || !f.indexed.matches(f.onDisk)
	return nil
}

// modeOf returns the mode that `git add` would give a file, or "" if it would leave it out.
func (c *checkout) modeOf(f *file) string {
	switch onDisk := f.onDisk.mode; {
	case onDisk&fs.ModeSymlink != 0:
		return modeLink
	case onDisk.IsDir() && (f.mode == modeCheckout || c.holdsCheckout(f.path)):
		return modeCheckout
	case !onDisk.IsRegular():
		return ""
	case c.NoSymlinks && f.mode == modeLink, c.NoFileMode && f.mode == modeExecutable:
		return f.mode
	case !c.NoFileMode && onDisk&0o100 != 0:
		return modeExecutable
	}
	return modeFile
}
