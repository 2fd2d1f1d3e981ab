package tree

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
)

const (
	objectExt = ".tree"   // a git tree object, uncompressed and without its header
	commitExt = ".commit" // the id of that commit's tree

	maxStoredFile = 256 << 20
)

// build makes the tree object of the files below prefix, and returns its id.
func (s *Store) build(h hash.Hash, files []file, prefix string) string {
	var object []byte
	for len(files) > 0 {
		name, _, inFolder := strings.Cut(files[0].path[len(prefix):], "/")
		mode, id, count := files[0].mode, files[0].id, 1
		if inFolder {
			folder := files[0].path[:len(prefix)+len(name)+1]
			for count < len(files) && strings.HasPrefix(files[count].path, folder) {
				count++
			}
			mode, id = modeFolder, s.build(h, files[:count], folder)
		}
		object = append(append(object, mode...), ' ')
		object = append(append(object, name...), 0)
		object, _ = hex.AppendDecode(object, []byte(id)) // ids come from git or from a hash
		files = files[count:]
	}
	id := objectID(h, "tree", object)
	s.objects[id] = object
	return id
}

// entry is one name in a tree object.
type entry struct{ mode, name, id string }

// parseObject returns the entries of a tree object, as far as it is well formed.
func parseObject(object []byte, idLength int) (entries []entry) {
	for {
		head, rest, _ := bytes.Cut(object, []byte{0})
		mode, name, ok := strings.Cut(string(head), " ")
		if !ok || len(rest) < idLength/2 {
			return entries
		}
		// Old versions of git wrote a folder's mode with a leading zero.
		entries = append(entries, entry{strings.TrimPrefix(mode, "0"), name, hex.EncodeToString(rest[:idLength/2])})
		object = rest[idLength/2:]
	}
}

// save stores a tree that was just built. A folder is stored after all that it
// holds, so one that is there already needs no more work.
func (s *Store) save(ctx context.Context, id string) bool {
	if _, err := os.Stat(filepath.Join(s.dir, id+objectExt)); err == nil {
		return true
	}
	for _, e := range parseObject(s.objects[id], len(id)) {
		if e.mode == modeFolder && !s.save(ctx, e.id) {
			return false
		}
	}
	return ctx.Err() == nil && s.writeFile(id+objectExt, s.objects[id])
}

// object returns a tree object from the store or else from the repository at root.
func (s *Store) object(ctx context.Context, root, id string) ([]byte, error) {
	if object, ok := s.objects[id]; ok {
		return object, nil
	}
	if !isID(id) {
		return nil, fmt.Errorf("%q is not a tree id", id)
	}
	object := s.readFile(id + objectExt)
	if objectID(hashFor(id), "tree", object) != id {
		var err error
		if object, err = git.Output(ctx, root, "cat-file", "tree", id); err != nil {
			return nil, fmt.Errorf("cannot read tree %s: %w", id, err)
		}
		s.writeFile(id+objectExt, object)
	}
	s.objects[id] = object
	return object, nil
}

// OfCommit returns the tree of the commit with a full id, in the repository at root.
func (s *Store) OfCommit(ctx context.Context, root, commit string) (string, error) {
	if !isID(commit) {
		return "", fmt.Errorf("%q is not a commit id", commit)
	}
	if id := string(s.readFile(commit + commitExt)); isID(id) {
		return id, nil
	}
	out, err := git.Output(ctx, root, "rev-parse", "--verify", commit+"^{tree}")
	if err != nil {
		return "", err
	}
	id := strings.TrimSpace(string(out))
	s.writeFile(commit+commitExt, []byte(id))
	return id, nil
}

func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// readFile returns nil for a file that is missing or unreadable.
func (s *Store) readFile(name string) []byte {
	data, _ := disk.Read(filepath.Join(s.dir, name), maxStoredFile)
	return data
}

// writeFile reports whether it worked. No tree id depends on the store, so a
// home that is full or read-only is no reason to stop.
func (s *Store) writeFile(name string, data []byte) bool {
	path := filepath.Join(s.dir, name)
	err := disk.Write(path, data)
	if errors.Is(err, fs.ErrNotExist) && disk.Mkdir(filepath.Dir(s.dir)) == nil && disk.Mkdir(s.dir) == nil {
		err = disk.Write(path, data)
	}
	return err == nil
}
