GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := $(CURDIR)/.tools/golangci-lint-$(GOLANGCI_LINT_VERSION)
PKGS ?= ./...

.PHONY: build run test lint

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

run: build
	bin/jetjob dev

test:
	go test $(TESTFLAGS) $(PKGS)

lint: $(GOLANGCI_LINT)
	go vet $(PKGS)
	$(GOLANGCI_LINT) run --allow-serial-runners $(PKGS)

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv .tools/golangci-lint $@
