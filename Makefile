VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
# The launcher's name on npm. Each platform's package adds its own to that.
NPM_NAME ?= @byline-dev/byline
BUILD := -trimpath -ldflags '-s -w -X github.com/byline-dev/byline/internal/base/version.release=$(VERSION)'
KILLS ?= 1000
SEED ?= 1
FUZZTIME ?= 30s
# The packages whose tests run in one process, where the race detector can see them.
RACE := ./internal/journal/... ./internal/evidence/shell ./internal/app/mcpserver ./internal/reconcile/...
export CGO_ENABLED := 0

.PHONY: build install demo test race e2e bench lint cross soak fuzz mutate dist gate release

build:
	go build $(BUILD) -o bin/ ./cmd/...

install:
	go install $(BUILD) ./cmd/...

demo: build
	bin/byline demo

# Go's cache of results cannot see the binaries that tests build, hence -count=1.
test:
	go test -count=1 $(TESTFLAGS) ./...

race:
	CGO_ENABLED=1 go test -race -count=1 $(TESTFLAGS) $(RACE)

# These tests often wait for another process, so more of them run at once than a small machine has cores.
e2e:
	go test -tags e2e -count=1 -parallel 4 -timeout 30m $(TESTFLAGS) ./e2e ./internal/dev/tools/gate

bench:
	go test -tags bench -run '^$$' -bench . -benchtime 1x -timeout 30m ./bench

# The linter's cache holds absolute paths. Shared between checkouts, it reports on files that are gone and misses their nolint comments.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/lint
lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "run gofmt -w on:" $$unformatted >&2; exit 1; }
	golangci-lint run

# -trimpath lets these builds share their objects with those of a release.
cross:
	for os in linux darwin windows; do for arch in amd64 arm64; do \
		export GOOS=$$os GOARCH=$$arch; \
		go build -trimpath ./... && go vet -trimpath ./... || exit; \
	done; done
	go vet -trimpath -tags e2e,bench,soak,history ./...

soak:
	go test -tags soak -count=1 -timeout 45m -v $(TESTFLAGS) ./soak -kills $(KILLS) -seed $(SEED) $(SOAKFLAGS)

# Go's fuzzer can fail on its own deadline, so a target gets a second try. A bad input is saved, and fails that too.
fuzz:
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | while IFS=': ' read -r file _ name; do \
		echo "$$name in $$file"; \
		fuzz() { go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s "$${file%/*}"; }; \
		fuzz || fuzz || exit; \
	done

mutate:
	@go run ./internal/dev/tools/mutate

# A snapshot publishes nothing. One build at a time keeps the programs of an archive in one order.
dist:
	go run ./internal/dev/tools/pack notices .cache/THIRD_PARTY_NOTICES.txt
	VERSION=$(VERSION) goreleaser release --snapshot --clean --parallelism 1 --timeout 60m
	go run ./internal/dev/tools/pack npm $(NPM_NAME) .cache/THIRD_PARTY_NOTICES.txt dist

gate:
	@go run ./internal/dev/tools/gate

release:
	@go run ./internal/dev/tools/gate -release
