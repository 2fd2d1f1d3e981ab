package release

import (
	"debug/buildinfo"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestNoticesCoverAllThatTheBinariesInclude(t *testing.T) {
	notices := string(testbed.Must(Notices(t.Context(), testbed.Repo(), Host)))
	wanted := []string{
		"\nThe Go standard library and runtime\n",
		"\ngitleaks (embedded data)\n",
		"\nbetterleaks (embedded data)\n",
		"Copyright (c) 2014 Andreas Briese",    // only in a Go file
		"--- internal/fiat/LICENSE-APACHE ---", // below a module's root
		"--- NOTICE ---",
	}
	for _, program := range []string{"byline", "byline-hook"} {
		for _, module := range testbed.Must(buildinfo.ReadFile(testbed.Program(program))).Deps {
			wanted = append(wanted, "\n"+module.Path+" "+module.Version+"\n")
		}
	}
	for _, text := range wanted {
		if !strings.Contains(notices, text) {
			t.Errorf("the notices lack %q", text)
		}
	}
	for _, text := range []string{"package bbloom", ".go ---\n\npackage", "testscript", testbed.Repo()} {
		if strings.Contains(notices, text) {
			t.Errorf("the notices hold %q", text)
		}
	}
}

func TestAModuleWithoutALicenceIsRefused(t *testing.T) {
	repo := t.TempDir()
	testbed.Check(os.CopyFS(repo, fstest.MapFS{
		"go.mod":        {Data: []byte("module small\ngo 1.26\nrequire example.com/bare v1.0.0\nreplace example.com/bare => ./bare\n")},
		"cmd/a/main.go": {Data: []byte("package main\nimport _ \"example.com/bare\"\nfunc main() {}\n")},
		"bare/go.mod":   {Data: []byte("module example.com/bare\n")},
		"bare/bare.go":  {Data: []byte("package bare\n")},
	}))
	if _, err := Notices(t.Context(), repo, Host); err == nil || !strings.Contains(err.Error(), "example.com/bare v1.0.0 has no licence") {
		t.Error(err)
	}
}
