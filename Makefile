# Every target builds without cgo and with no other flag that changes the compiled packages, so that
# all share one build cache, the binary is static, and nothing needs a C compiler.
export CGO_ENABLED := 0

SHELL := bash
.SHELLFLAGS := -euo pipefail -c

# Suites that need more than an API server carry one of these build tags.
ALL_TAGS := services,e2e
PACKAGES ?= ./...

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-15s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: test
test: ## Run the unit and envtest suites.
	@assets=$$(hack/programs envtest); KUBEBUILDER_ASSETS=$$assets go test $(PACKAGES)

.PHONY: lint
lint: ## Run go vet and golangci-lint.
	go vet -tags $(ALL_TAGS) ./...
	@folder=$$(hack/programs golangci-lint); "$$folder/golangci-lint" run ./...
