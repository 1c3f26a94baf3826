GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := $(CURDIR)/.tools/golangci-lint-$(GOLANGCI_LINT_VERSION)
PKGS ?= ./...

.PHONY: build run test lint bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

run: build
	bin/jetjob dev

test:
	go test $(TESTFLAGS) $(PKGS)

lint: $(GOLANGCI_LINT)
	go vet $(PKGS)
	$(GOLANGCI_LINT) run --allow-serial-runners $(PKGS)
ifeq ($(PKGS),./...)
	cd test/bench && GOOS=linux $(GOLANGCI_LINT) run --allow-serial-runners
	cd test/interop && GOOS=linux $(GOLANGCI_LINT) run --allow-serial-runners
endif

# Linux only. Flags go in BENCH, as in: make bench BENCH='-only w1,w2 -rounds 1'
bench: build
	go build -C test/bench -o $(CURDIR)/.tools/ . github.com/nats-io/nats-server/v2
	@.tools/bench $(BENCH)

# Writes the data folder and the backup that later releases must open. Not for a format that has been released.
.PHONY: fixture
fixture:
	go test ./test/operations -count=1 -run TestRegenerateFixture -regenerate

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv .tools/golangci-lint $@

SEED ?= 1
SEEDS ?= 10000

.PHONY: simulate
simulate:
	go test ./scheduler/internal/core -count 1 -timeout 0 -run TestPromisesHoldUnderFaults -seed $(SEED) -seeds $(SEEDS)

# Real XXL-JOB executors against the bridge. Linux only; it needs Java 17, Maven, and Python 3 with pip.
EXECUTORS := $(CURDIR)/.tools/interop

.PHONY: interop
interop: $(EXECUTORS)/java-2.5.0 $(EXECUTORS)/java-3.3.2 $(EXECUTORS)/pyxxl-0.4.7
	go build -C test/interop -o $(EXECUTORS)/ ./goexecutor
	go test -C test/interop -count=1 $(TESTFLAGS) .

$(EXECUTORS)/java-%:
	mvn --quiet --batch-mode --file test/interop/testdata/pom.xml -Dxxl.version=$* -DoutputDirectory=$@.part \
		org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
	mv $@.part $@

$(EXECUTORS)/pyxxl-%:
	python3 -m pip install --quiet --upgrade --target $@.part pyxxl==$*
	mv $@.part $@
