// Package shell reads a Bash command line without running it: which commands
// it holds, where each runs, and what the line's exit status proves of each.
package shell

import (
	"errors"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands, in a word or a path, for text that only running could tell.
const Unknown = "\x00"

const (
	maxBytes = 256 << 10
	maxSteps = 2000
	maxDepth = 200 // of the syntax tree, where each && of a chain is a level
)

// ErrUnreadable is a line that is not Bash, or is past a limit.
var ErrUnreadable = errors.New("the command cannot be read")

// Step is a simple command, or the opening of files for one.
type Step struct {
	Args     []string // without wrappers such as env, time and timeout
	Env      []string // NAME=value, for each variable that the line has set
	Exported []string // the names in Env that the command is given
	Input    string   // a here-document, or text that cat, echo or printf pipes in
	Source   []string // the command at the head of the pipeline that it reads
	Writes   []string // files opened for writing
	Dir      string   // absolute, or relative to where the line began
	Detached bool     // it may outlive the steps after it
	Hidden   bool     // in a construct whose status is not followed
	Replaces bool     // the shell gives way to it, with exec
}

// Script is a parsed command line.
type Script struct {
	Steps []*Step // in the order in which they start
	End   string  // the shell's last directory, in the form of Step.Dir
	Exits bool    // the shell may quit before the line's end

	root    *node
	trusted bool // see ParseTrusted
	tainted bool // it may redefine commands or its own exit status
	masked  bool // a trap makes it exit with 0
	fuel    int
}

// Parse reads a command line.
func Parse(line string) (*Script, error) { return parse(line, false) }

func parse(text string, trusted bool) (*Script, error) {
	b := builder{Script: &Script{fuel: maxFuel, trusted: trusted}, scope: scope{dir: ".", nested: trusted}, pipeline: -1}
	b.root = b.source(text)
	if b.unreadable {
		return nil, ErrUnreadable
	}
	b.End = b.dir
	return b.Script, nil
}

// Join is the path that name has for a command in dir.
func Join(dir, name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Names lists, for OneOf, the shells whose scripts can be read.
const Names = "bash sh zsh dash"

// Program is the name by which a command is known, wherever it is installed.
func Program(arg string) string {
	return strings.TrimSuffix(arg[strings.LastIndexByte(arg, '/')+1:], ".exe")
}

// OneOf reports whether word is in a list separated by spaces. Such lists are
// constants, which unlike maps cost the hook nothing at start.
func OneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func (b *builder) source(text string) *node {
	if b.read += len(text); b.read <= maxBytes && !strings.Contains(text, Unknown) {
		if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			return b.list(file.Stmts)
		}
	}
	b.unreadable = true
	return &node{op: opaque}
}
