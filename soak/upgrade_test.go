//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// install replaces the binaries as a package manager would.
func (w *world) install(from string) {
	testbed.Check(os.MkdirAll(w.bin, 0o700))
	for _, name := range []string{"byline", "byline-hook"} {
		testbed.Check(disk.WriteSync(filepath.Join(w.bin, name), testbed.Must(os.ReadFile(filepath.Join(from, name))), 0o700))
	}
}

// upgrade ends every session and installs the binaries under test.
func (w *world) upgrade() {
	for _, s := range w.sessions {
		s.end(false)
	}
	w.install(testbed.Bin)
	w.upgraded = true
}

func (w *world) configure() {
	const server = "[[server]]\nurl = %q\ndirs = [%q]\ninvite_code = 'soak'\noperator = 'soak'\nteam = true\nteardown = 'deactivate'\n"
	w.Config(fmt.Sprintf(server, w.proxy.URL, w.servers[1].dir) + w.source.Table())
}
