//go:build e2e

package upgrade

import (
	"context"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/story"
)

// Each namespace has one incident, and is named for the state that the upgrade finds it in.
const (
	waiting     = "waiting"
	recovering  = "recovering"
	recovered   = "recovered"
	rejected    = "rejected"
	undoWaiting = "undo-waiting"
	notOptedIn  = "not-opted-in"
	escalated   = "escalated"
	overflowing = "overflowing"
	// No alert opens these.
	consulting = lab.QuietPrefix + "consulting"
	onHold     = lab.QuietPrefix + "on-hold"
	cancelled  = lab.QuietPrefix + "cancelled"
	healthy    = lab.QuietPrefix + "healthy"
)

var optedIn = []string{waiting, recovering, recovered, rejected, undoWaiting}

// breakWorkloads gives the namespaces that alerts come from their faults.
func breakWorkloads(ctx context.Context) {
	Expect(cluster.Deploy(ctx, story.Workload(escalated, "ledger", corev1.EnvVar{Name: "READY_SECONDS", Value: "10"}))).
		To(Succeed())
	Expect(cluster.CreateNamespace(ctx, overflowing)).To(Succeed())
	must(cluster.Kubectl(ctx, "-n", overflowing, "create", "quota", "none", "--hard=count/investigations.inquest.dev=0"))
	for _, namespace := range append([]string{notOptedIn, overflowing}, optedIn...) {
		checkout := story.Checkout(namespace)
		checkout.Spec.Replicas = new(int32(1))
		Expect(cluster.Deploy(ctx, checkout)).To(Succeed())
		Expect(cluster.AppointOnCall(ctx, namespace)).To(Succeed())
		must(cluster.Kubectl(ctx, story.SetEnv(checkout, story.BadSetting)...))
	}
}

// ask opens the Investigations that people start.
func ask(ctx context.Context) {
	for namespace, spec := range map[string]v1alpha1.InvestigationSpec{
		consulting: {Title: "Replicas", Question: "How many replicas has web?"},
		onHold:     {Title: "For later", Policy: v1alpha1.PolicyManual},
		cancelled:  {Title: "Never mind", Cancelled: true},
		healthy:    {Title: "Web", Question: "Is web well?", Policy: v1alpha1.PolicyRules},
	} {
		Expect(cluster.Deploy(ctx, story.Workload(namespace, "web"))).To(Succeed())
		Expect(cluster.Create(ctx, &v1alpha1.Investigation{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "asked"}, Spec: spec,
		})).To(Succeed())
	}
}

func incident(ctx context.Context, namespace string) *v1alpha1.Investigation {
	return must(cluster.AwaitDiagnosis(ctx, namespace))
}

func planOf(ctx context.Context, namespace string) *v1alpha1.RemediationPlan {
	return must(cluster.AwaitPlan(ctx, incident(ctx, namespace)))
}

func approve(ctx context.Context, plan *v1alpha1.RemediationPlan) {
	Expect(cluster.Approve(ctx, story.Approval(plan.Name, plan))).To(HaveField("Status", metav1.ConditionTrue))
}

func reject(ctx context.Context, plan *v1alpha1.RemediationPlan) {
	Expect(cluster.Apply(ctx, &v1alpha1.Approval{
		ObjectMeta: metav1.ObjectMeta{Namespace: plan.Namespace, Name: "no"},
		Spec: v1alpha1.ApprovalSpec{
			Plan: plan.Name, Approver: story.OnCall, Decision: v1alpha1.DecisionReject, Reason: "We will fix it forward.",
		},
	}, "--as", story.OnCall)).To(Succeed())
	Expect(cluster.AwaitObject(ctx, "the rejection", plan, func() bool {
		return meta.IsStatusConditionFalse(plan.Status.Conditions, v1alpha1.ConditionApprovable)
	})).To(Succeed())
}

// requestUndo gives the plan that would take back an incident's fix.
func requestUndo(ctx context.Context, namespace string) *v1alpha1.RemediationPlan {
	investigation := incident(ctx, namespace)
	fix := investigation.Status.Plan
	Expect(cluster.Patch(ctx, investigation,
		client.RawPatch(types.MergePatchType, []byte(`{"spec": {"undoPlan": "`+fix+`"}}`)))).To(Succeed())
	Expect(cluster.AwaitObject(ctx, "the undo", investigation, func() bool { return investigation.Status.Plan != fix })).
		To(Succeed())
	return planOf(ctx, namespace)
}

// store is all that Inquest has stored.
type store struct {
	investigations v1alpha1.InvestigationList
	plans          v1alpha1.RemediationPlanList
	approvals      v1alpha1.ApprovalList
	evidence       v1alpha1.EvidenceList
	postmortems    v1alpha1.PostmortemList
}

func readStore(ctx context.Context) (s store) {
	for _, list := range []client.ObjectList{&s.investigations, &s.plans, &s.approvals, &s.evidence, &s.postmortems} {
		Expect(cluster.List(ctx, list)).To(Succeed())
		Expect(meta.LenList(list)).NotTo(BeZero())
	}
	return s
}

// current reads an object again, and expects it to be the same one.
func current[T client.Object](ctx context.Context, object T) T {
	now := object.DeepCopyObject().(T)
	Expect(cluster.Get(ctx, client.ObjectKeyFromObject(object), now)).To(Succeed())
	Expect(now.GetUID()).To(Equal(object.GetUID()))
	return now
}
