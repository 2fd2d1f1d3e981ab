package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// hashes remembers the ids of a checkout's files that its index cannot speak
// for, so that a large untracked file is read once. The file holds a checksum
// on a line of its own, then "KEY PATH <NUL> ID <NUL>" for each.
type hashes struct {
	store *Store
	name  string
	saved map[string]string
	used  map[string]string // what this look found there or added
	added bool
}

const hashesExt = ".hashes"

func (c *checkout) loadHashes() *hashes {
	h := &hashes{store: c.store, name: digest(c.root) + hashesExt, saved: map[string]string{}, used: map[string]string{}}
	checksum, body, _ := strings.Cut(string(c.store.readFile(h.name)), "\n")
	if checksum != digest(body) {
		return h
	}
	for fields := strings.Split(body, "\x00"); len(fields) >= 2; fields = fields[2:] {
		h.saved[fields[0]] = fields[1]
	}
	return h
}

func digest(body string) string {
	sum := sha256.Sum256([]byte(body))
	return hex.EncodeToString(sum[:8])
}

func (h *hashes) get(f *file) (id string, ok bool) {
	key := f.onDisk.key() + " " + f.path
	if id, ok = h.saved[key]; ok {
		h.used[key] = id
	}
	return id, ok
}

func (h *hashes) put(f *file) {
	h.used[f.onDisk.key()+" "+f.path] = f.id
	h.added = true
}

// save keeps only what this look used, so the file follows the checkout's size.
func (h *hashes) save() {
	if !h.added {
		return
	}
	var body strings.Builder
	for key, id := range h.used {
		body.WriteString(key + "\x00" + id + "\x00")
	}
	h.store.writeFile(h.name, []byte(digest(body.String())+"\n"+body.String()))
}
