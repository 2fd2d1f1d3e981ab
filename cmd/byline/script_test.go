package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			bed := testbed.New(t)
			env.Vars = append(bed.Env, "WORK="+env.WorkDir, "TMPDIR="+bed.Root, "TZ=UTC", "PATH="+testbed.Bin+string(filepath.ListSeparator)+"/usr/bin:/bin")
			return os.MkdirAll(bed.UserHome, 0o700)
		},
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no summary or no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(rootCommand())
}
