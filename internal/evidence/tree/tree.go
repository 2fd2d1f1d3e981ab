// Package tree names the code in a checkout by the git tree id that
// `git add -A && git write-tree` would give, and lists the paths that differ
// between two such ids. Open a Store, then call Take or Changes.
//
// It writes nothing into a repository, starts nothing that one configures, and
// keeps no file's content. Git only lists the files. This package compares each
// with what the index says of it, so that no flag or setting can hide a change,
// then hashes those that differ and builds the tree objects itself.
package tree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
)

// ErrNoCheckout is a folder that is not the top of a git checkout.
var ErrNoCheckout = errors.New("it is not a git checkout")

// Store is a folder of tree objects, which hold names and hashes, and of the
// hashes of files that were read before. All of it can be deleted at any time.
type Store struct {
	dir     string
	objects map[string][]byte // the tree objects that this process has built or read
}

// Open touches nothing. The folder is made at the first write, if its parent exists.
func Open(dir string) *Store {
	// The format's version is the name of a folder, so no release meets another's files.
	return &Store{dir: filepath.Join(dir, "v1"), objects: map[string][]byte{}}
}

// Tree is a checkout's files at one moment.
type Tree struct {
	ID string

	root  string
	files []file // in git's order
}

// The modes of a tree's entries.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeCheckout   = "160000" // a submodule or a nested checkout
	modeFolder     = "40000"
)

// file is one path of a checkout. It starts as what the index says, and is
// then corrected from the disk.
type file struct {
	path string // from the top, with slashes
	mode string // empty once the file is found to be gone
	id   string

	tracked      bool
	skipWorktree bool
	indexed      indexStat
	onDisk       stat
	unread       bool // its content must be hashed
}

// Take looks at the checkout whose top is root. It works even when the store
// cannot be written, but Changes in a later process may then not know the tree.
func (s *Store) Take(ctx context.Context, root string) (*Tree, error) {
	layout, ok := git.LayoutOf(root)
	if !ok {
		return nil, ErrNoCheckout
	}
	type outcome struct {
		tree *Tree
		err  error
	}
	// A file system that hangs must not hold the caller past its deadline, so
	// the work has its own goroutine and shares no map with the caller.
	own := &Store{dir: s.dir, objects: map[string][]byte{}}
	done := make(chan outcome, 1)
	go func() {
		t, err := own.take(ctx, root, layout, 0)
		done <- outcome{t, err}
	}()
	var result outcome
	select {
	case result = <-done:
	case <-ctx.Done():
		select {
		case result = <-done:
		case <-time.After(saveWait):
			return nil, ctx.Err()
		}
	}
	for id, object := range own.objects {
		s.objects[id] = object
	}
	return result.tree, result.err
}

// saveWait lets a look that ran out of time save the hashes that it has, so
// that the next one gets further.
const saveWait = 200 * time.Millisecond

// checkout is one look at one checkout.
type checkout struct {
	git.Layout
	store *Store
	root  string
	depth int // how many checkouts enclose it

	began        time.Time
	indexWritten time.Time
	files        []file
}

func (s *Store) take(ctx context.Context, root string, layout git.Layout, depth int) (*Tree, error) {
	c := &checkout{Layout: layout, store: s, root: root, depth: depth, began: time.Now()}
	for _, step := range []func(context.Context) error{c.findFiles, c.hashChanged, c.takeNested} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	files := slices.DeleteFunc(c.files, func(f file) bool { return f.mode == "" })
	id := s.build(c.newHash(), files, "")
	s.save(ctx, id)
	return &Tree{ID: id, root: root, files: files}, nil
}

func (c *checkout) abs(path string) string {
	return c.root + string(filepath.Separator) + filepath.FromSlash(path)
}

func (t *Tree) search(path string) (int, bool) {
	return slices.BinarySearchFunc(t.files, path, func(f file, path string) int { return strings.Compare(f.path, path) })
}

// Untracked reports whether path is in the tree but not in git's index.
func (t *Tree) Untracked(path string) bool {
	i, found := t.search(path)
	return found && !t.files[i].tracked
}

// Content names a file's content and mode as a Change does, or is "" if the tree lacks it.
func (t *Tree) Content(path string) string {
	i, found := t.search(path)
	if !found {
		return ""
	}
	return t.files[i].mode + t.files[i].id
}

// Covers reports whether a change at path would change the tree: it is one of
// the tree's files, lies in a nested checkout, or is a folder that holds code.
// A folder with only dot files, such as .gitkeep, holds none.
func (t *Tree) Covers(path string) bool {
	for above := path; above != "."; above = parent(above) {
		if _, found := t.search(above); found {
			return true
		}
	}
	prefix := path + "/"
	if path == "." {
		prefix = ""
	}
	i, _ := t.search(prefix)
	for _, f := range t.files[i:] {
		if !strings.HasPrefix(f.path, prefix) {
			break
		}
		if f.path[strings.LastIndexByte(f.path, '/')+1] != '.' {
			return true
		}
	}
	return false
}

// Without returns the id of a tree that lacks some of t's files.
func (s *Store) Without(ctx context.Context, t *Tree, omit func(path string) bool) string {
	files := slices.DeleteFunc(slices.Clone(t.files), func(f file) bool { return omit(f.path) })
	id := s.build(hashFor(t.ID), files, "")
	s.save(ctx, id)
	return id
}

// parent returns the folder of a path, or "." at the top.
func parent(path string) string {
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		return path[:i]
	}
	return "."
}
