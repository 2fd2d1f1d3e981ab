package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

// Origin is the commit that last changed a line.
type Origin struct {
	Commit, Author string
	Time           time.Time // when it was committed
	Parent         string    // the one that had the file, if any did
	root           bool      // the commit has no parent
}

// Blame is where the lines of a file came from.
type Blame struct {
	Paths []string // every name that the file had on the way
	spans []span   // in the file's order
}

// span is a group of adjacent lines from one commit.
type span struct {
	first, count int
	origin       *Origin
}

// Origin returns where a line came from, or nil if it is not committed.
func (b Blame) Origin(line int) *Origin {
	after := sort.Search(len(b.spans), func(i int) bool { return b.spans[i].first > line })
	if after == 0 || line-b.spans[after-1].first >= b.spans[after-1].count {
		return nil
	}
	return b.spans[after-1].origin
}

// AddedIn returns the commit in which git takes the file to be new, or "" if
// none of it is committed. found is false if that was the first commit, or if
// none of that commit's lines is left.
func (b Blame) AddedIn() (commit string, found bool) {
	for _, s := range b.spans {
		if s.origin.Parent == "" && !s.origin.root {
			return s.origin.Commit, true
		}
	}
	return "", len(b.spans) == 0
}

// Blame runs git blame on a file in the worktree, ignoring white space. Its
// path is from the top. A file that git does not track has no origins.
func (r *Repo) Blame(ctx context.Context, path string) (Blame, error) {
	noFilters, err := r.withoutFilters(ctx)
	if err != nil {
		return Blame{}, err
	}
	out, err := r.run(ctx, "", slices.Concat(noFilters, []string{"-c", "core.quotePath=true", "--literal-pathspecs",
		"blame", "--incremental", "--no-textconv", "--encoding=UTF-8", "-w", "--", path})...)
	if failure, ok := errors.AsType[*Error](err); ok && strings.HasPrefix(failure.Stderr, "fatal: no such ") {
		return Blame{}, nil // no such path in HEAD, or no HEAD yet
	}
	if err != nil {
		return Blame{}, err
	}
	return parseBlame(out), nil
}

// withoutFilters returns the options that keep git from starting the programs,
// such as LFS, through which it would read a file.
func (r *Repo) withoutFilters(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "", "config", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	var options []string
	for line := range strings.Lines(out) {
		key := strings.TrimSuffix(line, "\n")
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("git's setting %.80q cannot be turned off, and byline runs no filter: rename it", key)
		}
		options = append(options, "-c", key+"=")
	}
	return options, nil
}

// parseBlame reads the output of blame --incremental. Each group of lines opens
// with "COMMIT OLD NEW COUNT", and closes with the file's name in that commit.
func parseBlame(out string) Blame {
	var blame Blame
	known := map[string]*Origin{}
	var origin *Origin
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case origin == nil:
			if known[key] == nil {
				known[key] = &Origin{Commit: key}
			}
			origin = known[key]
			blame.assign(origin, value)
		case key == "author":
			origin.Author = value
		case key == "committer-time":
			seconds, _ := strconv.ParseInt(value, 10, 64)
			origin.Time = time.Unix(seconds, 0).UTC()
		case key == "boundary":
			origin.root = true
		case key == "previous":
			parent, path, _ := strings.Cut(value, " ")
			origin.Parent = parent
			blame.addPath(path)
		case key == "filename":
			blame.addPath(value)
			origin = nil
		}
	}
	slices.SortFunc(blame.spans, func(a, b span) int { return a.first - b.first })
	return blame
}

func (b *Blame) assign(origin *Origin, numbers string) {
	fields := strings.Fields(numbers)
	if len(fields) != 3 || strings.Trim(origin.Commit, "0") == "" {
		return
	}
	first, _ := strconv.Atoi(fields[1])
	count, _ := strconv.Atoi(fields[2])
	if first > 0 {
		b.spans = append(b.spans, span{first: first, count: count, origin: origin})
	}
}

func (b *Blame) addPath(path string) {
	// git quotes an unusual name as C does, and Go reads that too.
	if unquoted, err := strconv.Unquote(path); err == nil && strings.HasPrefix(path, `"`) {
		path = unquoted
	}
	if !slices.Contains(b.Paths, path) {
		b.Paths = append(b.Paths, path)
	}
}
