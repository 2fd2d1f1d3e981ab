//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// install replaces the binaries as a package manager would, under whatever is running.
func (w *world) install(from string) {
	testbed.Check(os.MkdirAll(w.bin, 0o700))
	for _, name := range []string{"byline", "byline-hook"} {
		testbed.Check(disk.WriteSync(filepath.Join(w.bin, name), testbed.Must(os.ReadFile(filepath.Join(from, name))), 0o700))
	}
}

// configure writes the config. The last release would refuse that of the newer
// features, so they begin only when none of its processes is left.
func (w *world) configure(newerFeatures bool) {
	config := fmt.Sprintf("[[server]]\nurl = %q\ndirs = [%q]\ninvite_code = 'soak'\n", w.proxy.URL, w.servers[1].dir)
	if newerFeatures {
		config += "operator = 'soak'\nteam = true\nteardown = 'deactivate'\n" + w.source.Table()
	}
	w.Config(config)
	w.newerFeatures = newerFeatures
}
