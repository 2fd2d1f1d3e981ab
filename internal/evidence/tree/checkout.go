package tree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
)

// checkout runs git on a checkout, with an index and an object folder of its own.
type checkout struct {
	store   *Store
	root    string
	layout  git.Layout
	dir     string   // the store's folder that is written
	scratch string   // holds the index, until close
	filters []string // the names of the configured filters, once they are read
}

// overrides keep a repository's config from hiding a change, and git from writing beside the index.
var overrides = []string{
	"core.trustctime=true",
	"core.checkStat=default",
	"core.ignoreStat=false",
	"core.splitIndex=false",
	"core.untrackedCache=false",
	"index.sparse=false",
	"core.sharedRepository=0600",
	// The index is thrown away, and the objects can be made again.
	"index.skipHash=true",
	"core.fsync=none",
}

func (s *Store) open(root string) (*checkout, error) {
	layout, ok := git.LayoutOf(root)
	if !ok {
		return nil, ErrNoCheckout
	}
	dir, scratch, err := s.writable()
	if err != nil {
		return nil, err
	}
	return &checkout{store: s, root: root, layout: layout, dir: dir, scratch: scratch}, nil
}

func (c *checkout) close() { _ = os.RemoveAll(c.scratch) }

func (c *checkout) abs(path string) string { return filepath.Join(c.root, filepath.FromSlash(path)) }

func (c *checkout) index() string { return filepath.Join(c.scratch, "index") }

// copyIndex keeps the index's time, by which git knows the files that may have
// changed again in the second that it saw them.
func (c *checkout) copyIndex() error {
	original, _, err := disk.Open(filepath.Join(c.layout.GitDir, "index"), math.MaxInt64)
	if err != nil {
		return unlessAbsent(err)
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(c.index(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, original)
	if err := errors.Join(err, copied.Close()); err != nil {
		return err
	}
	return os.Chtimes(c.index(), info.ModTime(), info.ModTime())
}

// readFilters finds the filters that later commands must not start. It returns all of git's config.
func (c *checkout) readFilters(ctx context.Context) (string, error) {
	config, err := git.Run(ctx, gitIn(ctx, c.root, "config", "--list", "-z"))
	if err != nil {
		return "", err
	}
	for setting := range fields(string(config)) {
		key, _, _ := strings.Cut(setting, "\n")
		name, isFilter := strings.CutPrefix(key[:max(0, strings.LastIndexByte(key, '.'))], "filter.")
		if !isFilter || slices.Contains(c.filters, name) {
			continue
		}
		if strings.Contains(name, "=") {
			return "", fmt.Errorf("git's filter %q cannot be turned off, because of the = in its name", name)
		}
		c.filters = append(c.filters, name)
	}
	return string(config), nil
}

// gitIn returns a git command that is bound to the checkout at root. It cannot
// fall through to an enclosing repository, or follow core.worktree elsewhere.
func gitIn(ctx context.Context, root string, args ...string) *exec.Cmd {
	cmd := git.Command(ctx, root, args...)
	cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+root, "GIT_CEILING_DIRECTORIES="+filepath.Dir(root), "GIT_LITERAL_PATHSPECS=1")
	return cmd
}

// command returns a git command that sees only the store's objects.
func (c *checkout) command(ctx context.Context, args ...string) *exec.Cmd {
	var options []string
	for _, setting := range overrides {
		options = append(options, "-c", setting)
	}
	for _, name := range c.filters {
		for _, setting := range []string{"clean=", "process=", "required=false"} {
			options = append(options, "-c", "filter."+name+"."+setting)
		}
	}
	cmd := gitIn(ctx, c.root, append(options, args...)...)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index(), "GIT_OBJECT_DIRECTORY="+filepath.Join(c.dir, objectsFolder))
	return cmd
}

// reading returns a git command that can also read the repository's objects.
func (c *checkout) reading(ctx context.Context, args ...string) *exec.Cmd {
	folders := quote(filepath.Join(c.layout.Common, "objects"))
	if kept := filepath.Join(c.store.dir, versionFolder); kept != c.dir && isFolder(kept) {
		folders += string(os.PathListSeparator) + quote(filepath.Join(kept, objectsFolder))
	}
	cmd := c.command(ctx, args...)
	cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+folders)
	return cmd
}

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

// run runs a command with input, and returns what it printed.
func (c *checkout) run(ctx context.Context, cmd *exec.Cmd, input string) (string, error) {
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := git.Run(ctx, cmd)
	var refusal *git.Error
	if errors.As(err, &refusal) && c.blamesAnObject(refusal.Stderr) {
		// A power cut can leave an empty object, and git never writes one again that is there.
		err = errors.Join(err, forget(c.dir))
	}
	return string(out), err
}

func (c *checkout) blamesAnObject(complaint string) bool {
	damaged := strings.Contains(complaint, " is empty") || strings.Contains(complaint, " is corrupt")
	return damaged && strings.Contains(complaint, filepath.Join(c.dir, objectsFolder))
}
