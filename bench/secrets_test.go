//go:build bench

package bench

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/secret"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkFalseAlarms scans prose that holds no secret, a paragraph at a time,
// since a note is about that long.
func BenchmarkFalseAlarms(b *testing.B) {
	goroot := strings.TrimSpace(string(testbed.Must(exec.Command("go", "env", "GOROOT").Output())))
	for name, texts := range map[string]func() []string{
		"own docs": func() []string { return documents(testbed.Repo(), false) },
		"Go docs":  func() []string { return documents(goroot, true) },
		"commit messages": func() []string {
			return []string{string(testbed.Must(exec.Command("git", "-C", testbed.Repo(), "log", "--format=%H %T%n%B").Output()))}
		},
	} {
		b.Run(name, func(b *testing.B) {
			var paragraphs, alarms, size float64
			for _, text := range texts() {
				size += float64(len(text))
				for paragraph := range strings.SplitSeq(text, "\n\n") {
					paragraphs++
					if found := (secret.Scanner{}).Find(paragraph); len(found) > 0 {
						alarms++
						b.Logf("%s: %.100q", found[0].Kind, paragraph[max(0, found[0].Start-30):found[0].End])
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(size/1e6, "MB")
			b.ReportMetric(paragraphs, "paragraphs")
			b.ReportMetric(alarms, "alarms")
		})
	}
}

// documents returns the Markdown and HTML under root and, with comments, those of its Go files.
func documents(root string, comments bool) (texts []string) {
	testbed.Check(filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		switch ext := filepath.Ext(path); {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == "node_modules" || path == filepath.Join(root, "test"):
			return fs.SkipDir
		case ext == ".md" || ext == ".html":
			texts = append(texts, string(testbed.Must(os.ReadFile(path))))
		case comments && ext == ".go" && !strings.HasSuffix(path, "_test.go"):
			file, _ := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
			for _, comment := range file.Comments {
				texts = append(texts, comment.Text())
			}
		}
		return nil
	}))
	return texts
}
