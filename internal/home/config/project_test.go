package config

import (
	"strings"
	"testing"
)

func TestAProjectsIgnoredFiles(t *testing.T) {
	project, err := ParseProject([]byte("\ufeffignore = ['CHANGELOG.md', 'docs/**', '/site/', '*.png', 'a/**/z.txt']\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"CHANGELOG.md": true, "pkg/CHANGELOG.md": true, "docs/a/b.go": true, "site/index.html": true, "x/y.png": true, "a/z.txt": true, "a/b/c/z.txt": true,
		"main.go": false, "pkg/docs/a.go": false, "docs.go": false, "b/z.txt": false,
	} {
		if project.Ignores(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func TestAProjectsFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nignore = ['[']":                     "line 2: ignore",
		"ignore = 'docs'":                      "line 1, column",
		"\n[[server]]\nurl = 'x'":              `line 2: unknown key "server"; the keys here are ignore, check`,
		"[[check]]\nrun = 'x'":                 "the keys here are command, kind, required",
		"[[check]]\ncommand = 'a | b'":         "line 1: check 1: command",
		"[[check]]\ncommand = 'a'\nkind = 'x'": "line 1: check 1: kind",
	} {
		if _, err := ParseProject([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
