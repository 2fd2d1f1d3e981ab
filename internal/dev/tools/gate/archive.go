//go:build unix

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

var (
	systems       = []string{"linux", "darwin", "windows"}
	architectures = []string{"amd64", "arm64"}
)

// contents is what an archive holds. With the last four, its folder is a plugin's marketplace.
var contents = []struct {
	pattern, folder string // in the source, and in the archive
	mode            fs.FileMode
}{
	{"bin/*", "", 0o755},
	{"README.md", "", 0o644},
	{"CHANGELOG.md", "", 0o644},
	{"docs/*.md", "docs/", 0o644},
	{"docs/dev/*.md", "docs/dev/", 0o644},
	{"internal/atproto/scrobble/lexicons/*.json", "lexicons/", 0o644},
	{".claude-plugin/*.json", ".claude-plugin/", 0o644},
	{"hooks.json", "", 0o644},
	{"plugin/*.*", "plugin/", 0o644},
	{"plugin/byline", "plugin/", 0o755},
}

type target struct{ system, arch string }

var host = target{runtime.GOOS, runtime.GOARCH}

func (g *gate) folder(t target) string {
	return fmt.Sprintf("byline_%s_%s_%s", strings.TrimPrefix(g.Version, "v"), t.system, t.arch)
}

func (g *gate) buildTwice(ctx context.Context) error {
	second, err := g.clone(ctx, "another/folder")
	if err != nil {
		return err
	}
	g.archives = map[string][]byte{}
	for _, system := range systems {
		for _, arch := range architectures {
			t := target{system, arch}
			name, one, err := g.build(ctx, t, g.source)
			if err != nil {
				return err
			}
			// The cache would give the second build the first one's objects. Going
			// without is slow, so the compiler is put to that test on one target.
			var env []string
			if t == host {
				env = []string{"GOCACHE=" + filepath.Join(g.temp, "empty-cache")}
			}
			if _, two, err := g.build(ctx, t, second, env...); err != nil {
				return err
			} else if !bytes.Equal(one, two) {
				return fmt.Errorf("%w: %s", errDiffers, name)
			}
			g.archives[name] = one
		}
	}
	return nil
}

// build returns a target's archive, and its file name.
func (g *gate) build(ctx context.Context, t target, source string, env ...string) (string, []byte, error) {
	sh := g.in(source, append(env, "GOOS="+t.system, "GOARCH="+t.arch)...)
	if err := errors.Join(os.RemoveAll(filepath.Join(source, "bin")), sh.check(ctx, "make", "build")); err != nil {
		return "", nil, err
	}
	files, err := gather(source, g.folder(t)+"/")
	if err != nil {
		return "", nil, err
	}
	committed, err := sh.run(ctx, "git", "log", "-1", "--format=%ct")
	seconds, parseErr := strconv.ParseInt(committed, 10, 64)
	if err := errors.Join(err, parseErr); err != nil {
		return "", nil, err
	}
	pack, extension := tarball, ".tar.gz"
	if t.system == "windows" {
		pack, extension = zipfile, ".zip"
	}
	data, err := pack(files, time.Unix(seconds, 0).UTC())
	return g.folder(t) + extension, data, err
}

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// gather takes neither modes nor times from the file system.
func gather(source, folder string) (files []file, err error) {
	for _, part := range contents {
		names, _ := fs.Glob(os.DirFS(source), part.pattern)
		if len(names) == 0 {
			return nil, fmt.Errorf("an archive needs %s, and there is none", part.pattern)
		}
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(source, name))
			if err != nil {
				return nil, err
			}
			files = append(files, file{folder + part.folder + filepath.Base(name), part.mode, data})
		}
	}
	return files, nil
}

func tarball(files []file, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: at}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipped.Close())
	return out.Bytes(), err
}

func zipfile(files []file, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: at}
		header.SetMode(f.mode)
		entry, err := w.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
