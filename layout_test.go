package byline_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/byline-dev/byline"

// groups lists the folders of each group, from the top down. A package may
// import from its own group and from those below it. No product code may import
// the first group, which holds the tests and their helpers.
var groups = [][]string{
	{"internal/dev", "bench", "e2e", "soak"},
	{"cmd"},
	{"internal/app"},
	{"internal/reconcile"},
	{"internal/journal"},
	{"internal/atproto", "pds"},
	{"hook"},
	{"internal/harness", "lineage", "transcript"},
	{"internal/evidence"},
	{"internal/home"},
	{"state"},
	{"internal/note"},
	{"internal/base", "."},
}

// hookMayLink lists everything outside the standard library that the hook may link.
var hookMayLink = []string{
	module + "/cmd/byline-hook", module + "/hook", module + "/lineage", module + "/transcript", module + "/state",
	module + "/internal/harness", module + "/internal/evidence", module + "/internal/home", module + "/internal/note", module + "/internal/base",
	"github.com/gofrs/flock", "github.com/mattn", "github.com/pelletier/go-toml", "github.com/rs/zerolog", "github.com/tidwall",
	"golang.org/x/sync/errgroup", "golang.org/x/sys", "golang.org/x/text", "mvdan.cc/sh",
}

// hookMayNotLink lists the heavy parts of the standard library and of the groups above.
var hookMayNotLink = []string{"net/http", "crypto/tls", "database/sql", module + "/internal/base/secret"}

func TestGroupsImportOnlyDownwards(t *testing.T) {
	for _, line := range goList(t, "-f", "{{.ImportPath}} {{join .Imports \" \"}}", "./...") {
		importer, imports, _ := strings.Cut(line, " ")
		for imported := range strings.FieldsSeq(imports) {
			if within(imported, module) && rowOf(t, imported) < rowOf(t, importer) {
				t.Errorf("%s imports %s, which is in a group above it", importer, imported)
			}
		}
	}
}

// readers only answer questions. They may ask app for a home, but start no work themselves.
var readers = []string{"history", "render", "page"}

func TestReadersDoNotImportTheReconciler(t *testing.T) {
	args := []string{"-f", "{{.ImportPath}} {{join .Imports \" \"}}"}
	for _, reader := range readers {
		args = append(args, "./internal/app/"+reader+"/...")
	}
	for _, line := range goList(t, args...) {
		importer, imports, _ := strings.Cut(line, " ")
		for imported := range strings.FieldsSeq(imports) {
			if within(imported, module+"/internal/reconcile") {
				t.Errorf("the reader %s imports %s", importer, imported)
			}
		}
	}
}

func TestHookLinksOnlyLightCode(t *testing.T) {
	linked := goList(t, "-deps", "-f", "{{.ImportPath}} {{.Standard}}", "./cmd/byline-hook")
	if !slices.Contains(linked, module+"/hook false") {
		t.Fatalf("these are not the hook's imports: %v", linked)
	}
	for _, line := range linked {
		path, standard, _ := strings.Cut(line, " ")
		allowed := standard == "true" || within(path, hookMayLink...)
		if !allowed || within(path, hookMayNotLink...) {
			t.Errorf("the hook links %s", path)
		}
	}
}

// rowOf returns the index in groups of the group that holds a package.
func rowOf(t *testing.T, path string) int {
	folder, inFolder := strings.CutPrefix(path, module+"/")
	if !inFolder {
		folder = "."
	}
	row := slices.IndexFunc(groups, func(group []string) bool { return within(folder, group...) })
	if row < 0 {
		t.Fatalf("%s is in no group", path)
	}
	return row
}

// within reports whether path is one of roots, or is below one.
func within(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func goList(t *testing.T, args ...string) []string {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
