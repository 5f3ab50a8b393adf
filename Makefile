# docs/testing.md explains these. ARGS passes flags, as in: make interop ARGS='-run Pitfall -v'

DIST = dist
VERSION = $(shell git describe --tags --always --dirty)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build dist test lint typecheck interop world bench

build:
	CGO_ENABLED=0 go build -trimpath -o fedquery ./cmd/fedquery

dist:
	.ci/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

test:
	go test $(ARGS) ./...

lint:
	golangci-lint run --build-tags interop $(ARGS) ./...

typecheck:
	npx --yes --package typescript@5.9.3 tsc --checkJs --project server/workbench

interop:
	go test -tags interop -count=1 $(ARGS) ./testbed/

world:
	go run ./testbed/cmd/up $(ARGS)

bench:
	@go run ./bench $(ARGS)
