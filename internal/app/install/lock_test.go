package install

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/harness"
)

func TestNothingIsWrittenWhileClaudeCodeHoldsItsLock(t *testing.T) {
	config := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("BYLINE_HOME", filepath.Join(t.TempDir(), "home"))
	t.Setenv("CLAUDE_CONFIG_DIR", config)
	t.Chdir(t.TempDir())
	testbed.Check(os.Mkdir(filepath.Join(config, ".claude.json.lock"), 0o700))
	job := testbed.Must(NewJob(harness.ClaudeCode, User))
	job.Programs = OnPath

	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := job.Apply(impatient); err == nil || !strings.Contains(err.Error(), "is locked by") {
		t.Errorf("got %v, want an error that names the lock", err)
	}
	if files := testbed.Must(os.ReadDir(config)); len(files) != 1 {
		t.Errorf("the folder should hold only the lock, and has %v", files)
	}
}
