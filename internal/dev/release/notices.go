package release

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHeading = `byline's programs include the third-party code and data below. These terms are
those of each part, and not of byline itself. Each module is used unchanged, and
"go mod download PATH@VERSION" fetches its source.
`

// licenceName matches LICENSE, LICENSE-MIT, NOTICE.txt and the like, but not copyright_test.go.
var licenceName = regexp.MustCompile(`^(?i:licen[cs]e|copying|copyright|notice|patents)([-_][\w-]+)?(\.md|\.txt)?$`)

// licenceInSource names, for a module with no file for its licence, the Go file that begins with it.
var licenceInSource = map[string]string{"github.com/ipfs/bbloom": "bbloom.go"}

// goPackage is what `go list` says of a package.
type goPackage struct {
	Dir, Root  string
	Standard   bool
	EmbedFiles []string
	Module     struct {
		Path, Version, Dir string
		Main               bool
	}
}

// part is a module, or a set of data, that the programs include.
type part struct {
	root    string
	folders map[string]bool // where its licences may be
	source  string          // or else the Go file that begins with the licence
}

// Notices returns the licences of all that the commands of the module in repo link
// or embed on any of the platforms. A module without a licence is an error.
func Notices(ctx context.Context, repo string, platforms ...Platform) ([]byte, error) {
	parts := map[string]*part{}
	for _, platform := range platforms {
		packages, err := linked(ctx, repo, platform)
		if err != nil {
			return nil, err
		}
		for _, pkg := range packages {
			addParts(parts, pkg)
		}
	}
	text := bytes.NewBufferString(noticesHeading)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		licences, err := parts[name].licences()
		if err != nil {
			return nil, err
		}
		if licences == "" {
			return nil, fmt.Errorf("%s has no licence file, so it cannot be shipped", name)
		}
		fmt.Fprintf(text, "\n%s\n%s\n%s", strings.Repeat("=", 80), name, licences)
	}
	return text.Bytes(), nil
}

func linked(ctx context.Context, repo string, platform Platform) ([]goPackage, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", "list", "-deps", "-json=Dir,Root,Standard,EmbedFiles,Module", "./cmd/...")
	cmd.Dir = repo
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Arch)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w\n%s", err, &stderr)
	}
	var packages []goPackage
	for stream := json.NewDecoder(bytes.NewReader(out)); stream.More(); {
		var pkg goPackage
		if err := stream.Decode(&pkg); err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// addParts records what one package brings into the programs.
func addParts(parts map[string]*part, pkg goPackage) {
	add := func(name, root, folder string) {
		if parts[name] == nil {
			parts[name] = &part{root: root, folders: map[string]bool{root: true}, source: licenceInSource[pkg.Module.Path]}
		}
		// Code that a module has taken from elsewhere has its licence in a folder on the way to it.
		for ; len(folder) > len(root); folder = filepath.Dir(folder) {
			parts[name].folders[folder] = true
		}
	}
	switch {
	case pkg.Standard:
		add("The Go standard library and runtime", pkg.Root, pkg.Root)
	case !pkg.Module.Main:
		add(pkg.Module.Path+" "+pkg.Module.Version, pkg.Module.Dir, pkg.Dir)
	default:
		// Data from another project is embedded from a folder of its own, which has its licence.
		for _, file := range pkg.EmbedFiles {
			folder := filepath.Dir(filepath.Join(pkg.Dir, file))
			if _, err := os.Stat(filepath.Join(folder, "LICENSE")); err == nil && folder != pkg.Dir {
				add(filepath.Base(folder)+" (embedded data)", folder, folder)
			}
		}
	}
}

// licences returns the text of each of the part's licences, under its file's name.
func (p *part) licences() (string, error) {
	var names []string
	if p.source != "" {
		names = append(names, p.source)
	}
	for folder := range p.folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				path := filepath.Join(folder, entry.Name())
				names = append(names, filepath.ToSlash(path[len(p.root)+1:]))
			}
		}
	}
	slices.Sort(names)
	var text strings.Builder
	for _, name := range names {
		licence, err := os.ReadFile(filepath.Join(p.root, name))
		if err != nil {
			return "", err
		}
		if name == p.source {
			licence, _, _ = bytes.Cut(licence, []byte("\npackage "))
		}
		fmt.Fprintf(&text, "\n--- %s ---\n\n%s\n", name, bytes.Trim(licence, "\r\n"))
	}
	return text.String(), nil
}
