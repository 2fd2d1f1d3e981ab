package runners

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Patterns are compiled on demand, so a broken one would otherwise show only in somebody's hook.
func TestEveryPatternCompiles(t *testing.T) {
	var visit func(name string, v reflect.Value)
	visit = func(name string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(name, v.Elem())
		case reflect.Struct:
			for i := range v.NumField() {
				visit(name, v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				visit(name, v.Index(i))
			}
		case reflect.String:
			if v.Type() != reflect.TypeFor[Pattern]() {
				return
			}
			if _, err := regexp.Compile(v.String()); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	for r := range All() {
		visit(r.Command(), reflect.ValueOf(r.Output))
	}
	visit("shared", reflect.ValueOf([]Pattern{Opening, Closing, Alarm, NotStarted, Refusal, BrokenCode, ScriptFailure, GitSubject}))
	visit("hosts", reflect.ValueOf([]Output{Make, PackageManager, PnpmRecursive}))
}

// meaning sums up in a word what a command's options do to its run.
func meaning(command string) string {
	r, args := Find(strings.Fields(command))
	if r == nil {
		return "none"
	}
	o := r.Flags.Parse(args)
	switch {
	case o.Idle:
		return "idle"
	case o.Updates:
		return "updates"
	case o.Unknown:
		return "unknown"
	case o.Lenient:
		return "lenient"
	case o.Filter != nil, len(r.Flags.Narrowing(o.Operands)) > 0:
		return "narrow"
	}
	return "whole " + string(r.Kind)
}

func TestOptions(t *testing.T) {
	for want, commands := range map[string][]string{
		"whole test": {
			"pytest --cov app", "pytest --cov=app -q", "pytest --cov --cov-report term", "pytest -o log_cli=true -p no:cacheprovider",
			"pytest -o addopts=", "jest -w 2 -i", "mocha -t 5000 -u tdd -R dot", "vitest run --update=none", "go test -update=false",
			"mvn test -Dstyle.color=always", "mvn -D file.encoding=UTF-8 test", "gradle cleanTest test", "gradle test -Dorg.gradle.jvmargs=-Xmx2g",
			"dotnet test -p:CollectCoverage=true",
		},
		"whole build":  {"mvn package -Dmaven.test.skip=true", "gradle assemble"},
		"whole lint":   {"eslint -f json"},
		"whole format": {"prettier --check --ignore-path .gitignore"},
		"narrow": {
			"jest -f", "jest -o", "jest -f --silent", "mocha -f x", "mocha --fgrep=x", "vitest run -r web", "playwright test -G slow",
			"pytest -o testpaths=a", "pytest --override-ini=python_files=a.py", "pytest -o addopts=--lf", "pytest -p picker", "pytest --cov app tests/a.py",
			"mvn -D test=X test", "mvn test -Dtest=X", "mvn test -Dsurefire.excludes=A", "mvn --define test=X test", "gradle test -Dtest.single=A",
			"dotnet test -p:VSTestTestCaseFilter=A", "prettier --check --ignore-path other",
		},
		"updates": {
			"jest -u", "jest --updateSnapshot", "vitest run --update", "bun test -u", "playwright test --update-snapshots=all",
			"go test -update", "go test -args -update", "pytest --snapshot-update", "cargo insta test --accept", "flutter test --update-goldens",
			"node --test --test-update-snapshots",
		},
		"lenient": {"jest --passWithNoTests", "mvn test -Dmaven.test.failure.ignore=true", "mvn -fn test", "ruff check --fix-only"},
		"idle":    {"jest --listTests", "mocha -w", "pytest --co", "go test -count 0", "cargo test --no-run"},
		"unknown": {"pytest --made-up", "jest --testFailureExitCode=0"},
		"none":    {"gradle cleanTest", "gradle :app:cleanIntegrationTest"},
	} {
		for _, command := range commands {
			if got := meaning(command); got != want {
				t.Errorf("%q is %s, want %s", command, got, want)
			}
		}
	}
}

func TestVariablesThatUpdateSnapshots(t *testing.T) {
	for want, settings := range map[bool]string{
		true:  "UPDATE_SNAPSHOTS=1 INSTA_UPDATE=always UPDATE_EXPECT=1 UPDATE_GOLDEN=true SNAPSHOT_UPDATE=yes TRYBUILD=overwrite UPDATE=1 BLESS=1",
		false: "UPDATE_SNAPSHOTS=0 INSTA_UPDATE=no UPDATE_SNAPS= NO_UPDATE_NOTIFIER=1 SNAPSHOT_DIR=x ACCEPT_EULA=Y CI=1",
	} {
		for setting := range strings.FieldsSeq(settings) {
			name, value, _ := strings.Cut(setting, "=")
			if got := UpdatesSnapshots(name, value); got != want {
				t.Errorf("%s: got %v, want %v", setting, got, want)
			}
		}
	}
}

func describe(results Results) string {
	text := "no counts"
	if counts := results.Counts; counts != nil {
		text = fmt.Sprintf("%d/%d/%d", counts.Passed, counts.Failed, counts.Skipped)
	}
	add := func(label string, names []string) {
		if len(names) > 0 {
			text += "; " + label + " " + strings.Join(names, ", ")
		}
	}
	add("failing", results.Failing)
	add("in", results.FailingIn)
	add("passing", results.PassingIn)
	add("replayed", results.Replayed)
	add("missed", results.Missed)
	return text
}

func TestReports(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/reports.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		command, want, _ := strings.Cut(file.Name, " | ")
		r, _ := Find(strings.Fields(command))
		lines := strings.Split(string(file.Data), "\n")
		if got := describe(r.Output.Report.Read(lines, true)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", command, got, want)
		}
	}
}
