//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/dev/release"
)

// shipped lists the endings of the archives and the npm packages among what `make dist` leaves.
var shipped = []string{".gz", ".zip", ".tgz"}

// buildTwice runs `make dist` in two clones, and requires the same bytes.
func (g *gate) buildTwice(ctx context.Context) error {
	second, err := g.clone(ctx, "another/folder")
	if err != nil {
		return err
	}
	if g.files, err = g.build(ctx, g.source); err != nil {
		return err
	}
	again, err := g.build(ctx, second)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(g.files)) {
		if !bytes.Equal(g.files[name], again[name]) {
			return fmt.Errorf("%w: %s", errDiffers, name)
		}
	}
	return nil
}

// build returns the files of a release, by name.
func (g *gate) build(ctx context.Context, source string) (map[string][]byte, error) {
	if err := g.in(source).check(ctx, "make", "dist"); err != nil {
		return nil, err
	}
	dist := filepath.Join(source, "dist")
	entries, err := os.ReadDir(dist)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		if !slices.Contains(shipped, filepath.Ext(entry.Name())) {
			continue
		}
		if files[entry.Name()], err = os.ReadFile(filepath.Join(dist, entry.Name())); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// folder returns the name of a platform's archive, and of the folder in it.
func (g *gate) folder(p release.Platform) string {
	return fmt.Sprintf("byline_%s_%s_%s", strings.TrimPrefix(g.Version, "v"), p.OS, p.Arch)
}

// unpack unpacks a platform's archive under parent, and returns its folder.
func (g *gate) unpack(ctx context.Context, p release.Platform, parent string) (string, error) {
	archive := filepath.Join(g.source, "dist", g.folder(p)+".tar.gz")
	return filepath.Join(parent, g.folder(p)), g.in(parent).check(ctx, "tar", "-xzf", archive)
}
