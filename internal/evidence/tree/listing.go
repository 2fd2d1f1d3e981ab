package tree

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
)

var errListing = errors.New("git listed the files in a form that byline does not know")

// gitIn returns a git command that is bound to the checkout at root. It cannot
// fall through to an enclosing repository, or follow core.worktree elsewhere.
func gitIn(ctx context.Context, root string, args ...string) *exec.Cmd {
	cmd := git.Command(ctx, root, args...)
	cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+root, "GIT_CEILING_DIRECTORIES="+filepath.Dir(root), "GIT_LITERAL_PATHSPECS=1")
	return cmd
}

// list fills c.files with the index's entries and the files that are neither
// tracked nor ignored. This command reads no file's content, so it starts no filter.
func (c *checkout) list(ctx context.Context) error {
	// The time is read first. If the index is then replaced, more files are
	// hashed than need be, and none is missed.
	var listing, complaint strings.Builder
	if info, err := os.Stat(filepath.Join(c.GitDir, "index")); err == nil {
		c.indexWritten = info.ModTime()
		listing.Grow(int(min(3*info.Size(), 64<<20))) // about what git will print, as growing to that is slow
	}
	cmd := gitIn(ctx, c.root, "ls-files", "-z", "-t", "--stage", "--debug", "--cached", "--others", "--exclude-standard")
	cmd.Stdout, cmd.Stderr = &listing, &complaint
	err := cmd.Run()
	if err != nil {
		return git.Explain(ctx, err, complaint.String())
	}
	c.files, err = parseListing(listing.String(), 2*c.newHash().Size())
	return err
}

// indexStat is what git saw of a file when it last hashed it.
type indexStat struct {
	changedSec, changedNsec   uint32
	modifiedSec, modifiedNsec uint32
	inode, size               uint32
}

// parseListing reads entries of two forms, and returns them in git's order:
//
//	? PATH <NUL>
//	H MODE ID STAGE <TAB> PATH <NUL> five lines of numbers
func parseListing(text string, idLength int) ([]file, error) {
	var untracked []file
	tracked := make([]file, 0, strings.Count(text, "\x00"))
	for text != "" {
		entry, rest, ended := strings.Cut(text, "\x00")
		if !ended || len(entry) < len("? x") {
			return nil, errListing
		}
		text = rest
		if entry[0] == '?' {
			// A nested checkout is listed as its folder, with a slash.
			untracked = append(untracked, file{path: strings.TrimSuffix(entry[2:], "/")})
			continue
		}
		facts, path, _ := strings.Cut(entry[2:], "\t")
		if len(facts) != len(modeFile)+idLength+len("  0") || path == "" {
			return nil, errListing
		}
		f := file{path: path, mode: facts[:6], id: facts[7 : 7+idLength], tracked: true, skipWorktree: entry[0] == 'S'}
		var ok bool
		if f.indexed, text, ok = parseIndexStat(text); !ok {
			return nil, errListing
		}
		if conflicted := facts[len(facts)-1] != '0'; conflicted {
			f.indexed = indexStat{}
			if len(tracked) > 0 && tracked[len(tracked)-1].path == path {
				continue
			}
		}
		tracked = append(tracked, f)
	}
	return mergeByPath(tracked, untracked), nil
}

// parseIndexStat reads the lines that --debug adds to an entry, and returns what follows them.
func parseIndexStat(text string) (s indexStat, rest string, ok bool) {
	var unused uint32
	fields := [...]struct {
		label string
		value *uint32
	}{
		{"  ctime: ", &s.changedSec}, {":", &s.changedNsec},
		{"\n  mtime: ", &s.modifiedSec}, {":", &s.modifiedNsec},
		{"\n  dev: ", &unused}, {"\tino: ", &s.inode},
		{"\n  uid: ", &unused}, {"\tgid: ", &unused},
		{"\n  size: ", &s.size},
	}
	for _, field := range fields {
		if text, ok = strings.CutPrefix(text, field.label); !ok {
			return s, "", false
		}
		var number uint32
		for ; text != "" && '0' <= text[0] && text[0] <= '9'; text = text[1:] {
			number = number*10 + uint32(text[0]-'0')
		}
		*field.value = number
	}
	_, rest, ok = strings.Cut(text, "\n")
	return s, rest, ok
}

// mergeByPath adds the untracked files to the tracked ones, which are in order already.
func mergeByPath(tracked, untracked []file) []file {
	slices.SortFunc(untracked, func(a, b file) int { return strings.Compare(a.path, b.path) })
	from := len(tracked) - 1
	all := append(tracked, untracked...)
	for to := len(all) - 1; len(untracked) > 0; to-- {
		if last := len(untracked) - 1; from >= 0 && all[from].path > untracked[last].path {
			all[to] = all[from]
			from--
		} else {
			all[to] = untracked[last]
			untracked = untracked[:last]
		}
	}
	return all
}
