package main

import (
	"testing"

	"github.com/byline-dev/byline/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }
