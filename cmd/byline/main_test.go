package main

import (
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }
