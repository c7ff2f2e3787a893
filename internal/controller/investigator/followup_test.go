package investigator

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/status"
)

func TestWordFromTheExecutorIsTakenAfterTheRecovery(t *testing.T) {
	for _, waiting := range []string{v1alpha1.ReasonAwaitingApproval, v1alpha1.ReasonAwaitingMerge} {
		t.Run(waiting, func(t *testing.T) {
			g, ctx := NewWithT(t), t.Context()
			i, source, reading := badRollout(t)
			r := reading(source)
			g.Expect(r.diagnose(ctx, i)).Error().NotTo(HaveOccurred())
			g.Expect(r.save(ctx, i, func(s *v1alpha1.InvestigationStatus) {
				s.Postmortem = i.Name
				setCondition(i, v1alpha1.ConditionRemediated, metav1.ConditionUnknown, waiting, "")
				setCondition(i, v1alpha1.ConditionRecovered, metav1.ConditionTrue, v1alpha1.ReasonChecksPassed, "")
			})).To(Succeed())
			g.Expect(needsFollowUp(i)).To(BeTrue())

			plan, err := r.currentPlan(ctx, i)
			g.Expect(err).NotTo(HaveOccurred())
			status.Set(plan, &plan.Status.Conditions, v1alpha1.ConditionApplied, metav1.ConditionTrue, v1alpha1.ReasonApplied, "")
			g.Expect(r.Client.Status().Update(ctx, plan)).To(Succeed())
			g.Expect(r.followUp(ctx, i)).To(BeZero())
			g.Expect(meta.IsStatusConditionTrue(i.Status.Conditions, v1alpha1.ConditionRemediated)).To(BeTrue())
			g.Expect(needsFollowUp(i)).To(BeFalse())
		})
	}
}

func TestTheLookForAFixByHandWaitsForNewIncidents(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	i, source, reading := badRollout(t)
	g.Expect(reading(source).diagnose(ctx, i)).Error().NotTo(HaveOccurred())
	r := reading(source)
	for uid := range workers + 1 {
		r.requests.Store(uid, request{})
	}
	g.Expect(r.followUp(ctx, i)).To(BeNumerically(">", 0))
	g.Expect(i.Status.Recovery).To(BeNil())

	r.requests.Delete(0)
	g.Expect(r.followUp(ctx, i)).To(BeNumerically(">", 0))
	g.Expect(i.Status.Recovery).NotTo(BeNil())
}
