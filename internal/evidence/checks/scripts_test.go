package checks

import (
	"maps"
	"strings"
	"testing"
)

func TestMakeTargetsThatSucceed(t *testing.T) {
	// Each is the default goal of its Makefile.
	for makefile, want := range map[string]string{
		"T ?= $(GO) test\ntest:\n\t$(T) ./...":                          "passed test full",
		"T ?= $(GO) test\ntest:\n\t${T} ./... | tee log\n\t./report":    "inconclusive",
		"Q := @-\ntest:\n\t$(Q)go test ./...":                           "inconclusive",
		"A = $(A) $(A)\ntest:\n\tgo test $(A)":                          "passed",
		"test:\n\tgo test $$(go list ./...) $(shell echo -v)":           "passed",
		"test:\n\t$(RUNNER) all\n\t@echo done":                          "passed",
		"test:\n\t-docker stop db\n\t./run":                             "passed",
		"test:\n\tgo test ./...\n\tdocker stop db || true":              "passed",
		"test:\n\t./run || true":                                        "inconclusive",
		"test: build\n\t./run | tee log\nbuild:\n\tgo build ./...":      "inconclusive",
		"test:\n\t@echo TODO":                                           "inconclusive",
		"test:\n\tgo test -list . ./...":                                "inconclusive",
		"fmt-check:\n\tgofmt -l .":                                      "inconclusive",
		"fmt-check:\n\ttest -z \"$$(gofmt -l .)\"":                      "passed format",
		"fmt-check:\n\tif [ -n \"$$(gofmt -l .)\" ]; then exit 1; fi":   "passed format",
		"all: app\n\t@echo built\napp: a.o\n\t$(CC) -o $@ $^ $(LDLIBS)": "passed build",

		"test:\n\tgo test ./... | tee log\nlint:\n\tbash -o pipefail -c 'go vet ./... | cat'": "inconclusive",
		"# use pipefail\ntest:\n\tgo test ./... | tee log":                                    "inconclusive",
		"lint: SHELL := bash -o pipefail\ntest:\n\tgo test ./... | tee log":                   "inconclusive",
		"test: SHELL := bash -o pipefail\ntest:\n\tgo test ./... | tee log":                   "passed",
		"SHELL = /usr/bin/env bash -o pipefail\ntest:\n\tgo test ./... | tee log":             "passed",
		".SHELLFLAGS := -eu -o pipefail -c\ntest:\n\tgo test ./... | tee log; echo ok":        "passed",
		".SHELLFLAGS := -ec\ntest:\n\t-go test ./...":                                         "inconclusive",
		"test:\n\tset -o pipefail; go test ./... | tee log":                                   "passed",
		".ONESHELL:\ntest:\n\tgo test ./...\n\techo ok":                                       "inconclusive",
		".ONESHELL:\n.SHELLFLAGS = -c\ntest:\n\tgo test ./...\n\techo ok":                     "inconclusive",
		".ONESHELL:\n.SHELLFLAGS = -ec\ntest:\n\tgo test ./...\n\techo ok":                    "passed",
		"G := $(shell which go)\ntest:\n\t$(G) test ./... | grep -v 'no test files'":          "inconclusive",
		"G := $(shell which go)\ntest:\n\t$(G) test ./...\n\t-$(G) tool cover -func=c.out":    "passed",
		"test:\n\t./run | grep -v DEBUG":                                                      "inconclusive",
		"test:\n\t./run | diff - expected":                                                    "passed",
		"test:\n\t./run | grep -q PASS":                                                       "passed",
		"test:\n\t-./run\n\tgit status -s":                                                    "inconclusive",
		"test:\n\t./run\n\t-docker compose down":                                              "passed",
		"test:\n\tdocker compose up --exit-code-from app":                                     "passed",
		"test:\n\t-gotest ./...\n\tgo vet ./...":                                              "inconclusive",
		"test:\n\tgo test -coverprofile=c.out ./...; go tool cover -func=c.out":               "inconclusive",
		"test:\n\t@if command -v gotestsum; then gotestsum; else echo skipping; fi":           "inconclusive",
		"test:\n\tfor d in a b; do (cd $$d && go test ./...); done":                           "inconclusive",
		"test:\n\tfor d in a b; do (cd $$d && go test ./...) || exit 1; done":                 "inconclusive",
		"test: build\n\t@echo no tests yet\nbuild:\n\tgo build ./...":                         "inconclusive",
		"test: app\n\t@echo no tests yet\napp:\n\t$(CC) a.c":                                  "inconclusive",
		"test: build\nbuild:\n\t./compile":                                                    "inconclusive",
		"test: unit\n\t@echo ok\nunit:\n\t./run":                                              "passed",
		"test: go-all\ngo-all:\n\t./run":                                                      "passed",
		"P = a b\ntest: $(P)\na b:\n\t-go test ./...":                                         "inconclusive",
		"include rules.mk\ntest: $(SUITES)":                                                   "passed",
		"test:":                                                                               "inconclusive",
		"test:\n\t$(MAKE) go\ngo:\n\tgo test ./... || true":                                   "inconclusive",
		"test:\n\t$(MAKE) test":                                                               "passed",
		"test:\n\t./soft.sh":                                                                  "inconclusive",
		"test:\n\tsh hard.sh":                                                                 "passed",
		"lint:\n\t! grep -r TODO .":                                                           "passed",
	} {
		project := files{"go.mod": "", "Makefile": makefile, "soft.sh": "go test ./... || true", "hard.sh": "go test ./..."}
		if got := afterSuccess(t, project, "make"); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want %q", makefile, got, want)
		}
	}
}

