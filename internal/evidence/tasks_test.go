package evidence

import (
	"strings"
	"testing"
)

func TestMakeTargetsThatSucceed(t *testing.T) {
	// Each is the default goal of its Makefile.
	for makefile, want := range map[string]string{
		"T ?= $(GO) test\ntest:\n\t$(T) ./...":                          "passed test full",
		"T ?= $(GO) test\ntest:\n\t${T} ./... | tee log\n\t./report":    Inconclusive,
		"Q := @-\ntest:\n\t$(Q)go test ./...":                           Inconclusive,
		"A = $(A) $(A)\ntest:\n\tgo test $(A)":                          Passed,
		"test:\n\tgo test $$(go list ./...) $(shell echo -v)":           Passed,
		"test:\n\t$(RUNNER) all\n\t@echo done":                          Passed,
		"test:\n\t-docker stop db\n\t./run":                             Passed,
		"test:\n\tgo test ./...\n\tdocker stop db || true":              Passed,
		"test:\n\t./run || true":                                        Inconclusive,
		"test: build\n\t./run | tee log\nbuild:\n\tgo build ./...":      Inconclusive,
		"test:\n\t@echo TODO":                                           Inconclusive,
		"test:\n\tgo test -list . ./...":                                Inconclusive,
		"fmt-check:\n\tgofmt -l .":                                      Inconclusive,
		"fmt-check:\n\ttest -z \"$$(gofmt -l .)\"":                      "passed format",
		"fmt-check:\n\tif [ -n \"$$(gofmt -l .)\" ]; then exit 1; fi":   "passed format",
		"all: app\n\t@echo built\napp: a.o\n\t$(CC) -o $@ $^ $(LDLIBS)": "passed build",
	} {
		b := newBench(t, map[string]string{"go.mod": "", "Makefile": makefile})
		if b.pass("make"); !strings.HasPrefix(b.says(), want) {
			t.Errorf("%q: got %q, want %q", makefile, b.says(), want)
		}
	}
}

func TestPackageScriptsThatSucceed(t *testing.T) {
	for script, want := range map[string]string{
		`"test": "ava"`:                          Passed,
		`"test": "cross-env CI=1 karma start"`:   Passed,
		`"test": "ava; exit 0"`:                  Inconclusive,
		`"test": "echo no tests yet && exit 0"`:  Inconclusive,
		`"lint": "standard || exit 0"`:           Inconclusive,
		`"build": "rm -rf dist && vite build"`:   "passed build",
		`"build": "vite build && cp -r a dist/"`: "passed build",
		`"format": "prettier --check ."`:         "passed format",
	} {
		b := newBench(t, map[string]string{"package.json": `{"scripts": {` + script + `}}`})
		if b.pass("npm run " + strings.Split(script, `"`)[1]); !strings.HasPrefix(b.says(), want) {
			t.Errorf("%s: got %q, want %q", script, b.says(), want)
		}
	}
}
