// Package adapters finds a harness's adapter by its name.
package adapters

import (
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/claudecode"
)

// All returns every adapter, the default one first.
func All() []harness.Adapter {
	return []harness.Adapter{claudecode.Adapter{}}
}

// Default returns the adapter for what names no harness: the files, records and
// hook commands of a byline that knew only one.
func Default() harness.Adapter { return All()[0] }

// Find returns the named adapter, or the default one for an empty name.
func Find(name harness.Name) (harness.Adapter, error) {
	var names []string
	for _, adapter := range All() {
		if name == adapter.Name() || name == "" {
			return adapter, nil
		}
		names = append(names, string(adapter.Name()))
	}
	return nil, fmt.Errorf("unknown harness %.40q: want one of %s", name, strings.Join(names, ", "))
}
