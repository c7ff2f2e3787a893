package webhook

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/intake"
)

var (
	selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "x"}}
	template = corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels},
		Spec:       corev1.PodSpec{NodeName: "worker", Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
)

func (f *fixture) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: f.shop, Name: name}
}

func TestAThousandAlertsSentTwiceAtOnce(t *testing.T) {
	// The cap is just enough, so a workload that was counted twice would overflow.
	settings := intake.Settings{MaxOpen: 100}
	f := setUp(t, settings)
	var alerts []sent
	for workload := range 100 {
		set := &appsv1.ReplicaSet{
			ObjectMeta: f.named(fmt.Sprintf("web%d-5d8f7c9b6", workload)),
			Spec:       appsv1.ReplicaSetSpec{Selector: selector, Template: template},
		}
		set.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "apps/v1", Kind: "Deployment", Name: fmt.Sprint("web", workload), UID: "u", Controller: new(true)},
		}
		f.create(set)
		for pod := range 10 {
			alerts = append(alerts, f.firing("alertname=KubePodCrashLooping pod=%s-x2x7%d", set.Name, pod))
		}
	}
	var senders sync.WaitGroup
	codes := make([]int, 2)
	for i, gateway := range []*fixture{f, f.replica(settings)} {
		senders.Go(func() {
			// As Alertmanager does, since a loaded machine may run out of time.
			for attempt := 0; attempt == 0 || attempt < 5 && codes[i] == http.StatusServiceUnavailable; attempt++ {
				codes[i] = gateway.post("/alerts/prometheus", bodyOf(alerts...), "Authorization", "Bearer "+sharedToken).Code
			}
		})
	}
	senders.Wait()
	f.Expect(codes).To(HaveEach(http.StatusOK))
	f.Expect(f.in(f.shop)).To(And(HaveLen(100), HaveEach(And(
		HaveField("Spec.Target.Kind", "Deployment"),
		HaveField("Spec.Alerts", HaveLen(10)),
		HaveField("Generation", int64(1)),
	))))
	f.Expect(f.in(f.home)).To(BeEmpty())

	var calls atomic.Int32
	counted := rest.CopyConfig(env.Config)
	counted.Wrap(func(next http.RoundTripper) http.RoundTripper { return counter{next, &calls} })
	var err error
	f.handler.Store.Client, err = client.New(counted,
		client.Options{Scheme: env.Client.Scheme(), Mapper: env.Client.RESTMapper()})
	f.Expect(err).NotTo(HaveOccurred())
	f.send(alerts...)
	f.Expect(calls.Load()).To(BeEquivalentTo(102), "a repeat reads the namespace, its Investigations and each ReplicaSet")
}

type counter struct {
	next  http.RoundTripper
	calls *atomic.Int32
}

func (c counter) RoundTrip(request *http.Request) (*http.Response, error) {
	c.calls.Add(1)
	return c.next.RoundTrip(request)
}

