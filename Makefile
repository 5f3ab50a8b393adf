# docs/testing.md explains these. ARGS passes flags, as in: make interop ARGS='-run Pitfall -v'

DIST = dist
VERSION = $(shell git describe --tags --always --dirty)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# The packages whose tests have goroutines share state. The race detector needs a build of its own, and is slow.
CONCURRENT = ./test/engine ./exec ./planner/... ./members/access ./server ./internal/spool ./test/faults

.PHONY: build dist test race vet lint typecheck interop firefox libxml2 parquet s3 trino world bench bench-quick bench-files bench-sql

build:
	CGO_ENABLED=0 go build -trimpath -o fedquery ./cmd/fedquery

dist:
	.ci/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

test:
	go test $(ARGS) ./...
	go test -C bench $(ARGS) ./...

race:
	CGO_ENABLED=1 go test -race -short -timeout 30m $(ARGS) $(CONCURRENT)

vet:
	go vet -tags interop ./...
	go vet -C bench ./...

lint:
	golangci-lint run --build-tags interop $(ARGS) ./...
	cd bench && golangci-lint run --build-tags interop $(ARGS) ./...

typecheck:
	npx --yes --package typescript@5.9.3 tsc --checkJs --project server/workbench

interop:
	go test -tags interop -count=1 -timeout 30m $(ARGS) ./testbed/

firefox:
	go test -tags interop -count=1 ./testbed -run WorkbenchInFirefox -firefox $(ARGS)

libxml2:
	go test -tags interop -count=1 ./internal/xpath -run Libxml2 $(ARGS)

parquet:
	go test -tags interop -count=1 ./wrappers/rml/sources -run ParquetBeside $(ARGS)

s3:
	go test -tags interop -count=1 ./testbed -run SeaweedFS -s3 $(ARGS)

trino:
	FEDQUERY_SQL_WORLDS=$${FEDQUERY_SQL_WORLDS:-2} go test -tags interop -count=1 -timeout 60m ./testbed -run Trino -trino $(ARGS)

world:
	go run ./testbed/cmd/up $(ARGS)

bench:
	@go run -C bench . $(ARGS)
	@$(if $(ARGS),,$(MAKE) --no-print-directory bench-sql bench-files)

bench-files:
	@go run -C bench ./files $(ARGS)

bench-quick:
	@go run -C bench . -workloads world -engines fedquery,hand -latencies 20ms
	@go run -C bench . -workloads shop-200 -engines fedquery-summary,hand -latencies 20ms

bench-sql:
	@go run -C bench ./sql $(ARGS)
