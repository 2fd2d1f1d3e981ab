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

// Upgrades is the history of a file format. The first function turns a file of
// version 1 into one of version 2, and so on; a format with none is at version 1.
//
// A file is upgraded in memory each time that it is read, and is stored in the
// new version only when it is next written. So a reader needs no lock, and a
// kill cannot leave a file between two versions.
type Upgrades []func(data []byte) ([]byte, error)

// Version returns the version in which files are written.
func (u Upgrades) Version() int { return len(u) + 1 }

// Apply returns a file of the version found as the current version would hold
// it. A file that names no version is returned as it is, for its decoder to judge.
func (u Upgrades) Apply(what string, found int, data []byte) ([]byte, error) {
	if err := CheckFormat(what, found, u.Version()); err != nil {
		return nil, err
	}
	for version := found; 0 < version && version < u.Version(); version++ {
		var err error
		if data, err = u[version-1](data); err != nil {
			return nil, fmt.Errorf("cannot upgrade %s from format %d: %w", what, version, err)
		}
	}
	return data, nil
}
