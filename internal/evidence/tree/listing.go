package tree

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

var errListing = errors.New("git listed the files in a form that byline does not know")

// listing is what git says of a checkout.
type listing struct {
	config   string
	entries  string // the index and the untracked files, as git printed them
	suspects []file // the paths that the index may be wrong about
}

// file is a path that the index may be wrong about.
type file struct {
	path    string // from the top, with slashes
	indexed string // its content id in the index, or "" if it is untracked
	sparse  bool   // marked skip-worktree, so it counts as unchanged where it is absent
	masked  bool   // its entry has a mark or a conflict, for which git would not read it

	onDisk  stat   // zero unless it is a file or a link
	content string // for a nested checkout, its content id now
}

// list asks git for the index, the untracked files and the changed ones.
func (c *checkout) list(ctx context.Context) (listing, error) {
	var listed listing
	var changed string
	var group errgroup.Group
	// This command reads no file's content, so it need not wait for the filters' names.
	lsFiles := c.reading(ctx, "ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard")
	group.Go(func() (err error) {
		listed.entries, err = c.run(ctx, lsFiles, "")
		return err
	})
	config, err := c.readFilters(ctx)
	if err == nil {
		// To look into a submodule, git would start the filters of that repository.
		changed, err = c.run(ctx, c.reading(ctx, "diff-files", "-z", "--name-only", "--no-renames", "--ignore-submodules=all"), "")
	}
	// Of the three, ls-files says best why git refuses a repository.
	if err := group.Wait(); err != nil {
		return listing{}, err
	}
	if err != nil {
		return listing{}, err
	}
	listed.config = config
	listed.suspects, err = findSuspects(listed.entries, changed)
	return listed, err
}

// findSuspects picks files from the output of ls-files, whose entries have two forms:
//
//	? PATH
//	TAG MODE ID STAGE <TAB> PATH
func findSuspects(entries, changedPaths string) ([]file, error) {
	changed := map[string]bool{}
	for path := range fields(changedPaths) {
		changed[path] = true
	}
	var suspects []file
	for entry := range fields(entries) {
		tag, rest, _ := strings.Cut(entry, " ")
		if tag == "?" {
			// A nested checkout is listed as its folder, with a slash.
			suspects = append(suspects, file{path: strings.TrimSuffix(rest, "/")})
			continue
		}
		facts, path, _ := strings.Cut(rest, "\t")
		if len(facts) < len(modeFile+" ID 0") || path == "" {
			return nil, errListing
		}
		masked := tag != "H"
		if masked || changed[path] || strings.HasPrefix(facts, modeCheckout) {
			content := facts[:len(facts)-len(" 0")]
			suspects = append(suspects, file{path: path, indexed: content, sparse: strings.EqualFold(tag, "S"), masked: masked})
		}
	}
	// A file with a conflict is listed once for each side.
	return slices.CompactFunc(suspects, func(a, b file) bool { return a.path == b.path }), nil
}

// fields yields the parts of what git printed with -z.
func fields(text string) iter.Seq[string] {
	if text == "" {
		return slices.Values([]string{})
	}
	return strings.SplitSeq(strings.TrimSuffix(text, "\x00"), "\x00")
}
