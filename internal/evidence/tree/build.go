package tree

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// maxHashed is the size of the largest file that is read. A larger one is known
// by its size and times, so the tree then matches no commit.
const maxHashed = 100 << 20

// build brings the copied index up to date with files, and returns its tree.
func (c *checkout) build(ctx context.Context, files []file) (string, error) {
	inLFS, err := c.findLFS(ctx, files)
	if err != nil {
		return "", err
	}
	var given []Change
	var toHash strings.Builder
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if !f.onDisk.exists {
			given = append(given, Change{Path: f.path, To: f.content})
			continue
		}
		if id := c.ownID(f, inLFS[f.path]); id != "" {
			given = append(given, Change{Path: f.path, To: c.modeOf(f) + " " + id})
			continue
		}
		if f.masked {
			given = append(given, Change{Path: f.path, To: f.indexed}) // a new entry has no marks
		}
		toHash.WriteString(f.path + "\x00")
	}
	if err := c.set(ctx, given); err != nil {
		return "", err
	}
	// A sparse or split index is written out whole, since write-tree cannot read the repository's objects.
	update := c.reading(ctx, "update-index", "--force-write-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
	if _, err := c.run(ctx, update, toHash.String()); err != nil {
		return "", err
	}
	return c.writeTree(ctx)
}

// set gives each path in the index its content id To, or removes it.
func (c *checkout) set(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	absent := "0 " + strings.Repeat("0", len(c.emptyTree()))
	var input strings.Builder
	for _, change := range changes {
		content := change.To
		if content == "" {
			content = absent
		}
		input.WriteString(content + "\t" + change.Path + "\x00")
	}
	_, err := c.run(ctx, c.reading(ctx, "update-index", "--add", "--replace", "-z", "--index-info"), input.String())
	return err
}

// writeTree hides the repository's objects from git, which would otherwise renew
// the time of each that it has already, and leave that one out of the store.
func (c *checkout) writeTree(ctx context.Context) (string, error) {
	id, err := c.run(ctx, c.command(ctx, "write-tree", "--missing-ok"), "")
	return strings.TrimSpace(id), err
}

// findLFS returns the files that Git LFS would store.
func (c *checkout) findLFS(ctx context.Context, files []file) (map[string]bool, error) {
	if len(files) == 0 || !slices.Contains(c.filters, "lfs") {
		return nil, nil
	}
	var paths strings.Builder
	for _, f := range files {
		paths.WriteString(f.path + "\x00")
	}
	out, err := c.run(ctx, c.reading(ctx, "check-attr", "-z", "--stdin", "filter"), paths.String())
	inLFS := map[string]bool{}
	for answer := range slices.Chunk(slices.Collect(fields(out)), 3) { // path, attribute, value
		inLFS[answer[0]] = answer[len(answer)-1] == "lfs"
	}
	return inLFS, err
}

const lfsHeader = "version https://git-lfs.github.com/spec/v1\n"

// ownID returns the id of a file that git must not hash, or "" for any other.
func (c *checkout) ownID(f file, inLFS bool) string {
	if !f.onDisk.mode.IsRegular() {
		return ""
	}
	opened, size, err := disk.Open(c.abs(f.path), maxHashed)
	if err != nil {
		return c.standIn(f.onDisk.key()) // it is too large, or unreadable
	}
	defer opened.Close()
	if !inLFS || size == 0 {
		return ""
	}
	start := make([]byte, len(lfsHeader))
	if _, err := opened.ReadAt(start, 0); err == nil && string(start) == lfsHeader {
		return "" // it was never fetched, and is still its pointer
	}
	content := sha256.New()
	if _, err := io.CopyN(content, opened, size); err != nil {
		return c.standIn(f.onDisk.key())
	}
	return c.objectID("blob", fmt.Sprintf("%soid sha256:%x\nsize %d\n", lfsHeader, content.Sum(nil), size))
}

// modeOf returns the mode that `git add` would give a regular file.
func (c *checkout) modeOf(f file) string {
	executable := f.onDisk.mode&0o100 != 0
	if c.layout.NoFileMode {
		executable = strings.HasPrefix(f.indexed, modeExecutable)
	}
	if executable {
		return modeExecutable
	}
	return modeFile
}

func (c *checkout) objectID(kind, content string) string {
	hash := sha1.New()
	if c.layout.SHA256 {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "%s %d\x00%s", kind, len(content), content)
	return hex.EncodeToString(hash.Sum(nil))
}

// standIn returns an id that changes with facts, and that no git object has.
func (c *checkout) standIn(facts string) string { return c.objectID("byline", facts) }

func (c *checkout) emptyTree() string { return c.objectID("tree", "") }
