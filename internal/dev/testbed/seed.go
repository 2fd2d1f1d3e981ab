package testbed

import (
	"flag"
	"strconv"
	"testing"
)

// Seeded is the TestMain of a package with property tests. It fixes their seed
// and their number of checks; -rapid.seed and -rapid.checks still override both.
func Seeded(m *testing.M, checks int) {
	Check(flag.Set("rapid.seed", "1"))
	Check(flag.Set("rapid.checks", strconv.Itoa(checks)))
	Check(flag.Set("rapid.nofailfile", "true"))
	m.Run()
}
