VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
FUZZTIME ?= 5m

.PHONY: build test race lint lint-go lint-web format-web generate samples screenshots bench fuzz dist

build:
	$(BUILD) -o stepscope ./cmd/stepscope

test:
	go test ./...

# Real captures and sweeps over many seeds add minutes here, and no new concurrency.
race:
	STEPSCOPE_CAPTURES= go test -race -short ./...

lint: lint-go lint-web

lint-go:
	go tool templ generate -check -log-level warn
	go vet ./...
	golangci-lint run ./...

lint-web: web/node_modules
	cd web && npx biome ci --colors=off --error-on-warnings && npx tsc

format-web: web/node_modules
	cd web && npx biome check --write

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@

generate:
	go tool templ generate

samples:
	go run ./fixtures/cmd/samples

screenshots:
	go run ./web/cmd/screenshots docs/screenshots

bench: build
	go run ./cmd/bench $(BENCH)

fuzz:
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit 1; \
	done

dist:
	rm -rf dist && mkdir dist
	for platform in $(PLATFORMS); do \
		suffix=$$([ $${platform%-*} = windows ] && echo .exe); \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o dist/stepscope-$$platform$$suffix ./cmd/stepscope || exit 1; \
	done
	cd dist && shasum -a 256 stepscope-* > SHA256SUMS
