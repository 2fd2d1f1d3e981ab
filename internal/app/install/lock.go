package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/byline-dev/byline/internal/base/process"
)

const (
	lockStale = 10 * time.Second // a holder touches its lock more often than this
	lockWait  = 15 * time.Second
)

// lock takes the lock that Claude Code holds while it reads and rewrites file:
// a folder beside it, as npm's proper-lockfile makes.
func lock(ctx context.Context, file string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	path := file + ".lock"
	for {
		err := os.Mkdir(path, 0o700)
		if err == nil {
			return func() { os.Remove(path) }, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("cannot change %s: %w", file, err)
		}
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > lockStale {
			os.Remove(path)
		}
		if process.Sleep(ctx, 25*time.Millisecond) != nil {
			return nil, fmt.Errorf("%s is locked by %s: try again, or remove the lock if Claude Code is not running", file, path)
		}
	}
}