func TestWhatAnAlertIsAbout(t *testing.T) {
	f := setUp(t, intake.Settings{})
	f.create(
		&appsv1.Deployment{ObjectMeta: f.named("web"), Spec: appsv1.DeploymentSpec{Selector: selector, Template: template}},
	)
	f.create(
		&appsv1.StatefulSet{
			ObjectMeta: f.named("db"),
			Spec:       appsv1.StatefulSetSpec{Selector: selector, Template: template},
		},
	)
	f.create(&corev1.Pod{ObjectMeta: f.named("node-exporter-1"), Spec: template.Spec})
	f.Expect(f.send(
		f.firing("alertname=GoneSet pod=web-5d8f7c9b6-x2x7k deployment=blue"),
		f.firing("alertname=KubePodNotReady pod=db-0"),
		f.firing("alertname=KubePodCrashLooping pod=deleted-1"),
		f.firing("alertname=KubeHpaMaxedOut horizontalpodautoscaler=web pod=kube-state-metrics-1"),
		f.firing("alertname=Scraped pod=kube-state-metrics-1 service=absent"),
		f.firing("alertname=NodeClockSkewDetected pod=node-exporter-1 instance=10.0.0.1:9100"),
		f.firing("alertname=KubeSchedulerDown"),
		f.firing(
			"alertname=Watchdog",
		),
		f.firing("alertname=TestAlert instance=Grafana"),
		f.firing("alertname=Chatter severity=info"),
		f.resolved(f.firing("alertname=KubeJobFailed job_name=report")),
	)).To(HaveField("Ignored", 4))
	f.Expect(f.titlesIn(f.shop)).To(ConsistOf("GoneSet on Deployment/web", "KubePodNotReady on StatefulSet/db",
		"KubePodCrashLooping on Pod/deleted-1", "KubeHpaMaxedOut on HorizontalPodAutoscaler/web", "Scraped"))
	f.Expect(f.titlesIn(f.home)).To(ConsistOf("NodeClockSkewDetected on Node/worker", "KubeSchedulerDown"))
}

func TestSeverityRisesByItselfAndFallsOnlyWhenAcknowledged(t *testing.T) {
	f := setUp(t, intake.Settings{Policies: intake.Policies{Info: v1alpha1.PolicyManual}})
	state := func() string {
		spec := f.only(f.shop).Spec
		return fmt.Sprint(spec.Severity, " ", spec.Policy, " ", spec.Priority)
	}
	patch := func(members string) error {
		return env.Client.Patch(f.ctx, f.only(f.shop),
			client.RawPatch("application/merge-patch+json", []byte(`{"spec":{`+members+`}}`)))
	}
	for _, step := range [][2]string{{"info", "info manual low"}, {"odd", "warning rules normal"}, {"P1", "critical full critical"}, {"warn", "critical full critical"}} {
		f.send(f.firing("deployment=web severity=%s", step[0]))
		f.Expect(state()).To(Equal(step[1]))
	}
	refused := MatchError(ContainSubstring("severityLoweredFrom"))
	f.Expect(patch(`"severity":"warning"`)).To(refused)
	f.Expect(patch(`"severity":"info","severityLoweredFrom":"warning"`)).To(refused)
	f.Expect(patch(`"severity":"warning","severityLoweredFrom":"critical"`)).To(Succeed())
	f.Expect(patch(`"severity":"info"`)).To(refused)

	f.send(f.firing("deployment=web severity=P1"))
	f.Expect(state()).To(HavePrefix("warning"), "a repeat is no news")
	f.send(f.firing("deployment=web severity=fatal"))
	f.Expect(state()).To(HavePrefix("critical"))
	f.Expect(patch(`"severity":"warning"`)).To(refused)
}

func TestEpisodes(t *testing.T) {
	f := setUp(t, intake.Settings{})
	settle := func(conditions ...string) {
		investigation := f.only(f.shop)
		investigation.Status.Conditions = nil
		for _, name := range conditions {
			investigation.Status.Conditions = append(
				investigation.Status.Conditions,
				metav1.Condition{
					Type:               name,
					Status:             metav1.ConditionTrue,
					Reason:             "Test",
					LastTransitionTime: metav1.NewTime(f.clock.Now()),
				},
			)
		}
		f.Expect(env.Client.Status().Update(f.ctx, investigation)).To(Succeed())
		f.pass(time.Minute)
	}
	first := f.firing("deployment=web")
	f.send(first)
	f.send(f.resolved(first))
	f.send(first)
	f.Expect(f.only(f.shop).Spec.Firing()).To(BeFalse(), "a late duplicate revives nothing")

	settle(v1alpha1.ConditionRecovered)
	flap := f.firing("deployment=web")
	f.send(flap, f.resolved(first))
	f.Expect(f.only(f.shop).Spec.Firing()).To(BeTrue(), "a fault that went by itself is back")

	settle(v1alpha1.ConditionRecovered, v1alpha1.ConditionRemediated)
	f.send(f.firing("deployment=web alertname=Next"))
	f.send(f.resolved(flap))
	all := f.in(f.shop)
	f.Expect(all).To(HaveLen(2), "a fault after a fix is another")
	f.Expect([]bool{all[0].Spec.Firing(), all[1].Spec.Firing()}).To(Equal([]bool{false, true}))
}

