package doctor

import (
	"context"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/harness"
)

// harnessChecks returns the checks that read a harness's own files, and sets the exam's rules.
func harnessChecks(e *exam, pluginDir string) []check {
	switch e.harness.Name() {
	case harness.Codex:
		return (&codexExam{exam: e}).checks()
	case harness.Gemini:
		return (&geminiExam{exam: e}).checks()
	}
	return (&claudeExam{exam: e, pluginDir: pluginDir}).checks()
}

// boundCheck makes a check of a method that is bound to its exam.
func boundCheck(name string, run func()) check {
	return check{name, func(*exam, context.Context) { run() }}
}

// rules is what the shared checks must know of a harness.
type rules struct {
	events []install.Event // what the installer writes

	// Each of these may be nil.
	essential   func(event, subject string) bool // whether a missing hook is a failure; by default it is
	environment func(source) []string            // the variables that the harness adds
}
