package tree

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/base/disk"
)

// findFiles fills c.files. Each batch that git lists is compared with the disk while git prints the next.
func (c *checkout) findFiles(ctx context.Context) error {
	var batches [][]file
	var comparing errgroup.Group
	comparing.SetLimit(runtime.GOMAXPROCS(0))
	listErr := c.list(ctx, func(batch []file) {
		batches = append(batches, batch)
		comparing.Go(func() error { return c.compareWithIndex(ctx, batch) })
	})
	compareErr := comparing.Wait()
	c.files = inOrder(batches)
	return cmp.Or(listErr, compareErr)
}

// compareWithIndex looks at files on the disk, a run of neighbours at a time. It corrects
// each mode, and marks the files whose content may not be what the index says.
func (c *checkout) compareWithIndex(ctx context.Context, files []file) error {
	folders := map[string]bool{}
	for len(files) > 0 && ctx.Err() == nil {
		dir, count := parent(files[0].path), 1
		for count < len(files) && parent(files[count].path) == dir {
			count++
		}
		neighbours := files[:count]
		files = files[count:]
		if !c.isFolder(folders, dir) {
			for i := range neighbours {
				neighbours[i].absent()
			}
		} else if err := c.compareIn(dir, neighbours); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *checkout) compareIn(dir string, files []file) error {
	opened, err := openFolder(c.abs(dir))
	if err != nil {
		return err
	}
	defer opened.close()
	for i := range files {
		if err := c.compare(opened, &files[i]); err != nil {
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
		is = s.mode.IsDir() || err != nil && !disk.Absent(err)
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

func (c *checkout) compare(in folder, f *file) (err error) {
	f.onDisk, err = in.lstat(path.Base(f.path))
	if disk.Absent(err) {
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
