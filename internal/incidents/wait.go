package incidents

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
)

// Poll calls look until it is done or fails: often at first, and then once a second. Asking, unlike a
// watch, needs only the right to get, and ends as soon as the caller loses that right.
func Poll(ctx context.Context, look func() (done bool, err error)) error {
	for pause := 40 * time.Millisecond; ; pause = min(pause*5/4, time.Second) {
		done, err := look()
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// Refresh brings an Investigation up to date. Another that has since taken its name does not count.
func (d *Desk) Refresh(ctx context.Context, investigation *v1alpha1.Investigation) error {
	latest, err := d.Get(ctx, investigation.Namespace, investigation.Name)
	if err != nil {
		return err
	}
	if investigation.UID != "" && latest.UID != investigation.UID {
		return NotFound("Investigation %s was deleted", investigation.Name)
	}
	*investigation = *latest
	return nil
}

// Watch keeps an Investigation up to date, and calls changed, at once and for each version that it sees, until that is done.
func (d *Desk) Watch(ctx context.Context, investigation *v1alpha1.Investigation, changed func() (done bool, err error)) error {
	var seen string
	return Poll(ctx, func() (bool, error) {
		if seen != "" {
			if err := d.Refresh(ctx, investigation); err != nil || investigation.ResourceVersion == seen {
				return false, err
			}
		}
		seen = investigation.ResourceVersion
		return changed()
	})
}

// Wait keeps an Investigation up to date until its diagnosis has ended.
func (d *Desk) Wait(ctx context.Context, investigation *v1alpha1.Investigation) error {
	return d.Watch(ctx, investigation, func() (bool, error) { return investigation.Status.Phase.Final(), nil })
}

// Progress says in a sentence what an Investigation is doing, or what it came to.
func Progress(investigation *v1alpha1.Investigation) string {
	switch status := &investigation.Status; {
	case status.Phase == v1alpha1.PhaseRunning && status.Model != nil && status.Model.Progress != "":
		return status.Model.Progress
	case status.Summary == "" && Waiting(investigation):
		return "It waits for a person to start it."
	case status.Summary == "", investigation.Spec.Policy != v1alpha1.PolicyManual && Condition(status.Conditions, v1alpha1.ConditionDiagnosed).Reason == v1alpha1.ReasonAwaitingStart:
		return "Waiting for its turn."
	default:
		return status.Summary
	}
}

// Answer is an ended Investigation's summary, which says so, and why, if it leaves a question unanswered.
func Answer(investigation *v1alpha1.Investigation) string {
	switch model := meta.FindStatusCondition(investigation.Status.Conditions, v1alpha1.ConditionModelConsulted); {
	case investigation.Spec.Question == "" || model != nil && model.Status == metav1.ConditionTrue:
		return investigation.Status.Summary
	case model != nil:
		return "The model did not answer the question (" + model.Reason + "), so this is the rules' diagnosis. " + investigation.Status.Summary
	}
	return "No model answered the question, so this is the rules' diagnosis. " + investigation.Status.Summary
}
