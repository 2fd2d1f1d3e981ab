package tree

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/byline-dev/byline/internal/base/disk"
)

// maxHashed is the size of the largest file that is read. A larger one is known
// by its size and times, so the tree then matches no commit.
const maxHashed = 100 << 20

func (c *checkout) newHash() hash.Hash {
	if c.SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// hashFor returns the hash function that made id.
func hashFor(id string) hash.Hash {
	if len(id) == 2*sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}

func startObject(h hash.Hash, kind string, size int64) {
	h.Reset()
	h.Write([]byte(kind + " " + strconv.FormatInt(size, 10) + "\x00"))
}

func objectID(h hash.Hash, kind string, content []byte) string {
	startObject(h, kind, int64(len(content)))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// standIn returns an id that changes with facts, and that no git object has.
func (c *checkout) standIn(facts string) string {
	return objectID(c.newHash(), "byline", []byte(facts))
}

// changedFile is a file whose bytes are not those of the index's blob.
type changedFile struct {
	*file
	indexedID string
	hasCR     bool
}

// hashChanged gives an id to each file that the index cannot speak for.
func (c *checkout) hashChanged(ctx context.Context) error {
	var unread []*file
	for i := range c.files {
		if c.files[i].unread {
			unread = append(unread, &c.files[i])
		}
	}
	if unread == nil {
		return nil
	}
	known := c.loadHashes()
	defer known.save()
	var pending []*file
	for _, f := range unread {
		if id, ok := known.get(f); ok {
			f.id = id
		} else {
			pending = append(pending, f)
		}
	}
	// Work is kept a batch at a time, so that a look that runs out of time helps the next.
	const batchSize = 2000
	buffer := make([]byte, 64<<10)
	for len(pending) > 0 {
		batch := pending[:min(len(pending), batchSize)]
		pending = pending[len(batch):]
		if err := c.hashBatch(ctx, batch, buffer); err != nil {
			return err
		}
		for _, f := range batch {
			if f.onDisk.settled(c.began) {
				known.put(f)
			}
		}
	}
	return nil
}

func (c *checkout) hashBatch(ctx context.Context, batch []*file, buffer []byte) error {
	var changed []changedFile
	for _, f := range batch {
		indexedID := f.id
		if f.mode == modeLink && f.onDisk.mode&fs.ModeSymlink != 0 {
			target, err := os.Readlink(c.abs(f.path))
			if err != nil {
				return err
			}
			f.id = objectID(c.newHash(), "blob", []byte(filepath.ToSlash(target)))
			continue
		}
		h := c.newHash()
		startObject(h, "blob", f.onDisk.size)
		hasCR, err := c.read(ctx, f, h, buffer)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil: // too large, unreadable, or changing as it is read
			f.id = c.standIn(f.onDisk.key())
		default:
			f.id = hex.EncodeToString(h.Sum(nil))
			if f.id != indexedID && f.mode != modeLink {
				changed = append(changed, changedFile{f, indexedID, hasCR})
			}
		}
	}
	return c.convert(ctx, changed, buffer)
}

var errUnread = errors.New("the file was not read whole")

// read gives a file's bytes to h, and reports whether one is a carriage return.
func (c *checkout) read(ctx context.Context, f *file, h hash.Hash, buffer []byte) (hasCR bool, err error) {
	if f.onDisk.size > maxHashed {
		return false, errUnread
	}
	opened, _, err := disk.Open(c.abs(f.path), math.MaxInt64)
	if err != nil {
		return false, err
	}
	defer opened.Close()
	for left := f.onDisk.size; left > 0; {
		n, err := io.ReadFull(opened, buffer[:min(left, int64(len(buffer)))])
		if err != nil || ctx.Err() != nil {
			return false, errUnread
		}
		h.Write(buffer[:n])
		hasCR = hasCR || bytes.IndexByte(buffer[:n], '\r') >= 0
		left -= int64(n)
	}
	return hasCR, nil
}
