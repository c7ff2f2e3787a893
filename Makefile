# Every target but test-race builds without cgo, and with no other flag that changes the compiled packages.
# So all share one build cache, the binary is static, and nothing needs a C compiler.
export CGO_ENABLED := 0
# golangci-lint caches findings with their paths, and those of another checkout would escape this one's exclusions.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/inquest/Chart.yaml)
IMAGE ?= localhost/inquest:$(VERSION)
CA_CERTIFICATES ?= $(firstword $(wildcard /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem))
ARCH ?= $(shell go env GOARCH)
OS ?= $(shell go env GOOS)
PACKAGES ?= ./...
# RELEASED is the commit of the last release.
RELEASED ?= e27c167

LDFLAGS = -s -w -X inquest.dev/inquest/internal/platform/version.Version=$(VERSION)
RELEASE = inquest-$(VERSION)-$(OS)-$(ARCH)
SHA256 = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
PACK = go run ./hack/image --ca-certificates "$(CA_CERTIFICATES)"
WITH_ENVTEST = assets=$$(hack/programs envtest) && export KUBEBUILDER_ASSETS="$$assets" &&

# The packages that have a test file with the build tag "services".
SERVICE_PACKAGES = $(sort $(dir $(shell grep -rlE --include='*_test.go' '^//go:build.*services' ./api ./cmd ./internal ./test)))
# The packages that start goroutines, which are those that check for leaks.
RACE_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' 'leaks.Check' ./api ./internal ./test)))

.PHONY: help build image dist generate format verify test test-services test-race chaos lint krew bench demo demo-live e2e e2e-gitops e2e-upgrade faults night recording lab

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-15s %s\n", $$1, $$2}' Makefile

build: ## Build bin/inquest.
	go build -ldflags '$(LDFLAGS)' -o bin/inquest ./cmd/inquest

image: ## Build the image as bin/inquest.tar, with no Docker. IMAGE names it.
	GOOS=linux GOARCH=$(ARCH) go build -ldflags '$(LDFLAGS)' -o bin/linux/inquest ./cmd/inquest
	$(PACK) --binary bin/linux/inquest --name $(IMAGE) --output bin/inquest.tar

dist: ## Build an archive in dist/ with the binary, the chart and the manual. OS and ARCH name the platform.
	rm -rf dist/$(RELEASE) && mkdir -p dist/$(RELEASE)
	GOOS=$(OS) GOARCH=$(ARCH) go build -ldflags '$(LDFLAGS)' -o dist/$(RELEASE)/inquest ./cmd/inquest
	ln -s inquest dist/$(RELEASE)/kubectl-inquest
	cp -R README.md AGENT_BOUNDARIES.md docs charts config dist/$(RELEASE)
	cd dist && tar -czf $(RELEASE).tar.gz $(RELEASE) && rm -r $(RELEASE) && $(SHA256) $(RELEASE).tar.gz >$(RELEASE).tar.gz.sha256

generate: ## Write the generated files, which docs/development.md lists.
	hack/generate

format: ## Format the Go code, and wrap its lines at 120 columns.
	@folder=$$(hack/programs golangci-lint) && "$$folder/golangci-lint" fmt ./...

test: ## Run the unit and envtest suites. PACKAGES narrows them.
	@$(WITH_ENVTEST) go test -timeout 30m $(PACKAGES)

verify: ## Run every suite that .ci/run leaves out. Needs root, and most of an hour.
	hack/cluster install chromium
	$(MAKE) -j1 test-services test-race chaos e2e e2e-gitops e2e-upgrade faults RUNS=$(or $(RUNS),28)

test-services: ## Run the suites that need Prometheus, Alertmanager, Gitea, SeaweedFS, Jaeger, OpenSearch, External Secrets, Helm or Chromium.
	@$(WITH_ENVTEST) folders=$$(hack/programs helm prometheus gitea oauth2-proxy seaweedfs jaeger opensearch external-secrets) && \
		PATH="$$PATH:$$assets:$$folders" go test -tags services $(SERVICE_PACKAGES)

test-race: ## Run the suites of concurrent code under the race detector. Needs a C compiler.
	@$(WITH_ENVTEST) CGO_ENABLED=1 go test -race -vet=off -gcflags='all=-l -dwarf=false' -ldflags=-w $(RACE_PACKAGES)

chaos: build ## Play incidents with a seeded fault each. RUNS (500) and SEED (1) choose them; FOCUS narrows them.
	go build -o bin/chaos ./test/chaos
	@$(WITH_ENVTEST) folder=$$(hack/programs prometheus) && \
		PATH="$$PATH:$$folder" exec bin/chaos -focus '$(FOCUS)' $(if $(RUNS),-runs $(RUNS)) $(if $(SEED),-seed $(SEED))

