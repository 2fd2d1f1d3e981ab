package evidence

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
)

// The ledger is one flat folder, with names made of hashes:
//
//	ROOT.edits            a workspace's latest edits, by every session
//	ROOT.marks            a byte for each edit that a hook set out to record
//	ROOT-SESSION.session  the checks that can decide a session's status
//	ROOT-SESSION.history  its checks with their output; no status depends on it
//	AGENT.trail           where an agent last worked, and in which sessions
//	CALL.start            the code as it was when a command line began
//	TASK.task             a line that is running in the background
//	trees/                the files of each git tree; see package tree
//	lock                  held for every change
//	tally                 a byte per event, so that Sweep need not count them
//	swept                 touched by Sweep
//
// The files that a status depends on are sealed: a line
// with the version and a checksum, a line of JSON, and perhaps more lines.
//
// Version 2 added members to version 1, and codec.go gives each its value in an older file.
const (
	version = 2
	magic   = "byline-evidence"

	editsExt   = ".edits"
	sessionExt = ".session"
	historyExt = ".history"
	trailExt   = ".trail"
	marksExt   = ".marks"
	startExt   = ".start"
	taskExt    = ".task"

	maxFile  = 16 << 20
	lockWait = 2 * time.Second
)

var errDamaged = errors.New("damaged")

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func (l *Ledger) path(name string) string { return filepath.Join(l.dir, name) }

func (l *Ledger) file(root, id, ext string) string {
	if ext == editsExt || ext == marksExt {
		return l.path(digest(root) + ext)
	}
	return l.path(digest(root) + "-" + digest(id) + ext)
}

func checksum(body []byte) string {
	h := fnv.New64a()
	h.Write(body)
	return strconv.FormatUint(h.Sum64(), 16)
}

func seal(path string, head any, lines [][]byte) error {
	body, err := json.Marshal(head)
	if err != nil {
		return err
	}
	body = bytes.Join(append([][]byte{body}, lines...), []byte("\n"))
	return disk.Write(path, fmt.Appendf(nil, "%s %d %s\n%s", magic, version, checksum(body), body))
}

// unseal decodes a sealed file. A missing one leaves head as it is.
func unseal(path string, head decoder) (lines [][]byte, err error) {
	data, err := disk.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	first, body, _ := bytes.Cut(data, []byte("\n"))
	words := strings.Fields(string(first))
	if len(words) > 1 && words[0] == magic {
		found, _ := strconv.Atoi(words[1])
		if err := disk.CheckFormat(path, found, version); err != nil {
			return nil, err
		}
	}
	lines = bytes.Split(body, []byte("\n"))
	if len(words) != 3 || words[2] != checksum(body) {
		return nil, errDamaged
	}
	head.decode(gjson.ParseBytes(lines[0]))
	return lines[1:], nil
}

// invalidate marks a file that missed an update as damaged, which works on a full
// disk too. Left whole, it could vouch for a pass that no longer holds.
func invalidate(path string, cause error) {
	if !errors.Is(cause, disk.ErrNewer) {
		_ = os.Truncate(path, 0) // the caller reports the cause
	}
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func appendTo(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// locked runs change under the ledger's one lock.
func (l *Ledger) locked(change func() error) error {
	if err := disk.Mkdir(l.dir); err != nil {
		return err
	}
	return disk.WithLock(l.path("lock"), lockWait, nil, change)
}
