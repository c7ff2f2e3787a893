//go:build e2e

// Package gitops tests Inquest beside a real Argo CD and Gitea, in the lab. Run it with `make e2e-gitops`.
package gitops

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/services"
	"inquest.dev/inquest/test/story"
)

var (
	cluster *lab.Lab
	gitea   *services.Gitea
)

func TestGitOps(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(story.Patience)
	SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "GitOps")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	cluster = must(lab.Connect(ctx))
	DeferCleanup(cluster.Close)
	gitea = services.StartGitea(GinkgoT(), true)
	services.StartArgoCD(GinkgoT(), cluster.Kubeconfig)
})

var _ = JustAfterEach(func(ctx SpecContext) {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(cluster.Describe(ctx))
	}
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// application is the name of an Argo CD Application.
type application string

// create makes it deliver a folder of the repository to the namespace of its own name.
func (a application) create(ctx context.Context, syncPolicy string) {
	GinkgoHelper()
	a.createWith(ctx, "", syncPolicy)
}

// createWith gives its source more settings.
func (a application) createWith(ctx context.Context, source, syncPolicy string) {
	GinkgoHelper()
	must(
		cluster.Run(
			ctx,
			fmt.Appendf(
				nil,
				`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %[1]s}, spec: {project: default,
  source: {repoURL: "%s/team/deploy.git", path: %[1]s, targetRevision: main, %[4]s},
  destination: {server: "https://kubernetes.default.svc", namespace: %[1]s}, syncPolicy: %[3]s}}`,
				a,
				gitea.URL,
				syncPolicy,
				source,
			),
			"kubectl",
			"-n",
			services.ArgoNamespace,
			"apply",
			"-f",
			"-",
		),
	)
}

func (a application) kubectl(ctx context.Context, verb string, args ...string) (string, error) {
	return cluster.Kubectl(
		ctx,
		append([]string{"-n", services.ArgoNamespace, verb, "application", string(a)}, args...)...)
}

// refresh does what the forge's webhook would: it has Argo CD look at the repository now.
func (a application) refresh(ctx context.Context) {
	GinkgoHelper()
	must(a.kubectl(ctx, "annotate", "--overwrite", "argocd.argoproj.io/refresh=hard"))
}

// state gives the sync status, the health, and the revision that was last deployed.
func (a application) state(ctx context.Context) (string, error) {
	return a.kubectl(ctx, "get", "-o",
		"jsonpath={.status.sync.status} {.status.health.status} {.status.history[-1:].revision}")
}
