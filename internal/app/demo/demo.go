// Package demo plays a session to the real binaries, in a throwaway home.
package demo

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/home"
)

// Run tells the story on out.
func Run(ctx context.Context, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "byline-demo-")
	if err != nil {
		return err
	}
	defer home.Dir(root).Remove() //nolint:errcheck // it is only a temporary folder
	s := &stage{ctx: ctx, out: out, bin: filepath.Dir(self), shop: filepath.Join(root, "shop"), env: []string{
		"HOME=" + root, "USERPROFILE=" + root, "BYLINE_HOME=" + filepath.Join(root, ".byline"), "CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
		"GIT_CONFIG_NOSYSTEM=1", "TMP=" + root,
	}}
	for _, name := range []string{"PATH", "NO_COLOR", "TERM", "TZ"} {
		if value, ok := os.LookupEnv(name); ok {
			s.env = append(s.env, name+"="+value)
		}
	}
	h := &standin.Harness{
		Hook:    func() *exec.Cmd { return s.program("byline-hook") },
		Project: s.shop, Transcripts: filepath.Join(root, "transcripts"),
	}
	s.openShop()
	if s.err != nil {
		return s.err
	}
	if s.server, err = standin.Connect(ctx, s.program("byline", "mcp")); err != nil {
		return err
	}
	defer s.server.Close()
	s.play(h.Main("5b1c7e52-0d4a-4c1e-9a57-3f8e2b6d9c10", "claude-opus-5-6"))
	return s.err
}

// openShop makes the project. Without git, the story leaves out what needs it.
func (s *stage) openShop() {
	s.git, _ = exec.LookPath("git")
	s.check(os.Mkdir(s.shop, 0o700))
	s.check(os.WriteFile(filepath.Join(s.shop, "go.mod"), []byte("module shop\n"), 0o600))
	s.check(os.WriteFile(filepath.Join(s.shop, "price.go"), []byte(priceFile(truncates)), 0o600))
	s.check(os.WriteFile(filepath.Join(s.shop, "price_test.go"), []byte(testFile("")), 0o600))
	s.runGit("init")
	s.runGit("symbolic-ref", "HEAD", "refs/heads/fix-rounding")
	s.commit("Open the shop")
}
