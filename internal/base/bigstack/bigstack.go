// Package bigstack grows the main stack once, before other packages start up.
// Each growth from deep in a call faults in the tables of every function on
// the stack, which a process as short as the hook notices: by itself, this
// package takes about 3% off a stamp and off a recorded check.
package bigstack

// The package imports nothing, so that it is among the first to be initialised.
func init() { grow(false, 0) }

// grow has a large frame that it never touches.
//
//go:noinline
func grow(touch bool, i int) byte {
	if !touch {
		return 0
	}
	var frame [24 << 10]byte
	return frame[i]
}
