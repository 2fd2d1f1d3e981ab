package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/repair"
	"github.com/byline-dev/byline/internal/base/disk"
)

// probeSize is about what a note and a final answer write.
const probeSize = 512 << 10

// checkDisk writes to the home, and to each folder in it.
func (e *exam) checkDisk(context.Context) {
	if e.home == "" || !e.home.Exists() {
		return
	}
	err := disk.TryWriting(string(e.home), probeSize)
	entries, _ := os.ReadDir(string(e.home))
	for _, entry := range entries {
		if err == nil && entry.IsDir() {
			err = disk.TryWriting(filepath.Join(string(e.home), entry.Name()), 1)
		}
	}
	if err != nil {
		e.unusable = true
		e.add(Fail, "free some space on that disk, or make the folder writable", "the home cannot be written, so notes and final answers are being lost: %v", err)
	}
	e.passIfNoFinding("the home can be written")
}

// checkData reads both databases and every archive, and compares them.
func (e *exam) checkData(ctx context.Context) {
	if e.home == "" || e.unusable || !install.Used(e.home) {
		return
	}
	faults, err := repair.Find(ctx, e.home)
	e.unusable = err != nil || len(faults) > 0
	for _, fault := range faults {
		e.add(Fail, "run `byline repair`", "%s", fault)
	}
	if errors.Is(err, disk.ErrNewer) {
		e.add(Fail, "upgrade byline", "%s", brief(err))
	} else if err != nil {
		e.add(Fail, "make that file readable by you", "the home cannot be read: %s", brief(err))
	}
	e.passIfNoFinding("the journal, the embedded server and the archives are sound, and agree")
}
