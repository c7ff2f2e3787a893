package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/clip"
	"inquest.dev/inquest/internal/redact"
)

// Postmortem writes an incident up. It says what happened, and names nobody: the receipts do that.
func Postmortem(investigation *v1alpha1.Investigation, plans []v1alpha1.RemediationPlan) v1alpha1.PostmortemSpec {
	status, opened := investigation.Status, investigation.CreationTimestamp
	record := v1alpha1.PostmortemSpec{
		Investigation: investigation.Name, Title: clip.Text(redact.Text(investigation.Spec.Title), 256), Severity: investigation.Spec.Severity,
	}
	note := func(at *metav1.Time, format string, args ...any) {
		if !at.IsZero() {
			record.Timeline = append(record.Timeline, v1alpha1.TimelineEntry{At: *at, Event: clip.Text(redact.Text(fmt.Sprintf(format, args...)), 512)})
		}
	}
	if status.Cause != "" && len(status.Hypotheses) > 0 {
		record.RootCause = status.Hypotheses[0].DeepCopy()
		if change := record.RootCause.Change; change != nil {
			change.By = ""
			note(change.At, "%s", change.Summary)
		}
	}
	for _, alert := range investigation.Spec.Alerts[:min(len(investigation.Spec.Alerts), 8)] {
		note(alert.StartedAt, "Alert %s began to fire.", alert.Name)
		note(alert.ResolvedAt, "Alert %s was resolved.", alert.Name)
	}
	note(&opened, "The investigation was opened.")
	note(status.FinishedAt, "The diagnosis ended: %s.", cmp.Or(status.Cause, string(status.Outcome), string(status.Phase)))
	record.TimeToDiagnose = between(&opened, status.FinishedAt)

	for _, plan := range plans {
		note(&plan.CreationTimestamp, "Proposed: %s.", plan.Spec.Summary)
		for _, step := range plan.Status.Steps {
			receipt := step.Receipt
			if receipt == nil || len(receipt.Approvals) == 0 {
				continue
			}
			approved := &receipt.Approvals[len(receipt.Approvals)-1].CreatedAt
			note(approved, "Step %s was approved.", step.ID)
			note(receipt.FinishedAt, "%s", receipt.Message)
			record.TimeToApprove = cmp.Or(record.TimeToApprove, between(&plan.CreationTimestamp, approved))
			if receipt.Result == v1alpha1.StepApplied {
				record.Resolution = plan.Spec.Summary + "."
			}
		}
	}
	if recovered := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionRecovered); recovered != nil && recovered.Status == metav1.ConditionTrue {
		note(&recovered.LastTransitionTime, "Recovery was verified.")
		record.TimeToRecover = between(&opened, &recovered.LastTransitionTime)
		record.Resolution = cmp.Or(record.Resolution, "The subject recovered with no change by Inquest.")
	}
	slices.SortStableFunc(record.Timeline, func(a, b v1alpha1.TimelineEntry) int { return a.At.Compare(b.At.Time) })
	record.Timeline = record.Timeline[:min(len(record.Timeline), 64)]
	return record
}

func between(from, to *metav1.Time) *metav1.Duration {
	if from.IsZero() || to.IsZero() {
		return nil
	}
	return &metav1.Duration{Duration: max(0, to.Sub(from.Time).Truncate(time.Second))}
}
