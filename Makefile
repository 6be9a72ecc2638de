# Needs Go, make and Python 3, and a C compiler for XLA. All else is installed into .tools.

export GOTOOLCHAIN := go$(shell sed -n 's/^go //p' go.mod)
export GOEXPERIMENT := simd
export CITYVEC_TOOLS := $(CURDIR)/.tools

VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' source.go)
PLATFORM = $(shell GOOS=$(GOOS) GOARCH=$(GOARCH) go env GOOS GOARCH | paste -sd_ -)
RELEASE = cityvec_$(VERSION)_$(PLATFORM)

GOLANGCI := .tools/golangci-lint-v2.15.0/golangci-lint
GOTESTSUM := .tools/gotestsum-v1.13.0/gotestsum
PYLINT := .tools/pylint/bin
PYTHON_FILES := $(wildcard bench internal/kernel/execute.py)

# Tests read real data from ../shared, where it is present, instead of downloading it.
MIRROR := $(if $(wildcard ../shared/mirror),CITYVEC_MIRROR="$(CURDIR)/../shared/mirror")
# Each test has an empty store, but all share the downloaded models.
MODELS := HF_HUB_CACHE="$${HF_HUB_CACHE:-$${HF_HOME:-$$HOME/.cache/huggingface}/hub}"
# As cells are built, so that both share one build cache.
LEAN := -gcflags=all=-dwarf=false -ldflags='-s -w'
PACKAGES ?= ./...

RACES ?=

.PHONY: bench demo lab notebooks build dist test lint cross clean

demo: build
	bin/cityvec run notebooks/01-quick-start.ipynb -o out/quick-start.html

lab: build
	bin/cityvec lab notebooks

# Refreshes the outputs that are kept in the notebooks, at full size.
notebooks: build
	for n in notebooks/*.ipynb; do $(MIRROR) bin/cityvec run $$n --in-place -o out/$$(basename $$n .ipynb).html || exit; done

build:
	go build $(LEAN) -o bin/cityvec ./cmd/cityvec
	bin/cityvec install-xla

# For another platform: make dist GOOS=darwin GOARCH=arm64. That program has no XLA; its cells do.
dist:
	rm -rf dist/$(RELEASE)
	go build $(LEAN) -o dist/$(RELEASE)/cityvec ./cmd/cityvec
	cp -R LICENSE $(wildcard README.md docs) dist/$(RELEASE)
	tar -C dist -czf dist/$(RELEASE).tar.gz $(RELEASE)
	rm -rf dist/$(RELEASE)

test: lint build $(GOTESTSUM)
	bin/cityvec kernel setup
	$(MIRROR) $(MODELS) $(GOTESTSUM) --format=pkgname -- -count=1 -timeout=30m $(PACKAGES)

# golangci-lint includes gofmt; see .golangci.yml.
lint: $(GOLANGCI) $(PYLINT)/mypy
	go vet $(PACKAGES)
	$(GOLANGCI) run $(PACKAGES)
	$(PYLINT)/ruff check $(PYTHON_FILES)
	$(PYLINT)/mypy --ignore-missing-imports --disallow-untyped-defs $(PYTHON_FILES)

# Needs ../shared, and the peers of bench/environment.yml at CITYVEC_PEER_PYTHON.
bench: build
	bin/cityvec kernel setup
	$(MODELS) go run ./bench/speed -races '$(RACES)'

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build ./...

clean:
	rm -rf bin dist out .tools

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install -ldflags='-s -w' github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(lastword $(subst -, ,$(@D)))

$(GOTESTSUM):
	GOBIN="$(CURDIR)/$(@D)" go install -ldflags='-s -w' gotest.tools/gotestsum@$(lastword $(subst -, ,$(@D)))

$(PYLINT)/mypy:
	python3 -m venv .tools/pylint
	$(PYLINT)/pip install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
