// Package recordings holds what real runners printed for small projects, for
// tests to replay. The program in dev/tools/record makes them.
//
// A project is a txtar file, with some files that belong only to certain cases,
// such as the one in which a test fails. Its comment lists what to run:
//
//	version COMMAND         prints the version of one of the runners
//	setup COMMAND           prepares each copy of the project
//	run CASE,CASE COMMAND   is recorded in each of those cases
package recordings

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed data
var data embed.FS

// Project is a small project, and the commands to record in it.
type Project struct {
	Name    string
	archive *txtar.Archive
}

// Recording is one command's behaviour in one case of a project. The command
// ran twice, each time in a new copy: once for Merged and once for the others.
type Recording struct {
	Case    string `json:"case"` // pass, fail, empty (no tests), broken (does not compile), or another that the project defines
	Command string `json:"command"`
	Colour  bool   `json:"colour,omitempty"` // the environment asked for colour
	Exit    int    `json:"exit"`
	Merged  string `json:"merged"` // stdout and stderr in one pipe
	Stdout  string `json:"stdout"`
	Stderr  string `json:"stderr"`
}

// File is all that was recorded in a project.
type File struct {
	Versions   []string    `json:"versions"`
	Recordings []Recording `json:"recordings"`
}

// Projects returns every project.
func Projects() ([]Project, error) {
	names, err := fs.Glob(data, "data/*.txtar")
	if err != nil {
		return nil, err
	}
	var projects []Project
	for _, name := range names {
		text, err := data.ReadFile(name)
		if err != nil {
			return nil, err
		}
		projects = append(projects, Project{strings.TrimSuffix(path.Base(name), ".txtar"), txtar.Parse(text)})
	}
	return projects, nil
}

// Recorded returns what was recorded in the project.
func (p Project) Recorded() (File, error) {
	text, err := data.ReadFile("data/" + p.Name + ".json")
	if err != nil {
		return File{}, err
	}
	var file File
	if err := json.Unmarshal(text, &file); err != nil {
		return File{}, fmt.Errorf("the recordings of %s: %w", p.Name, err)
	}
	return file, nil
}

// Directives returns the rest of each line of the comment that starts with word.
func (p Project) Directives(word string) []string {
	var found []string
	for line := range bytes.Lines(p.archive.Comment) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(string(line)), word+" "); ok {
			found = append(found, rest)
		}
	}
	return found
}

// Write makes a copy of one case of the project in dir. A file's name is either
// its path, or a list of cases and then its path, as in "fail,broken: main.go".
func (p Project) Write(dir, caseName string) error {
	for _, file := range p.archive.Files {
		cases, name, onlySome := strings.Cut(file.Name, ": ")
		if !onlySome {
			name = file.Name
		} else if !strings.Contains(","+cases+",", ","+caseName+",") {
			continue
		}
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		mode := fs.FileMode(0o600)
		if bytes.HasPrefix(file.Data, []byte("#!")) {
			mode = 0o700
		}
		if err := os.WriteFile(target, file.Data, mode); err != nil {
			return err
		}
	}
	return nil
}
