package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

// Most looks find a checkout as the last one left it. They need not have git
// read the changed files again, nor write a whole index twice.

// fingerprint changes whenever the tree does, once its files have settled.
func fingerprint(listed listing, files []file) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", listed.config)
	hash.Write([]byte(listed.entries))
	for _, f := range files {
		fmt.Fprintf(hash, "%q %s %s\n", f.path, f.onDisk.key(), f.content)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// settled reports whether any change to files after a time would give them another fingerprint.
func settled(files []file, at time.Time) bool {
	return !slices.ContainsFunc(files, func(f file) bool { return !f.onDisk.settled(at) })
}

// latestPath names a file that holds a fingerprint, a space and its tree's id.
func (c *checkout) latestPath() string {
	name := sha256.Sum256([]byte(c.root))
	return filepath.Join(c.dir, latestFolder, hex.EncodeToString(name[:8]))
}

// recall returns the last tree of the checkout if it had this fingerprint, or else "".
func (c *checkout) recall(fingerprint string) string {
	const maxSize = 256
	latest, _ := disk.Read(c.latestPath(), maxSize)
	id, same := strings.CutPrefix(string(latest), fingerprint+" ")
	if !same || !isID(id) {
		return ""
	}
	return id
}

func (c *checkout) remember(fingerprint, id string) {
	_ = disk.Write(c.latestPath(), []byte(fingerprint+" "+id)) // without it, the next look is only slower
}
