# docs/testing.md explains these. ARGS passes flags, as in: make interop ARGS='-run Pitfall -v'

.PHONY: build test lint interop world bench

build:
	CGO_ENABLED=0 go build -trimpath -o fedquery ./cmd/fedquery

test:
	go test $(ARGS) ./...

lint:
	golangci-lint run --build-tags interop $(ARGS) ./...

interop:
	go test -tags interop -count=1 $(ARGS) ./testbed/

world:
	go run ./testbed/cmd/up $(ARGS)

bench:
	@go run ./bench $(ARGS)
