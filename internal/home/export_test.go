package home

// The tests are in package home_test, because the test bed imports this one.
const (
	MaxLog           = maxLog
	MaxLogValue      = maxLogValue
	CallLifetime     = callLifetime
	AbandonedLockAge = abandonedLockAge
)

var SpoolPath = spoolPath
