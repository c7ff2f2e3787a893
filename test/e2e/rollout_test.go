//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/story"
)

var _ = Describe("A rollout that crash-loops", Ordered, func() {
	const namespace = story.Namespace
	var (
		good          *appsv1.Deployment
		watch         *story.Watch
		investigation *v1alpha1.Investigation
		plan          *v1alpha1.RemediationPlan
	)

	deployment := func(ctx context.Context) *appsv1.Deployment {
		var now appsv1.Deployment
		Expect(cluster.Get(ctx, client.ObjectKeyFromObject(good), &now)).To(Succeed())
		return &now
	}
	expectNoChange := func(ctx context.Context) {
		GinkgoHelper()
		Expect(deployment(ctx).Generation).To(Equal(good.Generation+1), "only the bad rollout has changed the Deployment")
		Expect(cluster.Writes(namespace)).To(BeEmpty())
	}

	BeforeAll(func(ctx SpecContext) {
		good = story.Checkout(namespace)
		Expect(cluster.Deploy(ctx, good)).To(Succeed())
		Expect(cluster.AppointOnCall(ctx, namespace)).To(Succeed())
		watch = must(cluster.Watch(context.WithoutCancel(ctx), namespace))
		DeferCleanup(watch.Stop)
		must(cluster.Kubectl(ctx, story.SetEnv(good, story.BadSetting)...))
	})

	It("gets one Investigation, however often Alertmanager sends the alerts of its two pods", func(ctx SpecContext) {
		must(cluster.Tap.Await(ctx, namespace, 4))
		Eventually(ctx, investigations).WithArguments(namespace).Should(ConsistOf(
			HaveField("Spec.Alerts",
				ContainElements(HaveField("Name", "KubePodCrashLooping"), HaveField("Name", "KubePodCrashLooping"))),
		))
		investigation = must(cluster.AwaitDiagnosis(ctx, namespace))
	})

	It("shows started, running and completed in kubectl's watch, under the promised columns", func(ctx SpecContext) {
		plan = must(cluster.AwaitPlan(ctx, investigation))
		seen := must(watch.Until(ctx, "completed"))
		AddReportEntry("kubectl get investigations -w", "\n"+seen)
		rows := strings.Split(strings.TrimSpace(seen), "\n")
		Expect(
			strings.Fields(rows[0]),
		).To(HaveExactElements("NAME", "PHASE", "SEVERITY", "SUBJECT", "CAUSE", "CONFIDENCE", "PLAN", "AGE"))
		var phases []string
		for _, row := range rows[1:] {
			phases = append(phases, strings.Fields(row)[1])
		}
		Expect(slices.Compact(phases)).To(HaveExactElements("started", "running", "completed"))
		Expect(cluster.Kubectl(ctx, "-n", namespace, "get", "investigations")).To(
			MatchRegexp(`completed +critical +checkout +BadRollout +\d+ +%s +\w+\n`, plan.Name))
	})

	It("tells each change of phase as an Event", func(ctx SpecContext) {
		Eventually(ctx, func() (string, error) {
			return cluster.Kubectl(ctx, "-n", namespace, "get", "events", "-o", "jsonpath={.items[*].reason}",
				"--field-selector", "involvedObject.uid="+string(investigation.UID))
		}).Should(And(ContainSubstring("Started"), ContainSubstring("Running"), ContainSubstring("Completed")))
	})

	It("names the cause, what the rollout changed, and the log line that proves it", func() {
		expectCause(investigation, "BadRollout", "checkout")
		best := investigation.Status.Hypotheses[0]
		Expect(best.Change).To(HaveField("Fields", ConsistOf(
			And(HaveField("Path", ContainSubstring("CART_SHARDS")), HaveField("Before", "4"), HaveField("After", "0")))))
		Expect(best.Citations).To(quoting(story.CrashLine))
		Expect(investigation.Status.Gaps).NotTo(ContainElement(ContainSubstring("forbidden")))
	})

	It("gets the same answer from inquest diagnose", func(ctx SpecContext) {
		output := must(cluster.Run(ctx, nil, "bin/inquest", "diagnose", "-n", namespace, "-o", "json"))
		var result diagnose.Result
		Expect(json.Unmarshal([]byte(output), &result)).To(Succeed())
		Expect(result.Outcome).To(Equal(v1alpha1.OutcomeDiagnosed))
		best, stored := result.Hypotheses[0], investigation.Status.Hypotheses[0]
		Expect(best.Cause).To(BeEquivalentTo(stored.Cause))
		Expect(best.Subject).To(BeEquivalentTo(stored.Subject))
		Expect(best.Change).To(HaveField("Fields", stored.Change.Fields))
		Expect(best.Citations).To(quoting(story.CrashLine))
		Expect(output).NotTo(ContainSubstring(story.PlantedPassword))
	})

	It(
		"gets a plan with a pinned template, a digest and a server-side diff, and nothing has changed",
		func(ctx SpecContext) {
			Expect(plan.Spec.Steps).To(ConsistOf(And(
				HaveField("ID", "rollback-checkout"), HaveField("Rollback.TemplateDigest", HaveLen(64)))))
			Expect(plan.Status.Digest).To(MatchRegexp(`^[0-9a-f]{64}$`))
			Expect(plan.Status.Steps).To(ConsistOf(And(
				HaveField("ServerDryRun", true), HaveField("Diff", MatchRegexp(`(?m)^- +value: "0"\n\+ +value: "4"$`)))))
			Expect(condition(plan.Status.Conditions, v1alpha1.ConditionApprovable).Status).To(Equal(metav1.ConditionTrue))
			expectNoChange(ctx)
		},
	)

	DescribeTable(
		"has the API server refuse an Approval",
		func(ctx SpecContext, spoil func(*v1alpha1.ApprovalSpec), want string) {
			approval := story.Approval("refused", plan)
			spoil(&approval.Spec)
			Expect(cluster.Approve(ctx, approval)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("with no acknowledgement", func(s *v1alpha1.ApprovalSpec) { s.Acknowledgement = "" },
			"acknowledgement must be exactly"),
		Entry("with nearly the acknowledgement", func(s *v1alpha1.ApprovalSpec) { s.Acknowledgement += " " },
			"acknowledgement must be exactly"),
		Entry("whose approver is not the caller", func(s *v1alpha1.ApprovalSpec) { s.Approver = "admin" },
			"approver must be the user"),
	)

	DescribeTable("has the executor change nothing, and say why, for an Approval",
		func(ctx SpecContext, spoil func(*v1alpha1.ApprovalSpec), reason string, accepted metav1.ConditionStatus) {
			approval := story.Approval(strings.ToLower(reason), plan)
			spoil(&approval.Spec)
			Expect(cluster.Approve(ctx, approval)).To(And(
				HaveField("Status", metav1.ConditionFalse), HaveField("Reason", reason), HaveField("Message", Not(BeEmpty()))))
			Expect(condition(approval.Status.Conditions, v1alpha1.ConditionAccepted).Status).To(Equal(accepted))
			expectNoChange(ctx)
		},
		Entry("of another digest", func(s *v1alpha1.ApprovalSpec) { s.PlanDigest = strings.Repeat("0", 64) },
			v1alpha1.ReasonDigestMismatch, metav1.ConditionFalse),
		Entry("of an unknown step", func(s *v1alpha1.ApprovalSpec) { s.Steps = append(s.Steps, "rollback-cart") },
			v1alpha1.ReasonUnknownStep, metav1.ConditionFalse),
		Entry("without dryRun: false", func(s *v1alpha1.ApprovalSpec) { s.DryRun = nil },
			v1alpha1.ReasonDryRun, metav1.ConditionTrue),
	)

	It(
		"has the API server refuse an edit of a plan's or an Approval's spec, even by an administrator",
		func(ctx SpecContext) {
			for object, patch := range map[string]string{
				"remediationplan/" + plan.Name: `{"spec": {"summary": "harmless"}}`,
				"approval/dryrun":              `{"spec": {"dryRun": false}}`,
			} {
				Expect(cluster.Kubectl(ctx, "-n", namespace, "patch", object, "--type=merge", "-p", patch)).
					Error().To(MatchError(ContainSubstring("spec cannot change")))
			}
		},
	)

	It("really has the password in its pods' logs", func(ctx SpecContext) {
		Eventually(ctx, func() (string, error) {
			return cluster.Kubectl(ctx, "-n", namespace, "logs", "deployment/checkout")
		}).Should(ContainSubstring(story.PlantedPassword))
	})

	It("is rolled back under a right Approval, with a receipt", func(ctx SpecContext) {
		Expect(cluster.Approve(ctx, story.Approval("right", plan))).To(HaveField("Status", metav1.ConditionTrue))
		Expect(deployment(ctx).Spec.Template).To(BeComparableTo(good.Spec.Template))
		Expect(cluster.Get(ctx, client.ObjectKeyFromObject(plan), plan)).To(Succeed())
		Expect(plan.Status.Steps[0].Receipt).To(And(
			HaveField("Result", v1alpha1.StepApplied),
			HaveField("Approvals", ConsistOf(And(HaveField("Name", "right"), HaveField("Approver", story.OnCall))))))
	})

	It("is Remediated, and Recovered only once its pods have stayed ready", func(ctx SpecContext) {
		remediated := *must(cluster.AwaitCondition(ctx, investigation, v1alpha1.ConditionRemediated))
		recovered := must(cluster.AwaitCondition(ctx, investigation, v1alpha1.ConditionRecovered)).LastTransitionTime.Time
		Expect(recovered).To(BeTemporally(">", remediated.LastTransitionTime.Time))
		// Conditions keep their times to the second.
		readyThroughTheHold := And(
			HaveField("Type", corev1.PodReady), HaveField("Status", corev1.ConditionTrue),
			HaveField("LastTransitionTime.Time", BeTemporally("<=", recovered.Add(time.Second-lab.Hold))))
		Expect(
			pods(ctx, namespace),
		).To(And(HaveLen(2), HaveEach(HaveField("Status.Conditions", ContainElement(readyThroughTheHold)))))
		Expect(cluster.AwaitPostmortem(ctx, investigation)).To(HaveField("Spec.RootCause.Cause", "BadRollout"))
	})

	It("left the password in none of Inquest's objects, Events or logs", func(ctx SpecContext) {
		stored := must(cluster.Kubectl(ctx, "-n", namespace, "get", "inquest,events", "-o", "json"))
		for _, text := range []string{stored, storedEvidence(ctx, investigation)} {
			Expect(text).To(And(ContainSubstring(story.CrashLine), Not(ContainSubstring(story.PlantedPassword))))
		}
		Expect(cluster.OperatorLogs(ctx)).To(And(
			ContainSubstring(
				"inquest-executor",
			),
			Not(ContainSubstring(story.PlantedPassword)),
			Not(ContainSubstring(cluster.Token)),
		))
	})

	It(
		"was changed exactly once, even after a second right Approval and a restart of the executor",
		func(ctx SpecContext) {
			must(
				cluster.Kubectl(ctx, "-n", lab.OperatorNamespace, "delete", "pods", "-l",
					"app.kubernetes.io/component=executor"),
			)
			Expect(cluster.Approve(ctx, story.Approval("again", plan))).To(HaveField("Status", metav1.ConditionFalse))
			patch := lab.Write{
				Role:     "executor",
				Verb:     "patch",
				Resource: "deployments",
				Name:     "checkout",
				Status:   http.StatusOK,
			}
			Expect(
				cluster.WritesButConflicts(namespace),
			).To(ConsistOf(patch, patch), "the change, and handing its fields back to kubectl")
			Expect(investigations(ctx, namespace)).To(HaveLen(1))
		},
	)
})
