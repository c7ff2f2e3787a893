package investigator

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/status"
	"inquest.dev/inquest/internal/diagnose"
)

// needsReview reports whether alerts joined, or the policy rose, after the diagnosis.
func needsReview(investigation *v1alpha1.Investigation) bool {
	spec, s := &investigation.Spec, &investigation.Status
	return s.Phase.Final() && investigation.Generation > s.ObservedGeneration && !spec.Cancelled && spec.Policy != v1alpha1.PolicyManual &&
		(spec.Firing() || promoted(investigation))
}

// promoted reports whether the model may now have a go at what the rules alone could not explain.
func promoted(investigation *v1alpha1.Investigation) bool {
	s := &investigation.Status
	return s.Policy == v1alpha1.PolicyRules && investigation.Spec.Policy == v1alpha1.PolicyFull && s.Outcome != v1alpha1.OutcomeDiagnosed &&
		!meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionRecovered)
}

// review reopens an Investigation whose diagnosis no longer stands, and confirms any other.
func (r *Investigator) review(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	plan, err := r.currentPlan(ctx, investigation)
	if err != nil {
		return 0, err
	}
	var why string
	switch {
	case unresolved(investigation) && plan != nil && (begun(plan) || plan.Spec.Undoes != ""):
		// A change is being judged, and that is the follow-up's to do.
	case promoted(investigation):
		why = "The policy rose to full."
	case investigation.Status.Phase == v1alpha1.PhaseFailed:
		why = "The alerts changed after the diagnosis had failed."
	default:
		found, err := r.examine(ctx, investigation, investigation.Spec)
		if err != nil {
			return 0, err
		}
		if contradicts(found.result, investigation) {
			why = "The alerts and the evidence have changed."
		}
	}
	if why != "" {
		return 0, r.reopen(ctx, investigation, plan, why)
	}
	return 0, r.save(ctx, investigation, func(s *v1alpha1.InvestigationStatus) { s.ObservedGeneration = investigation.Generation })
}

func begun(plan *v1alpha1.RemediationPlan) bool {
	return slices.ContainsFunc(plan.Status.Steps, func(step v1alpha1.StepStatus) bool { return step.Receipt != nil })
}

// contradicts reports whether the rules now see a fault that the status does not tell of. One that has gone is the follow-up's to confirm.
func contradicts(fresh *diagnose.Result, investigation *v1alpha1.Investigation) bool {
	s := &investigation.Status
	recovered := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionRecovered)
	switch {
	case fresh.Outcome == v1alpha1.OutcomeHealthy:
		return false
	case recovered != nil && recovered.Status == metav1.ConditionTrue:
		return fresh.Outcome == v1alpha1.OutcomeDiagnosed || slices.ContainsFunc(investigation.Spec.Alerts, func(a v1alpha1.Alert) bool {
			return a.ResolvedAt == nil && !a.StartedAt.Before(&recovered.LastTransitionTime)
		})
	case fresh.Outcome == v1alpha1.OutcomeInconclusive:
		return s.Outcome == v1alpha1.OutcomeHealthy
	}
	// A cause that is still certain stands, even if another now ranks above it.
	return !slices.ContainsFunc(fresh.Hypotheses, func(h diagnose.Hypothesis) bool {
		return h.Confidence >= diagnose.Threshold && string(h.Cause) == s.Cause && s.Subject != nil && h.Subject == *s.Subject
	})
}

// reopen has the diagnosis made again. The plan goes first, so that none can be approved for a cause that no longer stands.
func (r *Investigator) reopen(ctx context.Context, investigation *v1alpha1.Investigation, plan *v1alpha1.RemediationPlan, why string) error {
	if _, err := r.withdraw(ctx, plan); err != nil {
		return err
	}
	err := r.save(ctx, investigation, func(s *v1alpha1.InvestigationStatus) {
		*s = v1alpha1.InvestigationStatus{
			Phase: v1alpha1.PhaseStarted, Summary: why, Subject: new(subjectOf(investigation)),
			Proposals: s.Proposals, Reopenings: s.Reopenings + 1, Notifications: s.Notifications,
		}
	})
	if err == nil {
		status.Announce(r.Events, investigation, corev1.EventTypeNormal, "Reopened", "Investigate", why)
	}
	return err
}
