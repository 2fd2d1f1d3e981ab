package disk

import (
	"errors"
	"fmt"
)

// ErrNewer marks data that a later release wrote.
var ErrNewer = errors.New("written by a newer byline")

// CheckFormat returns an error wrapping ErrNewer if found is past supported.
func CheckFormat(what string, found, supported int) error {
	if found <= supported {
		return nil
	}
	return fmt.Errorf("%s was %w (format %d; this one reads up to %d) and is left untouched: upgrade byline and restart Claude Code, or whichever harness runs it",
		what, ErrNewer, found, supported)
}
