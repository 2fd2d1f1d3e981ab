package testbed

import (
	"os"
	"path/filepath"
	"syscall"
)

// CopyPrograms puts both binaries in a folder under Root, and returns its path.
func (b *Bed) CopyPrograms(folder string) string {
	folder = filepath.Join(b.Root, folder)
	Check(os.MkdirAll(folder, 0o700))
	// A fork by a parallel test would hold the copy open, and running it would fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, program := range []string{Program("byline"), Program("byline-hook")} {
		Check(os.WriteFile(filepath.Join(folder, filepath.Base(program)), Must(os.ReadFile(program)), 0o700))
	}
	return folder
}
