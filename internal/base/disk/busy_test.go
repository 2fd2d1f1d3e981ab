package disk

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestOnlyWindowsWaitsForAReader(t *testing.T) {
	for _, c := range []struct {
		system string
		fault  syscall.Errno
		limit  time.Duration
		tries  int
	}{
		{"windows", 5, time.Minute, 4},
		{"windows", 32, time.Minute, 4},
		{"windows", 32, 0, 1},
		{"windows", 2, time.Minute, 1},
		{"linux", 5, time.Minute, 1},
	} {
		tries := 0
		err := whileBusy(c.system, c.limit, func() error {
			if tries++; tries < 4 {
				return &os.LinkError{Op: "rename", Err: c.fault}
			}
			return nil
		})
		if tries != c.tries || (err == nil) != (tries == 4) {
			t.Errorf("%+v: %v after %d tries", c, err, tries)
		}
	}
}
