package investigator

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
)

// waiting reports whether the Investigation waits for a person to start it.
func waiting(investigation *v1alpha1.Investigation) bool {
	return investigation.Spec.Policy == v1alpha1.PolicyManual && investigation.Status.StartedAt == nil
}

// stopped reports whether the diagnosis was cancelled, or ran out of time.
func stopped(investigation *v1alpha1.Investigation) bool {
	diagnosed := meta.FindStatusCondition(investigation.Status.Conditions, v1alpha1.ConditionDiagnosed)
	return diagnosed != nil && (diagnosed.Reason == v1alpha1.ReasonCancelled || diagnosed.Reason == v1alpha1.ReasonTimedOut)
}

func needsControl(investigation *v1alpha1.Investigation) bool {
	spec := &investigation.Spec
	return !investigation.Status.Phase.Final() && (spec.Cancelled || spec.Constraints.TimeoutSeconds > 0 || waiting(investigation))
}

// control has a queue of its own, so that it can end a diagnosis that occupies a worker.
func (r *Investigator) control(ctx context.Context, investigation *v1alpha1.Investigation) (again time.Duration, err error) {
	err = r.save(ctx, investigation, func(*v1alpha1.InvestigationStatus) { again = steer(investigation, r.now()) })
	return again, err
}

// steer holds back or stops a diagnosis, or says how much time it has left.
func steer(investigation *v1alpha1.Investigation, now *metav1.Time) time.Duration {
	s, limit := &investigation.Status, time.Duration(investigation.Spec.Constraints.TimeoutSeconds)*time.Second
	switch {
	case investigation.Spec.Cancelled:
		end(investigation, v1alpha1.ReasonCancelled, "The investigation was cancelled.", now)
	case waiting(investigation):
		s.Subject = new(subjectOf(investigation))
		s.Summary = fmt.Sprintf("It waits to be started: kubectl inquest investigate investigation/%s -n %s", investigation.Name, investigation.Namespace)
		setCondition(investigation, v1alpha1.ConditionDiagnosed, metav1.ConditionUnknown, v1alpha1.ReasonAwaitingStart, s.Summary)
	case s.StartedAt != nil:
		// The start is stored in whole seconds, rounded down.
		if left := s.StartedAt.Add(limit + time.Second).Sub(now.Time); left > 0 {
			return left
		}
		end(investigation, v1alpha1.ReasonTimedOut, fmt.Sprintf("The investigation was stopped at its time limit of %s.", limit), now)
	}
	return 0
}

// end fails a diagnosis. What the rules had found by then stays in the status.
func end(investigation *v1alpha1.Investigation, reason, summary string, now *metav1.Time) {
	s := &investigation.Status
	s.Phase, s.Summary, s.Holder = v1alpha1.PhaseFailed, summary, ""
	s.FinishedAt, s.ObservedGeneration = now, investigation.Generation
	setCondition(investigation, v1alpha1.ConditionDiagnosed, metav1.ConditionFalse, reason, summary)
	if meta.IsStatusConditionPresentAndEqual(s.Conditions, v1alpha1.ConditionModelConsulted, metav1.ConditionUnknown) {
		setCondition(investigation, v1alpha1.ConditionModelConsulted, metav1.ConditionFalse, reason, summary)
	}
}
