package checks

import (
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// role is how likely a command in a task is to be the task's check.
type role int

const (
	chore   role = iota // it checks nothing
	helper              // its name says that it prepares or tidies
	program             // its name says nothing
	runner              // it is a known check of the task's kind, or is named like one
)

const (
	chores = "echo printf true false : exit return break continue cd pushd popd pwd set unset shift read getopts source . trap wait umask ulimit " +
		"command type which hash dirname basename mktemp date mkdir rm cp mv ln chmod touch sleep tee tail head cat"
	helperWords = "setup install prepare init deps download sync generate gen build compile migrate seed start stop wait up down pull " +
		"clean cleanup teardown report upload cover codecov rm logs ps git grep sed awk sort uniq wc cut tr ls find kill pkill " +
		"curl wget open createdb dropdb psql mysql pip pip3 diff cmp"
	runnerWords = "spec specs suite runner runtests gotest ginkgo pytest jest vitest mocha ava karma tap jasmine cypress bats rspec ctest phpunit"
)

// roleOf judges a task or a command by the words in its name.
func roleOf(kind note.Kind, name string) role {
	runs, helps := false, false
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		promised, _ := kindOf(word)
		if word != "all" && promised != "" && (promised == kind || kind == note.General) || kind == note.Test && shell.OneOf(word, runnerWords) {
			runs = true
		} else if shell.OneOf(word, helperWords) || promised != "" && promised != note.General && word != "all" {
			helps = true
		}
	}
	switch {
	case helps && !runs && kind == note.Test:
		return chore
	case helps:
		return helper
	case runs:
		return runner
	}
	return program
}

// commandRole judges a program that byline does not know by its first words.
func commandRole(kind note.Kind, args []string) role {
	if shell.OneOf(args[0], "test [") {
		return chore
	} else if hasLetter(args, "-exit-code-from", "") || hasAny(args, "--abort-on-container-exit") { // docker compose up
		return runner
	}
	name := shell.Program(args[0])
	if shell.OneOf(name, helperWords) { // whatever its operands are called
		return roleOf(kind, name)
	}
	for _, arg := range args[1:min(len(args), 3)] {
		if strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, "= ") {
			break
		}
		name += " " + shell.Program(arg)
	}
	return roleOf(kind, name)
}

func isAssertion(args []string) bool {
	return shell.OneOf(shell.Program(args[0]), "test [ grep diff cmp") || args[0] == "git" && hasAny(args, "--exit-code --quiet")
}