func TestOneRelapseIsOneIncident(t *testing.T) {
	for name, c := range map[string]struct {
		status    func(now time.Time) v1alpha1.InvestigationStatus
		incidents int
	}{
		"in the watch": {func(now time.Time) v1alpha1.InvestigationStatus { return watchedUntil(now, now.Add(2*time.Hour)) }, 1},
		"after it":     {func(now time.Time) v1alpha1.InvestigationStatus { return watchedUntil(now, now.Add(time.Minute)) }, 2},
		"long after the watch saw the relapse": {func(now time.Time) v1alpha1.InvestigationStatus {
			return v1alpha1.InvestigationStatus{
				Phase:   v1alpha1.PhaseCompleted,
				History: []v1alpha1.HistoryEntry{{At: metav1.NewTime(now), Turn: v1alpha1.TurnRelapsed}},
			}
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, intake.Settings{})
			first := f.firing("deployment=web")
			f.send(first)
			f.send(f.resolved(first))
			investigation := f.only(f.shop)
			investigation.Status = c.status(f.clock.Now())
			f.Expect(env.Client.Status().Update(f.ctx, investigation)).To(Succeed())
			f.pass(time.Hour)
			f.send(f.firing("deployment=web"))
			f.Expect(f.in(f.shop)).To(HaveLen(c.incidents))
		})
	}
}

func watchedUntil(recovered, until time.Time) v1alpha1.InvestigationStatus {
	status := v1alpha1.InvestigationStatus{
		Phase: v1alpha1.PhaseCompleted, Recovery: &v1alpha1.Recovery{WatchUntil: new(metav1.NewTime(until))},
	}
	for _, name := range []string{v1alpha1.ConditionRemediated, v1alpha1.ConditionRecovered} {
		status.Conditions = append(status.Conditions, metav1.Condition{
			Type: name, Status: metav1.ConditionTrue, Reason: "Passed", LastTransitionTime: metav1.NewTime(recovered),
		})
	}
	return status
}

func TestAFullInvestigationMakesRoomForACriticalAlert(t *testing.T) {
	f := setUp(t, intake.Settings{})
	var alerts []sent
	for i := range 40 {
		alerts = append(alerts, f.firing("deployment=web shard=%d", i))
	}
	f.send(alerts...)
	f.send(alerts...)
	f.send(f.firing("deployment=web severity=critical"))
	f.Expect(f.only(f.shop)).
		To(And(HaveField("Generation", int64(2)), HaveField("Spec.OmittedAlerts", int32(8)), HaveField("Spec.Severity", v1alpha1.SeverityCritical)))
}

func TestTheExcessIsFolded(t *testing.T) {
	f := setUp(t, intake.Settings{MaxOpen: 2})
	a, c, d := f.firing(
		"alertname=X deployment=a",
	), f.firing(
		"alertname=X deployment=c",
	), f.firing(
		"alertname=X deployment=d severity=critical",
	)
	for range 2 {
		f.Expect(f.send(a, f.firing("alertname=X deployment=b"), c, d)).To(HaveField("Overflowed", 2))
	}
	f.Expect(f.titlesIn(f.shop)).To(ConsistOf("X on Deployment/a", "X on Deployment/d"))
	f.Expect(f.only(f.home)).
		To(And(
			HaveField("Name", "overflow-1"),
			HaveField("Generation", int64(1)),
			HaveField("Spec.Policy", v1alpha1.PolicyManual),
			HaveField("Spec.Overflow.Count", int32(2)),
			HaveField("Spec.Overflow.Subjects", ConsistOf(f.shop+" Deployment/b", f.shop+" Deployment/c")),
		))

	f.Expect(f.send(f.resolved(a), c)).To(HaveField("Overflowed", 0))
	f.Expect(f.in(f.shop)).To(HaveLen(3))
}

