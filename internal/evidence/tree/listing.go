package tree

import (
	"bufio"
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

// list gives use the index's entries and the files that are neither tracked nor
// ignored, a batch at a time. This command reads no file's content, so it starts no filter.
func (c *checkout) list(ctx context.Context, use func([]file)) error {
	// The time is read first. If the index is then replaced, more files are
	// hashed than need be, and none is missed.
	if info, err := os.Stat(filepath.Join(c.GitDir, "index")); err == nil {
		c.indexWritten = info.ModTime()
	}
	const batchBytes = 32 << 10 // about 150 files
	parser := &listing{idLength: 2 * c.newHash().Size(), use: use}
	printed := bufio.NewWriterSize(parser, batchBytes)
	var complaint strings.Builder
	cmd := gitIn(ctx, c.root, "ls-files", "-z", "-t", "--stage", "--debug", "--cached", "--others", "--exclude-standard")
	cmd.Stdout, cmd.Stderr = printed, &complaint
	runErr := cmd.Run()
	// Git dies of a closed pipe when parsing fails, so that error comes first.
	if err := printed.Flush(); err != nil {
		return err
	}
	if runErr == nil && parser.partial != "" {
		return errListing
	}
	return git.Explain(ctx, runErr, complaint.String())
}

// listing parses what `git ls-files` writes to it. There are entries of two forms:
//
//	? PATH <NUL>
//	H MODE ID STAGE <TAB> PATH <NUL> five lines of numbers
type listing struct {
	idLength int
	use      func([]file)
	partial  string // the start of an entry whose end has not come yet
}

func (l *listing) Write(p []byte) (int, error) {
	text := l.partial + string(p)
	entries := strings.Count(text, "\x00")
	batch := make([]file, 0, entries)
	for len(batch) < entries {
		f, rest, ok := parseEntry(text, l.idLength)
		if !ok {
			break
		}
		batch, text = append(batch, f), rest
	}
	// Only the last entry can have been cut short.
	if len(batch) < entries-1 {
		return 0, errListing
	}
	l.partial = text
	l.use(batch)
	return len(p), nil
}

func parseEntry(text string, idLength int) (f file, rest string, ok bool) {
	entry, rest, _ := strings.Cut(text, "\x00")
	if len(entry) < len("? x") {
		return f, "", false
	}
	if entry[0] == '?' {
		// A nested checkout is listed as its folder, with a slash.
		return file{path: strings.TrimSuffix(entry[2:], "/")}, rest, true
	}
	facts, path, _ := strings.Cut(entry[2:], "\t")
	if len(facts) != len(modeFile)+idLength+len("  0") || path == "" {
		return f, "", false
	}
	f = file{path: path, mode: facts[:6], id: facts[7 : 7+idLength], tracked: true, skipWorktree: entry[0] == 'S'}
	f.indexed, rest, ok = parseIndexStat(rest)
	if conflicted := facts[len(facts)-1] != '0'; conflicted {
		f.indexed = indexStat{}
	}
	return f, rest, ok
}

// indexStat is what git saw of a file when it last hashed it.
type indexStat struct {
	changedSec, changedNsec   uint32
	modifiedSec, modifiedNsec uint32
	inode, size               uint32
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

// inOrder returns the listed files in git's order, each once. The tracked ones
// are in order already, but one with a conflict is listed for each side.
func inOrder(batches [][]file) []file {
	var untracked []file
	count := 0
	for _, batch := range batches {
		count += len(batch)
		for i := range batch {
			if !batch[i].tracked {
				untracked = append(untracked, batch[i])
			}
		}
	}
	slices.SortFunc(untracked, func(a, b file) int { return strings.Compare(a.path, b.path) })
	all := make([]file, 0, count)
	for _, batch := range batches {
		for _, f := range batch {
			if !f.tracked || len(all) > 0 && all[len(all)-1].path == f.path {
				continue
			}
			for len(untracked) > 0 && untracked[0].path < f.path {
				all, untracked = append(all, untracked[0]), untracked[1:]
			}
			all = append(all, f)
		}
	}
	return append(all, untracked...)
}
