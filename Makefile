GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := $(CURDIR)/.tools/golangci-lint-$(GOLANGCI_LINT_VERSION)
PKGS ?= ./...

.PHONY: build run test lint bench

# The toolchain takes the version from git, whatever GOFLAGS says.
GOBUILD := CGO_ENABLED=0 go build -trimpath -buildvcs=auto

build:
	$(GOBUILD) -o bin/ ./cmd/...

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# An archive for each platform, with the committed manual. It needs a git clone, tar and zip.
.PHONY: dist
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(GOBUILD) -ldflags='-s -w' -o dist/stage/ ./cmd/...; \
		version=$$(go version -m dist/stage | awk '$$1 == "mod" { print $$3; exit }'); \
		case $$version in v*) ;; *) echo 'the build has no version: run make dist in a git clone' >&2; exit 1;; esac; \
		name=jetjob_$${version#v}_$${os}_$$arch; \
		git archive HEAD docs $$(git ls-tree --name-only HEAD README.md CHANGELOG.md LICENSE) | tar -xf - -C dist/stage; \
		mv dist/stage dist/$$name; \
		(cd dist; if [ $$os = windows ]; then zip -qr $$name.zip $$name; else tar --owner=0 --group=0 -czf $$name.tar.gz $$name; fi); \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 jetjob_* > SHA256SUMS

run: build
	bin/jetjob dev

test:
	go test $(TESTFLAGS) $(PKGS)
	@for name in "$$CHROMIUM" chromium chromium-browser google-chrome; do command -v "$$name" >/dev/null && exit; done; \
		echo "Skipped the browser tests: install Chromium, or set CHROMIUM to its path."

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

# Linux only. Flags go in CHAOS and SOAK, as in: make chaos CHAOS='-short -seed 7'
.PHONY: chaos soak
chaos:
	go run ./test/faults/cmd/chaos $(CHAOS)

soak:
	go run ./test/faults/cmd/soak $(SOAK)
