package tree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/git"
)

// convert corrects the ids of files that git would not store byte for byte,
// because of their line endings, their encoding, an $Id$ or a filter.
func (c *checkout) convert(ctx context.Context, changed []changedFile, buffer []byte) error {
	if len(changed) == 0 || !c.hasAttributes() && !slices.ContainsFunc(changed, func(f changedFile) bool { return f.hasCR }) {
		return nil
	}
	attributes, err := c.attributes(ctx, changed)
	if err != nil {
		return err
	}
	keepsCRLF, err := c.committedWithCRLF(ctx, changed)
	if err != nil {
		return err
	}
	var converted []changedFile
	for _, f := range changed {
		switch set := attributes[f.path]; {
		case slices.Contains(set, "filter"):
			f.id = c.filteredID(ctx, f, buffer)
		case len(set) > 0, f.hasCR && !keepsCRLF[f.path]:
			converted = append(converted, f)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.hashWithGit(ctx, converted)
}

func (c *checkout) hasAttributes() bool {
	if _, err := os.Stat(filepath.Join(c.Common, "info", "attributes")); err == nil {
		return true
	}
	return slices.ContainsFunc(c.files, func(f file) bool { return strings.HasSuffix(f.path, ".gitattributes") })
}

// attributes returns, for each path, which of the attributes that change content it has.
func (c *checkout) attributes(ctx context.Context, files []changedFile) (map[string][]string, error) {
	var paths strings.Builder
	for _, f := range files {
		paths.WriteString(f.path + "\x00")
	}
	cmd := gitIn(ctx, c.root, "check-attr", "-z", "--stdin", "filter", "ident", "working-tree-encoding")
	cmd.Stdin = strings.NewReader(paths.String())
	out, err := git.Run(ctx, cmd)
	set := map[string][]string{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		// "unset" is also how a filter of that name reads, so it counts as one.
		if path, name, value := fields[0], fields[1], fields[2]; value != "unspecified" {
			set[path] = append(set[path], name)
		}
	}
	return set, err
}

// committedWithCRLF returns the paths whose line endings `git add` leaves alone
// because the index has them so. `git hash-object` does not know that rule.
func (c *checkout) committedWithCRLF(ctx context.Context, files []changedFile) (map[string]bool, error) {
	var paths []string
	for _, f := range files {
		if f.tracked && f.hasCR {
			paths = append(paths, f.path)
		}
	}
	const pathsPerCommand = 100
	kept := map[string]bool{}
	for some := range slices.Chunk(paths, pathsPerCommand) {
		out, err := git.Run(ctx, gitIn(ctx, c.root, append([]string{"ls-files", "-z", "--eol", "--"}, some...)...))
		if err != nil {
			return nil, err
		}
		for entry := range strings.SplitSeq(string(out), "\x00") {
			facts, path, _ := strings.Cut(entry, "\t")
			_, attribute, _ := strings.Cut(facts, "attr/")
			guessed := strings.TrimSpace(attribute) == "" || strings.HasPrefix(attribute, "text=auto")
			kept[path] = guessed && (strings.HasPrefix(facts, "i/crlf") || strings.HasPrefix(facts, "i/mixed"))
		}
	}
	return kept, nil
}

// filteredID names a file that only its filter could turn into a blob. A file
// of Git LFS that was only touched is recognised by the pointer that it would get.
func (c *checkout) filteredID(ctx context.Context, f changedFile, buffer []byte) string {
	content := sha256.New()
	if _, err := c.read(ctx, f.file, content, buffer); err == nil {
		pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", content.Sum(nil), f.onDisk.size)
		if objectID(c.newHash(), "blob", pointer) == f.indexedID {
			return f.indexedID
		}
	}
	return c.standIn(f.id)
}

// hashWithGit has git convert and hash files that have no filter. It stores nothing.
func (c *checkout) hashWithGit(ctx context.Context, files []changedFile) error {
	if len(files) == 0 {
		return nil
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	var paths strings.Builder
	for _, f := range files {
		paths.WriteString(`"` + escape.Replace(f.path) + "\"\n")
	}
	cmd := gitIn(ctx, c.root, "hash-object", "--stdin-paths")
	// "unspecified" is how check-attr reads both no filter and a filter of that name.
	cmd.Args = slices.Insert(cmd.Args, 1, "-c", "filter.unspecified.clean=", "-c", "filter.unspecified.process=")
	cmd.Stdin = strings.NewReader(paths.String())
	out, err := git.Run(ctx, cmd)
	if err != nil {
		return err
	}
	ids := strings.Fields(string(out))
	if len(ids) != len(files) {
		return errListing
	}
	for i, f := range files {
		f.id = ids[i]
	}
	return nil
}
