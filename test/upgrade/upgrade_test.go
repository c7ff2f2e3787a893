//go:build e2e

package upgrade

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/scripted"
	"inquest.dev/inquest/test/story"
)

// hold is long enough for a recovery to outlast the upgrade.
const hold = time.Minute

func operatorPods(ctx context.Context) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := cluster.List(ctx, &list, client.InNamespace(lab.OperatorNamespace))
	return list.Items, err
}

func running(tag string) OmegaMatcher {
	return And(HaveLen(3), HaveEach(And(
		HaveField("Spec.Containers", ConsistOf(HaveField("Image", HaveSuffix(":"+tag)))),
		HaveField(
			"Status.ContainerStatuses",
			ConsistOf(And(HaveField("Ready", true), HaveField("RestartCount", BeZero()))),
		),
		HaveField("Annotations", HaveKeyWithValue("example.com/team", "platform")),
	)))
}

var _ = Describe("The last release", Ordered, ContinueOnFailure, func() {
	var (
		before       store
		toldBefore   []message
		fix, undoing *v1alpha1.RemediationPlan
	)

	BeforeAll(func(ctx SpecContext) {
		cluster.Checkout, cluster.ValuesFiles = *released, []string{"test/upgrade/values.yaml"}
		cluster.Values = []string{"image.tag=released", "config.recovery.hold=" + hold.String()}
		Expect(cluster.Install(ctx, optedIn...)).To(Succeed())
		Expect(cluster.Load(ctx, "bin/inquest.tar")).To(Succeed())
		Eventually(ctx, operatorPods).Should(running("released"))

		By("having incidents in every state")
		breakWorkloads(ctx)
		ask(ctx)
		approve(ctx, planOf(ctx, recovered))
		approve(ctx, planOf(ctx, undoWaiting))
		reject(ctx, planOf(ctx, rejected))
		fix, _ = planOf(ctx, waiting), planOf(ctx, notOptedIn)
		Expect(incident(ctx, escalated).Status.Phase).To(Equal(v1alpha1.PhaseEscalated))
		Expect(incident(ctx, cancelled).Status.Phase).To(Equal(v1alpha1.PhaseFailed))
		Expect(incident(ctx, healthy).Status.Outcome).To(Equal(v1alpha1.OutcomeHealthy))
		Eventually(tickets.eventsOf).WithArguments(lab.OperatorNamespace).Should(ContainElement(v1alpha1.EventOverflow))
		Eventually(model.Requests).Should(ContainElement(HaveField("Turn", 1)))
		must(cluster.AwaitPostmortem(ctx, incident(ctx, recovered)))
		must(cluster.AwaitPostmortem(ctx, incident(ctx, undoWaiting)))
		undoing = requestUndo(ctx, undoWaiting)
		approve(ctx, planOf(ctx, recovering))
		must(cluster.AwaitCondition(ctx, incident(ctx, recovering), v1alpha1.ConditionRemediated))
		Eventually(tickets.eventsOf).WithArguments(recovered).Should(ContainElement(v1alpha1.EventRecovered))
		before, toldBefore = readStore(ctx), tickets.all()

		// With this flag the release's own defaults stay in force too, and the new chart's are not there.
		By("being upgraded with the values that it has")
		must(cluster.Helm(ctx, "upgrade", "inquest", "charts/inquest", "--reuse-values", "--set", "image.tag=lab",
			"--wait", "--timeout", story.Patience.String()))
		Eventually(ctx, operatorPods).Should(running("lab"))
	})

	It("ends the recovery that was under way", func(ctx SpecContext) {
		investigation := incident(ctx, recovering)
		Expect(lifecycle.Recovered(investigation)).To(BeFalse(), "the upgrade must be quicker than the hold")
		must(cluster.AwaitCondition(ctx, investigation, v1alpha1.ConditionRecovered))
		Expect(cluster.AwaitPostmortem(ctx, investigation)).To(HaveField("Spec.RootCause.Cause", "BadRollout"))
		Eventually(tickets.eventsOf).WithArguments(recovering).Should(ContainElement(v1alpha1.EventRecovered))
		Expect(
			cluster.WritesButConflicts(recovering),
		).To(HaveLen(1), "the release made the change, and nothing made it again")
	})

	It("says nothing of the incidents in which nothing happened", func() {
		Expect(tickets.all()[len(toldBefore):]).To(HaveEach(HaveField("Investigation.Namespace", recovering)))
	})

	It("keeps all that was stored", func(ctx SpecContext) {
		for _, was := range before.investigations.Items {
			is := current(ctx, &was)
			Expect(is.Status).To(And(
				HaveField("Phase", was.Status.Phase), HaveField("Outcome", was.Status.Outcome),
				HaveField("Cause", was.Status.Cause), HaveField("Hypotheses", was.Status.Hypotheses),
				HaveField("Plan", was.Status.Plan), HaveField("Evidence", was.Status.Evidence),
			), was.Namespace)
			if was.Namespace != recovering {
				Expect(lifecycle.StateOf(is)).To(Equal(lifecycle.StateOf(&was)), was.Namespace)
			}
		}
		Expect(readStore(ctx).investigations.Items).To(HaveLen(len(before.investigations.Items)),
			"the alerts that come again join the Investigations that they had")
		for _, was := range before.plans.Items {
			Expect(current(ctx, &was)).To(And(HaveField("Spec", was.Spec), HaveField("Status.Digest", was.Status.Digest)))
		}
		for _, was := range before.approvals.Items {
			Expect(current(ctx, &was)).To(And(HaveField("Spec", was.Spec), HaveField("Status", was.Status)))
		}
		for _, was := range before.postmortems.Items {
			Expect(current(ctx, &was).Spec).To(BeComparableTo(was.Spec))
		}
		for _, was := range before.evidence.Items {
			Expect(records.Unpack(&current(ctx, &was).Spec)).To(HaveField("Items", must(records.Unpack(&was.Spec)).Items))
		}
	})

	It("shows each incident, and gives its artifacts", func(ctx SpecContext) {
		for _, was := range before.investigations.Items {
			Expect(cluster.Run(ctx, nil, "bin/inquest", "show", "-n", was.Namespace, was.Name)).
				To(And(ContainSubstring(was.Name), ContainSubstring(was.Status.Cause)))
			if was.Status.Cause != "" {
				Expect(cluster.Run(ctx, nil, "bin/inquest", "artifacts", "-n", was.Namespace, was.Name, "diagnosis.json")).
					To(ContainSubstring(story.CrashLine))
			}
		}
	})

	It("goes on with the model's run from where it was", func(ctx SpecContext) {
		close(answerNow)
		Expect(incident(ctx, consulting).Status).To(And(
			HaveField("Phase", v1alpha1.PhaseCompleted), HaveField("Summary", ContainSubstring("It has one replica."))))
		Expect(model.Requests()[1:]).To(HaveEach(Satisfy(func(r scripted.Request) bool { return r.Turn > 0 })))
	})

	It("carries out the plan that waited, under the digest that it had", func(ctx SpecContext) {
		approve(ctx, fix)
		must(cluster.AwaitCondition(ctx, incident(ctx, waiting), v1alpha1.ConditionRecovered))
		Eventually(tickets.eventsOf).WithArguments(waiting).Should(ContainElement(v1alpha1.EventRecovered))
	})

	It("carries out the undo that waited, and still not the plan that was rejected", func(ctx SpecContext) {
		approve(ctx, undoing)
		Expect(cluster.Kubectl(ctx, "-n", undoWaiting, "set", "env", "deployment/checkout", "--list")).
			To(ContainSubstring(story.BadSetting))
		for _, plan := range before.plans.Items {
			if plan.Namespace == rejected || plan.Namespace == notOptedIn {
				Expect(cluster.Approve(ctx, story.Approval("late", &plan))).To(HaveField("Status", metav1.ConditionFalse))
				Expect(cluster.Writes(plan.Namespace)).To(BeEmpty())
			}
		}
	})

	It("takes the release's values file as it is, with the new defaults", func(ctx SpecContext) {
		cluster.Checkout, cluster.Values = "", []string{"config.recovery.hold=" + hold.String()}
		Expect(cluster.Install(ctx, optedIn...)).To(Succeed())
		Eventually(ctx, operatorPods).Should(running("lab"))
	})

	It("has sent no message twice", func() {
		sent := map[message]int{}
		for _, m := range tickets.all() {
			sent[m]++
		}
		Expect(sent).To(HaveEach(1))
	})
})
