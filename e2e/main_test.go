//go:build e2e

// Package e2e tests the real binaries against their real peers.
package e2e

import (
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }
