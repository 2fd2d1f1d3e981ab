//go:build bench

// Package bench measures whole processes, each figure as a ratio within one run.
package bench

import (
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }
