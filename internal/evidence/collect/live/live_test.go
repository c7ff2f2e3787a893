package live

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/collect"
	"inquest.dev/inquest/internal/evidence/collect/kube"
	"inquest.dev/inquest/internal/scope"
	"inquest.dev/inquest/internal/topology"
)

var noSpec v1alpha1.InvestigationSpec

func controller(version, kind, name string, uid types.UID) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: version, Kind: kind, Name: name, UID: uid, Controller: new(true)}
}

func createDeployment(ctx context.Context, metadata string) *appsv1.Deployment {
	GinkgoHelper()
	create(
		ctx,
		home,
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, `+metadata+`}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:1", env: [{name: DB_PASSWORD, value: planted4x9}]}]}}}}`,
	)
	deployment := &appsv1.Deployment{}
	Expect(env.Client.Get(ctx, client.ObjectKey{Namespace: home, Name: "web"}, deployment)).To(Succeed())
	return deployment
}

func createRevision(ctx context.Context, deployment *appsv1.Deployment, number string) {
	GinkgoHelper()
	Expect(env.Client.Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       home,
			Name:            "web-" + number,
			Annotations:     map[string]string{"deployment.kubernetes.io/revision": number},
			OwnerReferences: []metav1.OwnerReference{controller("apps/v1", "Deployment", "web", deployment.UID)},
		},
		Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template},
	})).To(Succeed())
}

