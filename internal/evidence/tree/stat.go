package tree

import (
	"io/fs"
	"strconv"
	"time"
)

// stat is what the file system says of a path.
type stat struct {
	mode     fs.FileMode
	size     int64
	inode    uint64 // 0 where there is none
	modified int64  // Unix nanoseconds
	// changed is the inode's change time, which a program cannot set back.
	// Where there is none, it equals modified.
	changed int64
}

// key changes whenever the file does, once the file has settled.
func (s stat) key() string {
	var key []byte
	for _, n := range []int64{s.size, int64(s.inode), s.modified, s.changed} {
		key = append(strconv.AppendInt(key, n, 16), ':')
	}
	return string(key)
}

// latestChange returns the latest moment at which the change may have been
// made. Some file systems round times down to one or two seconds.
func (s stat) latestChange() time.Time {
	at := time.Unix(0, s.changed)
	if at.Nanosecond() == 0 {
		return at.Add(2 * time.Second)
	}
	return at
}

// settled reports whether any change after now would give the file another key.
func (s stat) settled(now time.Time) bool {
	const clockTick = 100 * time.Millisecond // well above any kernel's
	return s.latestChange().Add(clockTick).Before(now)
}

// matches reports whether the file is as git saw it. Some programs that write
// an index leave out the inode and its time, or the fractions of seconds.
func (i indexStat) matches(s stat) bool {
	sameTime := func(sec, nsec uint32, at int64) bool {
		return sec == uint32(at/1e9) && (nsec == 0 || nsec == uint32(at%1e9))
	}
	if i.size != uint32(s.size) || !sameTime(i.modifiedSec, i.modifiedNsec, s.modified) {
		return false
	}
	if s.inode == 0 {
		return true
	}
	return (i.inode == 0 || i.inode == uint32(s.inode)) && (i.changedSec == 0 || sameTime(i.changedSec, i.changedNsec, s.changed))
}
