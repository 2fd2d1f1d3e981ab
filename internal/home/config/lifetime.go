package config

import (
	"math"
	"time"
)

// Lifetime is how long s leaves a closed account on its server.
func (s Server) Lifetime() time.Duration {
	switch s.Teardown {
	case Delete:
		return 0
	case Keep:
		return math.MaxInt64
	}
	return s.Retention
}

// Overdue reports whether s deletes by now an account that closed at a time.
func (s Server) Overdue(closed time.Time) bool {
	return s.Teardown != Keep && time.Since(closed) >= s.Lifetime()
}