var _ = Describe("Reading a cluster", func() {
	It("reads a broken rollout whole, redacted, and the same from its snapshot", func(ctx context.Context) {
		deployment := createDeployment(ctx, "")
		createRevision(ctx, deployment, "1")
		deployment.Spec.Template.Spec.Containers[0].Image = "app:2"
		Expect(env.Client.Update(ctx, deployment, client.FieldOwner("release-tool"))).To(Succeed())
		createRevision(ctx, deployment, "2")
		createPod(ctx, home, "web-2-a", crashing)
		createPod(ctx, home, "web-2-b", pulling)
		setLog(home, "web-2-a", false, "unable to retrieve container logs for containerd://abc")
		setLog(
			home,
			"web-2-a",
			true,
			"login as planted4x9\ntoken=planted5\npanic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:3 +0x1",
		)
		create(ctx, home,
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {password: planted6, mode: fast}}`)
		create(ctx, home, `{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {any: planted7}}`)

		calls := &tap{}
		b := readFor(ctx, collectorOf(calls.on(investigator), Settings{}), v1alpha1.InvestigationSpec{
			Symptoms: []string{"it fails with password=planted8"}, EvidencePaths: []v1alpha1.EvidencePath{{ConfigMap: "web"}},
		})
		Expect(unread(b)).To(BeEmpty())
		Expect(
			b.Gaps,
		).To(HaveExactElements(HaveField("Source", evidence.SourceArgoCD), HaveField("Source", evidence.SourcePrometheus), HaveField("Source", evidence.SourceRepositories)))
		Expect(
			b.Logs,
		).To(HaveExactElements(And(HaveField("Previous", true), HaveField("Truncated", false), HaveField("Lines", HaveEach(HaveField("At", Not(BeZero())))))))
		Expect(
			topology.Build(b).Changes,
		).To(HaveExactElements(And(HaveField("By", "release-tool"), HaveField("Summary", ContainSubstring(`from "app:1" to "app:2"`)))))
		Expect(b.Checks).To(HaveExactElements(HaveField("Result", ContainSubstring("data.mode: fast"))))
		Expect(allText(b) + b.Symptoms[0]).To(And(ContainSubstring("panic: boom"), Not(ContainSubstring("planted"))))
		expectSameAsSnapshot(ctx, b)

		GinkgoWriter.Println(len(calls.requests), "requests")
		Expect(calls.requests).To(HaveEach(And(
			HavePrefix("GET "),
			Not(ContainSubstring("secrets")),
			Or(
				ContainSubstring("protobuf"),
				ContainSubstring("/log "),
				MatchRegexp("/(kustomizations|diagnosisrules|changelogs) "),
			),
		)))
		Expect(len(calls.requests)).To(BeNumerically("<=", 36))
	})

	It("shows nothing of another tenant, and only the health of system components", func(ctx context.Context) {
		other := newNamespace(ctx)
		for namespace, name := range map[string]string{other: "ledger", "kube-system": "coredns-abc"} {
			createPod(ctx, namespace, name, crashing)
			setLog(namespace, name, true, "private line")
		}
		createPod(ctx, "kube-system", "ledger-backup", serving)
		create(
			ctx,
			"",
			`{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
  hostPath: {path: /ledger}, claimRef: {namespace: `+other+`, name: ledger}}}`,
		)
		create(
			ctx,
			"default",
			`{apiVersion: v1, kind: Event, metadata: {name: a}, reason: Rebooted, involvedObject: {kind: Node, name: node-1}}`,
		)
		create(
			ctx,
			"default",
			`{apiVersion: v1, kind: Event, metadata: {name: b}, involvedObject: {kind: Pod, namespace: default, name: ledger}}`,
		)
		create(ctx, "kube-node-lease", `{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: node-1}}`)
		Expect(read(ctx, Settings{}).Objects.Volumes).To(BeEmpty())

		create(
			ctx,
			home,
			`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
		)
		b := read(ctx, Settings{})
		Expect(b.Objects.Volumes).To(HaveExactElements(HaveField("Spec.ClaimRef.Name", scope.Withheld)))
		Expect(b.Objects.Pods).To(HaveExactElements(HaveField("Name", "coredns-abc")))
		Expect(b.Objects.Events).To(HaveExactElements(HaveField("Reason", "Rebooted")))
		Expect(b.Objects.Leases).To(HaveExactElements(HaveField("Name", "node-1")))
		Expect(
			allText(b),
		).To(And(ContainSubstring("CrashLoopBackOff"), Not(MatchRegexp(other+`\b|ledger|private line|mode-of-|last words`))))
		expectSameAsSnapshot(ctx, b)

		for _, wider := range []*v1alpha1.Scope{{Namespaces: []string{other}}, {AllNamespaces: true}} {
			b = readFor(ctx, collectorOf(investigator, Settings{}), v1alpha1.InvestigationSpec{Scope: wider})
			Expect(b.Namespaces).To(ContainElements(home, other))
			Expect(b.Logs).To(ContainElement(And(HaveField("Pod.Namespace", other), HaveField("Lines", HaveLen(1)))))
			Expect(unread(b)).To(BeEmpty())
		}
	})

	It("reads a few pods of a workload, the unwell first, and keeps the end of a huge log", func(ctx context.Context) {
		owner := controller("apps/v1", "ReplicaSet", "web-1", "1")
		for i := range 6 {
			createPod(ctx, home, fmt.Sprint("web-", i), serving, owner)
		}
		createPod(ctx, home, "web-z", crashing, owner)
		setLog(home, "web-z", false, strings.Repeat(strings.Repeat("x", 5000)+"\n", 1500)+"the end")
		b := read(ctx, Settings{})
		Expect(unread(b)).To(BeEmpty())
		Expect(b.Logs).To(HaveLen(2))
		Expect(
			b.Logs[1],
		).To(And(HaveField("Pod.Name", "web-z"), HaveField("Truncated", true), HaveField("Patterns", ContainElement(HaveField("Sample", "the end")))))
		expectSameAsSnapshot(ctx, b)
	})

	It("pages through a long list, and states the cut", func(ctx context.Context) {
		const maxInNamespace, pageSize = 2000, 500
		var writers sync.WaitGroup
		for writer := range 8 {
			writers.Go(func() {
				defer GinkgoRecover()
				for i := writer; i < maxInNamespace; i += 8 {
					Expect(env.Client.Create(ctx, &corev1.Event{
						ObjectMeta: metav1.ObjectMeta{
							Namespace: home,
							Name:      fmt.Sprint("a", i),
						},
						InvolvedObject: corev1.ObjectReference{Namespace: home},
					})).To(Succeed())
				}
			})
		}
		writers.Wait()
		create(ctx, home,
			`{apiVersion: v1, kind: Event, metadata: {name: z}, type: Warning, involvedObject: {namespace: shop}}`)
		calls := &tap{}
		b := readFor(ctx, collectorOf(calls.on(investigator), Settings{}), noSpec)
		Expect(unread(b)).To(ConsistOf("only the first 2000 events were read"))
		Expect(
			b.Objects.Get(evidence.Ref{Kind: "Event", Namespace: home, Name: "z"}),
		).NotTo(BeNil(), "warnings outlive the cut")
		Expect(calls.count(home + "/events")).To(Equal(maxInNamespace/pageSize + 1))
		Expect(env.Client.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace(home))).To(Succeed())
	})

	It("records a failed list and failed logs as gaps", func(ctx context.Context) {
		createPod(ctx, home, "web", crashing)
		broken := &tap{answer: func(request *http.Request) *http.Response {
			if !strings.HasSuffix(request.URL.Path, "/services") && !strings.HasSuffix(request.URL.Path, "/log") {
				return nil
			}
			return &http.Response{
				StatusCode: http.StatusInternalServerError,
				Body:       io.NopCloser(strings.NewReader("it broke")),
			}
		}}
		Expect(unread(readFor(ctx, collectorOf(broken.on(investigator), Settings{}), noSpec))).To(HaveExactElements(
			HavePrefix("the log of web/app (and 1 more) could not be read"), HavePrefix("services could not be read")))
	})

	It("records as a gap the log of a ready container that the kubelet cannot get", func(ctx context.Context) {
		createPod(ctx, home, "web", corev1.ContainerStatus{
			Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		})
		createPod(ctx, home, "gone", crashing)
		for _, pod := range []string{"web", "gone"} {
			setLog(home, pod, false, "unable to retrieve container logs for containerd://abc")
		}
		Expect(unread(readFor(ctx, collectorOf(investigator, Settings{}), noSpec))).To(HaveExactElements(
			"the log of web/app could not be read: the kubelet cannot get it, though the container is ready"))
	})

	It("gives a user who may read one namespace one gap, by kubeconfig or by token", func(ctx context.Context) {
		account := create(ctx, home, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}`)
		create(ctx, home, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader},
  rules: [{apiGroups: ["", apps, batch, autoscaling, policy, discovery.k8s.io, networking.k8s.io], resources: ["*"], verbs: [get, list]}]}`)
		create(ctx, home, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
  roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: reader, namespace: shop}]}`)
		token := &authenticationv1.TokenRequest{}
		Expect(
			env.Client.SubResource("token").
				Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: account.GetName()}}, token),
		).To(Succeed())
		source := collectorOf(env.Config,
			Settings{Kubernetes: kube.Settings{URL: env.Config.Host, Token: token.Status.Token}})
		Eventually(func(g Gomega) {
			b, err := collect.Read(ctx, source, evidence.Request{Namespace: home})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(unread(b)).
				To(HaveExactElements(MatchRegexp("^this user may not read these across the cluster: .*nodes")))
		}, "10s").Should(Succeed())

		_, err := collect.Read(ctx, source, evidence.Request{Namespace: "default"})
		Expect(
			err,
		).To(And(MatchError(HavePrefix("cannot list the pods")), MatchError(apierrors.IsForbidden, "IsForbidden")))
	})

	It("fails when there is nothing to go on", func(ctx context.Context) {
		_, err := collect.Read(ctx, collectorOf(investigator, Settings{}), evidence.Request{Namespace: "nowhere"})
		Expect(
			err,
		).To(And(MatchError(HavePrefix(`the namespace "nowhere" does not exist`)), MatchError(apierrors.IsNotFound, "IsNotFound")))

		dropping := httptest.NewServer(
			http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		)
		defer dropping.Close()
		_, err = collect.Read(ctx, collectorOf(&rest.Config{Host: dropping.URL}, Settings{}),
			evidence.Request{Namespace: home})
		Expect(err).To(MatchError(HavePrefix("cannot reach the API server at " + dropping.URL)))
	})

	It("reads routes and custom owners where the cluster has them", func(ctx context.Context) {
		define("HTTPRoute.gateway.networking.k8s.io", "Database.db.example.com")
		create(
			ctx,
			home,
			`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web}, spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}}`,
		)
		cluster := create(ctx, home,
			`{apiVersion: db.example.com/v1, kind: Database, metadata: {name: db}, spec: {rootPassword: planted}}`)
		createPod(ctx, home, "db-1", serving, controller("db.example.com/v1", "Database", "db", cluster.GetUID()))

		b := readFor(ctx, collectorOf(env.Config, Settings{}), noSpec)
		Expect(
			b.Objects.Custom,
		).To(HaveExactElements(HaveField("GetKind()", "Database"), HaveField("GetKind()", "HTTPRoute")))
		Expect(allText(b)).NotTo(ContainSubstring("planted"))
		expectSameAsSnapshot(ctx, b)

		b = read(ctx, Settings{})
		Expect(unread(b)).To(BeEmpty())
		Expect(
			topology.Build(b).RootOwnerOf(b.Objects.Get(evidence.Ref{Kind: "Pod", Namespace: home, Name: "db-1"})).String(),
		).To(Equal("Database/db"))
	})

	It("serves many readers at once", func(ctx context.Context) {
		createPod(ctx, home, "web", serving)
		source := collectorOf(investigator, Settings{})
		var readers sync.WaitGroup
		for range 12 {
			readers.Go(func() {
				defer GinkgoRecover()
				Expect(readFor(ctx, source, noSpec).Logs).To(HaveLen(1))
			})
		}
		readers.Wait()
	})
})
