//go:build unix && e2e

package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestReleaseNeedsADatabaseThatKnowsOfNoFault(t *testing.T) {
	project(t, "main.go", "package main\nimport \"strconv\"\nfunc main() { strconv.Itoa(1) }")
	database := func(modules string) string {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{
			"index/db.json":      {Data: []byte(`{"modified": "2026-01-01T00:00:00Z"}`)},
			"index/modules.json": {Data: []byte(modules)},
			"ID/GO-0000-0001.json": {Data: []byte(`{"id": "GO-0000-0001", "database_specific": {}, "affected": [{
				"package": {"name": "stdlib", "ecosystem": "Go"}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}],
				"ecosystem_specific": {"imports": [{"path": "strconv", "symbols": ["Itoa"]}]}}]}`)},
		}); err != nil {
			t.Fatal(err)
		}
		return "-db=file://" + dir
	}
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	if err := refused(t, onlyGit, govulncheck("-db="+closed.URL)); !errors.Is(err, errNoDatabase) {
		t.Errorf("with no database: %v", err)
	}
	if err := refused(t, onlyGit, govulncheck(database(`[{"path": "stdlib", "vulns": [{"id": "GO-0000-0001"}]}]`))); !strings.Contains(err.Error(), "GO-0000-0001") {
		t.Errorf("with a vulnerability: %v", err)
	}
	if err := run(t.Context(), onlyGit, []step{govulncheck(database(`[]`))}, io.Discard, io.Discard); err != nil {
		t.Errorf("with none: %v", err)
	}
}
