//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/dev/release"
)

// emulated takes the place of a program. byline starts its programs by name, from its own
// folder, so they all run under qemu without any change to the kernel's binfmt_misc.
const emulated = "#!/bin/sh\nexec qemu-aarch64 \"$0.arm64\" \"$@\"\n"

// demoVerdicts are lines of the demo that need the hook, the MCP server and the journal to work.
var demoVerdicts = []string{"so that claim is contradicted", "the tests passed on this code", "byline refused a forged stamp"}

// demoOnARM runs the demo from the arm64 Linux archive, under qemu-user.
func (g *gate) demoOnARM(ctx context.Context) error {
	user, err := g.newUser()
	if err != nil {
		return err
	}
	folder, err := g.unpack(ctx, release.Platform{OS: "linux", Arch: "arm64"}, user.dir)
	if err != nil {
		return err
	}
	for _, program := range programs {
		path := filepath.Join(folder, program)
		if err := os.Rename(path, path+".arm64"); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(emulated), 0o700); err != nil {
			return err
		}
	}
	user.env = append(user.env, "PATH="+os.Getenv("PATH"), "TMPDIR="+user.dir)
	story, err := user.run(ctx, filepath.Join(folder, "byline"), "demo")
	if err != nil {
		return fmt.Errorf("%w%s", err, story)
	}
	for _, verdict := range demoVerdicts {
		if !strings.Contains(story, verdict) {
			return fmt.Errorf("the demo does not say %q:\n%s", verdict, story)
		}
	}
	return nil
}