// countsOpen counts the lists across the cluster, which only the cap calls for.
type countsOpen struct {
	client.Client
	counts int
}

func (c *countsOpen) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if (&client.ListOptions{}).ApplyOptions(options).Namespace == "" {
		c.counts++
	}
	return c.Client.List(ctx, list, options...)
}

func TestAStormIsNotCountedForEachBatch(t *testing.T) {
	f, opened := setUp(t, intake.Settings{MaxOpen: 140}), 0
	counter := &countsOpen{Client: env.Client}
	f.handler.Store.Client = counter
	batch := func(workloads int) (alerts []sent) {
		for range workloads {
			opened++
			alerts = append(alerts, f.firing("deployment=web-%d", opened))
		}
		return alerts
	}
	first := batch(100)
	f.send(first...)
	for range 10 {
		f.send(batch(1)...)
	}
	f.Expect(counter.counts).To(Equal(2), "a quarter of the room is taken on one count")

	f.Expect(f.send(batch(35)...)).To(HaveField("Overflowed", 5))
	for range 10 {
		f.Expect(f.send(batch(1)...)).To(HaveField("Overflowed", 1))
	}
	f.Expect(counter.counts).To(Equal(4))
	f.Expect(f.in(f.shop)).To(HaveLen(140))

	f.send(f.resolved(first[0]))
	f.pass(10 * time.Second)
	f.Expect(f.send(batch(2)...)).To(HaveField("Overflowed", 1), "room that was freed is found")
}

func TestANamespaceThatRefusesFailsNoBatch(t *testing.T) {
	f := setUp(t, intake.Settings{})
	none := corev1.ResourceList{"count/investigations.inquest.dev": resource.MustParse("0")}
	quota := &corev1.ResourceQuota{ObjectMeta: f.named("none"), Spec: corev1.ResourceQuotaSpec{Hard: none}}
	f.create(quota)
	quota.Status = corev1.ResourceQuotaStatus{Hard: none, Used: none}
	f.Expect(env.Client.Status().Update(f.ctx, quota)).To(Succeed())
	f.Eventually(func() error {
		return env.Client.Create(f.ctx,
			&v1alpha1.Investigation{ObjectMeta: f.named("probe"), Spec: v1alpha1.InvestigationSpec{Title: "x"}},
			client.DryRunAll)
	}, "30s").Should(MatchError(ContainSubstring("quota")))
	f.Expect(f.send(f.firing("deployment=web"), f.firing("alertname=KubeAPIDown"))).
		To(And(HaveField("Overflowed", 1), HaveField("Investigations", HaveLen(2))))
}

func TestEventsOpenInvestigations(t *testing.T) {
	f := setUp(t, intake.Settings{})
	now := metav1.NewTime(f.clock.Now())
	for name, eventType := range map[string]string{"report": corev1.EventTypeWarning, "other": corev1.EventTypeNormal} {
		f.create(&corev1.Event{
			ObjectMeta: f.named(name), InvolvedObject: corev1.ObjectReference{Kind: "Job", Namespace: f.shop, Name: name},
			Type: eventType, Reason: "BackoffLimitExceeded", FirstTimestamp: now, LastTimestamp: now,
		})
	}
	for range 2 {
		f.Expect(f.handler.Store.TakeEvents(f.ctx, func(namespace string) bool { return namespace == f.shop })).
			To(Succeed())
		f.pass(time.Minute)
	}
	f.Expect(f.only(f.shop)).
		To(And(HaveField("Spec.Title", "JobFailed on Job/report"), HaveField("Generation", int64(1))))
}