func TestPackageScriptsThatSucceed(t *testing.T) {
	for script, want := range map[string]string{
		`"test": "ava"`:                          "passed",
		`"test": "cross-env CI=1 karma start"`:   "passed",
		`"test": "ava; exit 0"`:                  "inconclusive",
		`"test": "echo no tests yet && exit 0"`:  "inconclusive",
		`"lint": "standard || exit 0"`:           "inconclusive",
		`"build": "rm -rf dist && vite build"`:   "passed build",
		`"build": "vite build && cp -r a dist/"`: "passed build",
		`"format": "prettier --check ."`:         "passed format",

		`"test": "node run.js; node report.js"`:          "inconclusive",
		`"test": "node run.js && node report.js"`:        "passed",
		`"test": "node setup.js; node run.js"`:           "passed",
		`"test": "echo none", "pretest": "./prime"`:      "inconclusive",
		`"test": "ava", "posttest": "./notify || true"`:  "passed",
		`"test": "npm run jest", "jest": "jest || true"`: "inconclusive",
		`"build": "tsc"`: "passed build",
	} {
		project := files{"package.json": `{"scripts": {` + script + `}}`}
		if got := afterSuccess(t, project, "npm run "+strings.Split(script, `"`)[1]); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestShellScriptsThatSucceed(t *testing.T) {
	const strict = "#!/usr/bin/env bash\nset -euo pipefail\n"
	for want, scripts := range map[string][]string{
		"passed": {
			"set -e\ngo test ./...\necho done",
			"#!/bin/sh -e\ngo test ./...\necho done",
			"go vet ./...\ngo test \"$@\" ./...",
			"./start-db\n./run",
			"./db\nexec ./run",
			"./db\nbundle exec rspec",
			"#!/usr/bin/env python3\nprint(1)",
			"set -e\ngo test ./... || s=$?\n./tidy\nexit $s",
			"out=$(./app)\nif [ \"$out\" != hi ]; then exit 1; fi\necho ok",
			strict + "cd \"$(dirname \"$0\")/..\"\n. ./lib.sh\ngo test ./... | tee log",
			strict + "if command -v gotestsum; then gotestsum; else go test ./...; fi",
			strict + "if command -v staticcheck; then staticcheck ./...; fi\ngo test ./...",
			strict + "gofmt -w .\ngo test ./...",
			strict + "./test.sh\n./test.sh",
			"go test ./...\necho done #" + strings.Repeat("x", 64<<10),
		},
		"inconclusive": {
			"go test ./...\nif [ $? -ne 0 ]; then echo broken; exit 1; fi\necho ok",
			"go test ./...\nrc=$?\nprintf done\n[[ $rc -eq 0 ]]",
			"s=0\nfor m in a b; do go test ./$m || s=1; done\nexit $s",
			"go test ./... | grep -v ok | tee log\nexit ${PIPESTATUS[0]}",
			"t() { go test ./... || return 1; echo ok; }\nt",
			strict + "cleanup() { docker stop db || true; }\ntrap cleanup EXIT\nmain() { go test ./...; echo ok; }\nmain \"$@\"",
			strict + "for m in a b; do (cd $m && go test ./...); done\necho ok",
			strict + "find . -name go.mod | while read -r m; do go test ./...; done",
			strict + "case $1 in -h|--help) echo usage; exit 0;; unit) go test -short ./...;; *) go test ./...;; esac",
			strict + "if [ \"$1\" = --help ]; then exit 0; fi\ngo test ./...",
			"",
			"echo no tests yet",
			"go build ./...",
			"go test ./...\necho done",
			"go test ./a\ngo test ./b",
			"set -e\ngo test ./... | tee log",
			"set -e\ngo test ./... && echo ok\necho done",
			"cd \"$(dirname \"$0\")\"\ngo test ./...\ngit status",
			"for m in a b; do go test ./$m; done",
			"go test ./...\necho ran\nif [ $? -ne 0 ]; then exit 1; fi",
			"go test ./... | tee log\necho ran\nexit ${PIPESTATUS[0]}",
			"command -v go || exit 1\n./run | tee log",
			"t() { go test ./...; return 0; }\nt",
			strict + "go test ./... || true",
			strict + "set +e\ngo test ./...\nexit 0",
			strict + "trap 'exit 0' EXIT\ngo test ./...",
			strict + "t() { go test ./...; }\necho ok",
			strict + "t() { go test ./...; echo ok; }\nt || exit 1",
			strict + "[ -n \"$DB\" ] || exit 0\ngo test ./...",
			strict + "case $1 in unit) go test ./...;; esac",
			strict + "go test ./... &\nwait",
			strict + "./soft.sh",
		},
	} {
		for _, script := range scripts {
			project := files{"go.mod": "", "test.sh": script, "soft.sh": "go test ./... || true"}
			if got := afterSuccess(t, project, "./test.sh"); !strings.HasPrefix(got, want) {
				t.Errorf("%.200q: got %q, want %q", script, got, want)
			}
		}
	}
}

func TestMonoreposThatSucceed(t *testing.T) {
	packages := files{
		"packages/soft/package.json": `{"name": "@x/soft", "scripts": {"test": "node --test || true", "lint": "echo no lint yet", "build": "vite build"}}`,
		"packages/hard/package.json": `{"name": "@x/hard", "scripts": {"test": "ava", "lint": "eslint ."}}`,
		"packages/bare/package.json": `{"name": "bare"}`,
	}
	const scripts = `"scripts": {"test": "npm test --workspaces", "test:hard": "npm test -w @x/hard", "typecheck": "npm run typecheck -ws --if-present"}}`
	for _, top := range []map[string]string{
		{"package.json": `{"workspaces": ["packages/*"], ` + scripts},
		{"package.json": `{"workspaces": {"packages": ["./packages/**"]}, ` + scripts},
		{"package.json": "{" + scripts, "pnpm-workspace.yaml": "packages:\n  - 'packages/*' # all\ncatalog:\n  a: 1\n"},
	} {
		for command, want := range map[string]string{
			"npm test -w @x/soft":                       "inconclusive",
			"npm test --workspace packages/soft":        "inconclusive",
			"npm test":                                  "inconclusive",
			"pnpm -r test":                              "inconclusive",
			"pnpm --filter '...[main]' test":            "inconclusive",
			"yarn workspaces foreach -A run test":       "inconclusive",
			"npm run typecheck":                         "inconclusive",
			"npm run lint -w @x/soft":                   "inconclusive",
			"npm test -w bare --if-present":             "inconclusive",
			"npm test -w @x/hard":                       "passed",
			"npm run test:hard":                         "passed",
			"pnpm --filter hard test":                   "passed",
			"yarn workspace @x/hard test":               "passed",
			"npm run lint --workspaces --if-present":    "passed",
			"pnpm -r build":                             "passed",
			"(cd packages/bare && npm test -w @x/hard)": "passed",
		} {
			project := maps.Clone(packages)
			maps.Copy(project, top)
			if got := afterSuccess(t, project, command); !strings.HasPrefix(got, want) {
				t.Errorf("%s with %v: got %q, want %q", command, top, got, want)
			}
		}
	}
}
