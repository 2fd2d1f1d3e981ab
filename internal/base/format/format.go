// Package format holds the rule shared by everything byline stores: each
// format carries a version, and a newer one is refused and left untouched.
package format

import (
	"errors"
	"fmt"
)

// ErrNewer marks data that a later release wrote.
var ErrNewer = errors.New("written by a newer byline")

// Check returns an error wrapping ErrNewer if found is past supported.
func Check(what string, found, supported int) error {
	if found <= supported {
		return nil
	}
	return fmt.Errorf("%s was %w (format %d; this one reads up to %d) and is left untouched: upgrade byline and restart Claude Code",
		what, ErrNewer, found, supported)
}
