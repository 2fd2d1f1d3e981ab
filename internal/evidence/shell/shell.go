// Package shell reads a Bash command line without running it: which commands
// it holds, where each runs, and what the line's exit status proves of each.
package shell

import (
	"errors"
	"path/filepath"
	"runtime"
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

// WorkingDir is the unknown text that $PWD and $(pwd) give.
const WorkingDir = Unknown + "PWD"

// ErrUnreadable is a line that is not Bash, or is past a limit.
var ErrUnreadable = errors.New("the command cannot be read")

// Step is a simple command, or the opening of files for one.
type Step struct {
	Args     []string // without wrappers such as env, time and timeout
	Env      []string // NAME=value, for each variable that the line has set
	Exported []string // the names in Env that the command is given
	Writes   []string // files opened for writing
	Dir      string   // absolute, or relative to where the line began
	Input    string   // its here-document

	Stdout, Stderr *Sink // nil if the stream is the line's own
	Piped          bool  // it reads a pipe

	Conditional  bool // it may be skipped, as after &&
	Detached     bool // it may outlive the steps after it
	Hidden       bool // it is in a loop or the like, where its status is not followed
	Replaces     bool // the shell gives way to it, with exec
	Function     bool // it calls a function, whose commands are earlier steps
	Expanded     bool // it is a shell, and its commands are the next steps
	Timed        bool // timeout may kill it
	PrintsStatus bool // it is an echo whose only unknown text is an exit status

	drains bool // it reads its input to the end
}

// Sink is where a stream goes: to a file or into a pipe.
type Sink struct {
	Path    string // the file, in the form of Step.Dir
	Appends bool   // the file keeps what it held
	Reader  *Step  // for a pipe, the command that reads it, unless that is a compound one
}

func (s *Sink) isPipe() bool { return s != nil && s.Path == "" }

// mayClose reports whether the sink is a pipe whose reader may leave before its writer has finished.
func (s *Sink) mayClose() bool {
	return s.isPipe() && (s.Reader == nil || !s.Reader.drains || s.Reader.Stdout.mayClose())
}

// Discard is the path of a Sink whose text is not kept.
const Discard = "/dev/null"

// Script is a parsed command line.
type Script struct {
	Steps []*Step // in the order in which they start
	End   string  // the shell's last directory, in the form of Step.Dir
	Exits bool    // the shell may quit before the line's end

	root    *node
	tainted bool // it may redefine commands or its own exit status
	masked  bool // it may exit with 0 by a way that is not followed, such as a trap
	fuel    int  // what is left of maxFuel
}

// Parse reads a command line. home is the folder that ~ stands for, or "" if it is unknown.
func Parse(line, home string) (*Script, error) {
	return parse(line, builder{scope: scope{dir: "."}, home: home})
}

// ParseScript reads code that runs in a shell of its own, where `set -e` is sure to work.
func ParseScript(code string) (*Script, error) {
	return parse(code, builder{scope: scope{dir: ".", nested: true}})
}

func parse(text string, b builder) (*Script, error) {
	b.Script = &Script{fuel: maxFuel}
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
		return filepath.Clean(nativePath(runtime.GOOS, name))
	}
	return filepath.Join(dir, name)
}

// nativePath returns an absolute path as the system knows it. On Windows, Git Bash
// writes C:/shop as /c/shop, and Cygwin as /cygdrive/c/shop.
func nativePath(system, path string) string {
	rest, rooted := strings.CutPrefix(strings.TrimPrefix(path, "/cygdrive"), "/")
	drive, below, _ := strings.Cut(rest, "/")
	drive = strings.ToUpper(drive)
	isLetter := len(drive) == 1 && "A" <= drive && drive <= "Z"
	if system != "windows" || !rooted || !isLetter {
		return path
	}
	return drive + ":/" + below
}

// Names lists, for OneOf, the shells whose scripts can be read.
const Names = "bash sh zsh dash"

// Program is the name by which a command is known, wherever it is installed.
func Program(arg string) string {
	name := arg[strings.LastIndexByte(arg, '/')+1:]
	if ext := filepath.Ext(name); OneOf(ext, ".exe .cmd .bat") {
		return strings.TrimSuffix(name, ext)
	}
	return name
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

// source builds the tree of a whole script.
func (b *builder) source(text string) *node {
	b.read += len(text)
	if b.read <= maxBytes && !strings.Contains(text, Unknown) {
		if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			return b.list(file.Stmts)
		}
	}
	b.unreadable = true
	return &node{op: opaque}
}

// Words returns the words of text, if it is one simple command with no variable or redirect.
func Words(text string) ([]string, bool) {
	script, err := Parse(text, "")
	if err != nil || len(script.Steps) != 1 {
		return nil, false
	}
	step := script.Steps[0]
	redirected := step.Stdout != nil || step.Stderr != nil
	if len(step.Args) == 0 || step.Hidden || redirected {
		return nil, false
	}
	if strings.Contains(strings.Join(step.Args, ""), Unknown) {
		return nil, false
	}
	return step.Args, true
}