lint: ## Run go vet, golangci-lint, helm lint and actionlint, and check the imports and the generated files.
	go vet -tags services,e2e ./...
	@folder=$$(hack/programs golangci-lint) && "$$folder/golangci-lint" run ./...
	go run ./hack/imports
	hack/generate --check
	@folder=$$(hack/programs helm) && "$$folder/helm" lint --strict --quiet charts/inquest
	@folder=$$(hack/programs actionlint) && "$$folder/actionlint" .github/workflows/*.yaml .gitea/workflows/*.yaml

krew: ## Write the plugin's krew manifest and archives to dist/krew, for PLATFORMS and RELEASE_URL.
	@hack/krew '$(VERSION)' '$(LDFLAGS)' '$(or $(RELEASE_URL),https://example.com/inquest)' $(or $(PLATFORMS),$(shell go env GOOS)/$(ARCH))

bench: build ## Measure speed and memory on a real API server. FOCUS narrows it; TIMES=10 multiplies the sizes.
	go build -o bin/bench ./test/bench
	@$(WITH_ENVTEST) PATH="$$assets:$$PATH" exec bin/bench -only '$(FOCUS)' -times $(or $(TIMES),1)

demo: build ## Tell the story on a real API server, with replayed pods. KEEP=1 leaves it up.
	go build -o bin/demo ./test/demo
	@$(WITH_ENVTEST) PATH="$$assets:$$PATH" exec bin/demo $(if $(filter 1,$(KEEP)),--keep)

demo-live: lab ## Tell the story in the lab, with real pods and alerts. Needs root.
	go build -o bin/demo ./test/demo
	@hack/cluster with bin/demo --live

recording: lab ## Record the live run that make demo replays. Needs root.
	go build -o bin/demo ./test/demo
	@hack/cluster with bin/demo --live --record

e2e: lab ## Test the chart and the image in the lab. Needs root. FOCUS narrows it.
	go test -c -tags e2e -o bin/e2e.test ./test/e2e
	@folder=$$(hack/programs kube-router) && \
		PATH="$$PATH:$$folder" hack/cluster with bin/e2e.test -ginkgo.v -ginkgo.timeout 15m -ginkgo.focus '$(FOCUS)'

e2e-gitops: lab ## Test in the lab beside a real Argo CD and Gitea. Needs root. Argo CD takes minutes to build.
	$(PACK) --binary bin/linux/inquest --name localhost/inquest:next --output bin/inquest-next.tar
	go test -c -tags e2e -o bin/gitops.test ./test/gitops
	@folders=$$(hack/programs argocd redis gitea) && \
		PATH="$$PATH:$$folders" hack/cluster with bin/gitops.test -ginkgo.v -ginkgo.timeout 20m -ginkgo.focus '$(FOCUS)'

e2e-upgrade: lab bin/released-$(RELEASED) ## Upgrade the last release in the lab, amid its incidents. Needs root, and Git's history.
	go test -c -tags e2e -o bin/upgrade.test ./test/upgrade
	@folder=$$(hack/programs kube-router) && \
		PATH="$$PATH:$$folder" hack/cluster with bin/upgrade.test -ginkgo.v -ginkgo.timeout 20m -released bin/released-$(RELEASED)

# Only the chart and the image are kept, so that no tool takes the release's files for this checkout's.
bin/released-%:
	source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $* | tar -x -C "$$source" && \
		$(MAKE) --no-print-directory -C "$$source" image IMAGE=localhost/inquest:released && \
		mkdir -p $@/bin && mv "$$source/bin/inquest.tar" $@/bin && mv "$$source/charts" $@

faults: lab ## Provoke real faults in the lab. Needs root. FOCUS narrows them; RECORD=1 records them.
	go test -c -tags e2e -o bin/faults.test ./test/faults
	@hack/cluster with bin/faults.test -test.run TestFaults -only '$(FOCUS)' $(if $(filter 1,$(RECORD)),-record)

night: lab ## Play a night of incidents in the lab. Needs root. SEED (1) orders them; FOCUS narrows them.
	$(if $(OPERATOR),$(MAKE) --no-print-directory -C $(OPERATOR) image IMAGE=localhost/inquest:lab)
	hack/programs servers >/dev/null
	go build -o bin/night ./test/night
	@folder=$$(hack/programs external-secrets) && \
		PATH="$$PATH:$$folder" hack/cluster with bin/night -focus '$(FOCUS)' -seed $(or $(SEED),1) -operator '$(OPERATOR)'

lab: ## Get the lab's programs and build its images. Needs root.
	hack/cluster install
	@$(MAKE) --no-print-directory build image IMAGE=localhost/inquest:lab
	go build -o bin/linux/workload ./test/workload
	$(PACK) --binary bin/linux/workload --name lab.test/workload:1 --output bin/workload.tar
