package git

import (
	"bufio"
	"bytes"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

const (
	maxSymbolic = 5 // git's own limit on a chain of symbolic refs
	maxPacked   = 256 << 20
)

// head follows HEAD to a branch and a commit.
func (r location) head() (branch, commit string) {
	if has(r.common, "reftable") {
		return r.reftableHead()
	}
	text, _ := pointer(filepath.Join(r.gitDir, "HEAD"))
	for range maxSymbolic {
		ref, symbolic := strings.CutPrefix(text, "ref:")
		if !symbolic {
			return branch, objectID(text)
		}
		name, ok := strings.CutPrefix(strings.TrimSpace(ref), "refs/heads/")
		if !ok || !validBranch(name) {
			return "", ""
		}
		branch = name
		ref = "refs/heads/" + name
		var err error
		// A packed ref is out of date if a loose one exists, even an unreadable one.
		if text, err = pointer(filepath.Join(r.common, ref)); disk.Absent(err) {
			return branch, packed(filepath.Join(r.common, "packed-refs"), ref)
		}
	}
	return "", ""
}

// validBranch keeps a name inside refs/heads. It also refuses ".invalid",
// which is all that HEAD says in a reftable repository.
func validBranch(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r)
	})
}

// objectID returns text if it is a SHA-1 or SHA-256 name.
func objectID(text string) string {
	if len(text) != 40 && len(text) != 64 || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return text
}

func packed(path, ref string) string {
	f, _, err := disk.Open(path, maxPacked)
	if err != nil {
		return ""
	}
	defer f.Close()
	sorted := false
	for lines := bufio.NewScanner(f); lines.Scan(); {
		switch id, name, _ := bytes.Cut(lines.Bytes(), []byte(" ")); {
		case string(id) == "#":
			sorted = bytes.Contains(name, []byte(" sorted"))
		case string(name) == ref:
			return objectID(string(id))
		case sorted && string(name) > ref:
			return ""
		}
	}
	return ""
}
