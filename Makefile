# Each target installs what it needs, through sudo unless run as root. "make help" lists them.

VERSION ?= $(shell scripts/version.sh)
PREFIX ?= /usr/local
SOAK ?= 30m

# Downloads and development tools are shared by every checkout.
export IRWATCH_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/irwatch
export PATH := $(PATH):$(IRWATCH_CACHE)/mediamtx/bin:$(IRWATCH_CACHE)/golangci-lint/bin
export ORT_DISABLE_TELEMETRY := 1
PYTHON := $(IRWATCH_CACHE)/train/bin/python

.PHONY: build demo test test-train test-long test-service test-install lint bench bench-gpu soak deb install uninstall help

build: ## Build bin/irwatch
	@scripts/setup.sh build
	go build -ldflags '-X main.version=$(VERSION)' -o bin/irwatch ./cmd/irwatch

demo: build ## Watch a simulated sea
	bin/irwatch demo

test: ## Run the Go tests under the race detector
	@scripts/setup.sh build test
	go test -race ./...

test-train: ## Test train/
	@scripts/setup.sh train
	cd train && $(PYTHON) -m pytest

test-long: ## Run the Go tests with those that take minutes
	@scripts/setup.sh build test train
	IRWATCH_LONG=1 IRWATCH_TRAIN_PYTHON=$(PYTHON) go test -timeout 1h ./...

test-service: deb ## Test the package under systemd, with a V4L2 camera, in QEMU (as root)
	@scripts/setup.sh guest
	scripts/guest.sh scripts/test-service.sh dist/irwatch_$(VERSION)_*.deb

test-install: deb ## Test the package and "make install" on a bare Debian 12 (as root)
	@scripts/setup.sh bare
	scripts/test-install.sh dist/irwatch_$(VERSION)_*.deb

# -race lets the linter reuse what "make test" compiled.
lint: ## Run the linters and type checkers
	@scripts/setup.sh build lint train
	GOFLAGS="$$(go env GOFLAGS) -race" golangci-lint run ./...
	cd train && $(PYTHON) -m ruff check .. && $(PYTHON) -m ruff format --check .. && $(PYTHON) -m mypy
	npm run --silent lint
	npm run --silent typecheck
	shellcheck -x -P scripts .ci/run packaging/debian/p* */*.sh train/recipes/*.sh

bench: build ## Measure irwatch and its peers
	bench/run.sh

bench-gpu: build ## Check and measure the CUDA path
	bench/gpu.sh

soak: ## Look for leaks for SOAK (30m)
	@scripts/setup.sh build test
	IRWATCH_SOAK=$(SOAK) go test -v -count 1 -timeout 0 -run Soak ./e2e

deb: build ## Write a package to dist/
	@scripts/setup.sh deb
	packaging/deb.sh $(VERSION)

install: build ## Install under PREFIX (/usr/local), with the systemd unit
	packaging/install.sh $(PREFIX)

uninstall: ## Undo install, keeping the configuration and data
	packaging/uninstall.sh $(PREFIX)

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-14s%s\n", $$1, $$2}' Makefile
