//go:build e2e

package gitops

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/services"
	"inquest.dev/inquest/test/story"
)

// It goes first, so that Argo CD finds nothing of Inquest in the cluster.
var _ = Describe("The shipped Application", Ordered, SpecPriority(1), func() {
	const app, namespace = application("inquest"), lab.QuietPrefix + "delivered"
	var (
		clone string
		kept  []string
	)

	git := func(ctx context.Context, args ...string) string {
		GinkgoHelper()
		return strings.TrimSpace(must(cluster.Run(ctx, nil, "git", append([]string{
			"-C",
			clone,
			"-c",
			"user.name=test",
			"-c",
			"user.email=test@example.com",
			"-c",
			"http.extraHeader=Authorization: token " + gitea.Token,
		}, args...)...)))
	}
	promote := func(ctx context.Context, tag string) (commit string) {
		GinkgoHelper()
		command := cluster.Command(ctx, "hack/promote", gitea.URL+"/team/deploy.git", "localhost/inquest", tag)
		command.Env = append(command.Env, "GITOPS_TOKEN="+gitea.Token)
		services.Run(GinkgoT(), command)
		git(ctx, "pull")
		return git(ctx, "rev-parse", "HEAD")
	}
	expectRunning := func(ctx context.Context, commit, tag string) {
		GinkgoHelper()
		app.refresh(ctx)
		Eventually(ctx, func() (string, error) {
			state, err := app.state(ctx)
			// Argo CD can miss the last change of a resource's health, and keep the old one until it is asked.
			if strings.HasPrefix(state, "Synced") && !strings.HasPrefix(state, "Synced Healthy") {
				must(app.kubectl(ctx, "annotate", "--overwrite", "argocd.argoproj.io/refresh=normal"))
			}
			return state, err
		}).WithPolling(3*time.Second).Should(Equal("Synced Healthy "+commit),
			func() string { return must(app.kubectl(ctx, "get", "-o", "jsonpath={.status}")) })
		Eventually(ctx, func() ([]corev1.Pod, error) {
			var pods corev1.PodList
			err := cluster.List(ctx, &pods, client.InNamespace(lab.OperatorNamespace))
			return pods.Items, err
		}).Should(And(HaveLen(3), HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", "localhost/inquest:"+tag))))))
	}
	stored := func(ctx context.Context) []string {
		GinkgoHelper()
		return strings.Fields(
			must(
				cluster.Kubectl(ctx, "-n", namespace, "get", "investigations,evidence", "-o",
					"jsonpath={.items[*].metadata.uid}"),
			),
		)
	}
	open := func(ctx context.Context, name string, policy v1alpha1.Policy) *v1alpha1.Investigation {
		GinkgoHelper()
		investigation := &v1alpha1.Investigation{
			Spec: v1alpha1.InvestigationSpec{Title: v1alpha1.NeutralTitle(namespace, nil), Policy: policy},
		}
		investigation.Namespace, investigation.Name = namespace, name
		Expect(cluster.Create(ctx, investigation)).To(Succeed())
		return investigation
	}
	expectAnswer := func(ctx context.Context, investigation *v1alpha1.Investigation) {
		GinkgoHelper()
		Expect(
			cluster.AwaitObject(ctx, "the diagnosis", investigation,
				func() bool { return investigation.Status.Phase.Final() }),
		).To(Succeed())
		Expect(investigation.Status.Outcome).To(Equal(v1alpha1.OutcomeHealthy))
	}

	BeforeAll(func(ctx SpecContext) {
		for _, image := range []string{"bin/inquest.tar", "bin/inquest-next.tar"} {
			must(cluster.Run(ctx, nil, "hack/cluster", "load", image))
		}
		must(
			cluster.Kubectl(ctx, "-n", services.ArgoNamespace, "patch", "configmap", "argocd-cm", "--patch-file",
				"config/argocd/health.yaml"),
		)
		Expect(cluster.Deploy(ctx, story.Workload(namespace, "web"))).To(Succeed())
		gitea.Commit("", "inquest/values.yaml",
			"{image: {pullPolicy: Never}, gateway: {replicas: 1}, remediation: {namespaces: ["+namespace+"]}}")
		clone = GinkgoT().TempDir()
		git(ctx, "clone", gitea.URL+"/team/deploy.git", ".")
	})

	It("installs what hack/promote commits, and is Synced and Healthy", func(ctx SpecContext) {
		commit := promote(ctx, "lab")
		Expect(promote(ctx, "lab")).To(Equal(commit), "the same release makes no second commit")
		manifest := strings.Replace(string(must(os.ReadFile("config/argocd/application.yaml"))),
			"https://git.example.com", gitea.URL, 1)
		must(cluster.Run(ctx, []byte(manifest), "kubectl", "apply", "-f", "-"))
		expectRunning(ctx, commit, "lab")
		Expect(
			cluster.Kubectl(ctx, "get", "namespace", lab.OperatorNamespace, "--show-labels"),
		).To(ContainSubstring("enforce=restricted"))
	})

	It("stays so, with no further sync, while Investigations come and go", func(ctx SpecContext) {
		const fields = "jsonpath={.status.sync.status} {.status.health.status} {.status.health.lastTransitionTime} {.status.operationState.startedAt}"
		before := must(app.kubectl(ctx, "get", "-o", fields))
		Expect(before).To(HavePrefix("Synced Healthy"))
		for _, name := range []string{"gone", "kept"} {
			investigation := open(ctx, name, v1alpha1.PolicyFull)
			expectAnswer(ctx, investigation)
			if name == "gone" {
				Expect(cluster.Delete(ctx, investigation)).To(Succeed())
			}
			app.refresh(ctx)
			Eventually(
				app.kubectl,
			).WithArguments(ctx, "get", "-o", "jsonpath={.metadata.annotations}").
				ShouldNot(ContainSubstring("/refresh"))
			Expect(app.kubectl(ctx, "get", "-o", fields)).To(Equal(before))
		}
	})

	It("upgrades and rolls back with no Investigation lost, and finishes one that was open", func(ctx SpecContext) {
		waiting := open(ctx, "waiting", v1alpha1.PolicyManual)
		Eventually(ctx, stored).Should(HaveLen(3), "two Investigations, and the Evidence of one")
		kept = stored(ctx)
		expectRunning(ctx, promote(ctx, "next"), "next")
		Expect(stored(ctx)).To(Equal(kept))
		expectAnswer(ctx, open(ctx, "upgraded", v1alpha1.PolicyFull))
		kept = stored(ctx)

		git(ctx, "revert", "--no-edit", "HEAD")
		git(ctx, "push")
		expectRunning(ctx, git(ctx, "rev-parse", "HEAD"), "lab")
		Expect(stored(ctx)).To(Equal(kept))
		must(
			cluster.Kubectl(ctx, "-n", namespace, "patch", "investigation", waiting.Name, "--type=merge", "-p",
				`{"spec":{"policy":"full"}}`),
		)
		expectAnswer(ctx, waiting)
	})

	It("gives an Investigation that comes from Git its health", func(ctx SpecContext) {
		const asked = application(lab.QuietPrefix + "asked")
		Expect(cluster.CreateNamespace(ctx, string(asked))).To(Succeed())
		commit := gitea.Commit(
			"",
			filepath.Join(string(asked), "ask.yaml"),
			"{apiVersion: inquest.dev/v1alpha1, kind: Investigation, metadata: {name: ask}, spec: {title: Later, policy: manual}}",
		)
		asked.create(ctx, "{automated: {}}")
		Eventually(ctx, asked.state).Should(Equal("Synced Suspended " + commit))
		must(asked.kubectl(ctx, "delete"))
	})

	It("keeps the Investigations when it is deleted with all that it made", func(ctx SpecContext) {
		must(
			app.kubectl(ctx, "patch", "--type=merge", "-p",
				`{"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"]}}`),
		)
		must(app.kubectl(ctx, "delete", "--timeout", story.Patience.String()))
		Expect(cluster.Kubectl(ctx, "-n", lab.OperatorNamespace, "get", "pods", "-o", "name")).To(BeEmpty())
		Expect(stored(ctx)).To(ContainElements(kept))
		Expect(
			gitea.Do(http.MethodGet, "/repos/team/deploy/raw/inquest/values.yaml", ""),
		).To(ContainSubstring("pullPolicy"), "no release touched the values")
	})
})
