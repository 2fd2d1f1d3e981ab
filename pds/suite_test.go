package pds_test

import (
	"testing"

	"github.com/byline-dev/byline/internal/dev/pdstest"
)

func TestAgainstTheEmbeddedServer(t *testing.T) { pdstest.Run(t, pdstest.Embedded(t)) }
