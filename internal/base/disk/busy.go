package disk

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// busyWait is how long a file that another process has open is waited for.
const busyWait = time.Second

// Rename is os.Rename. Windows refuses to replace a file while any process has it
// open, so there it waits for the reader, which is soon done.
func Rename(from, to string) error {
	return whileBusy(runtime.GOOS, busyWait, func() error { return os.Rename(from, to) })
}

// whileBusy tries again until the file is free or the limit has passed.
func whileBusy(system string, limit time.Duration, try func() error) error {
	began := time.Now()
	for pause := time.Millisecond; ; pause *= 2 {
		err := try()
		if !isBusy(system, err) || time.Since(began)+pause > limit {
			return err
		}
		time.Sleep(pause)
	}
}

func isBusy(system string, err error) bool {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	return system == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
}
