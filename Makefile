VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
BUILD := -trimpath -ldflags '-s -w -X github.com/byline-dev/byline/internal/version.release=$(VERSION)'
export CGO_ENABLED := 0

.PHONY: build install demo test e2e bench lint

build:
	go build $(BUILD) -o bin/ ./cmd/...

install:
	go install $(BUILD) ./cmd/...

demo: build
	bin/byline demo

test:
	go test ./...

e2e:
	go test -tags e2e -count=1 -timeout 30m ./e2e

bench:
	go test -tags bench -run '^$$' -bench . -benchtime 1x -timeout 30m ./bench

lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	golangci-lint run
	go vet -tags e2e,bench,soak ./...
	for os in linux darwin windows; do for arch in amd64 arm64; do \
		GOOS=$$os GOARCH=$$arch go build ./... && GOOS=$$os GOARCH=$$arch go vet ./... || exit; \
	done; done
