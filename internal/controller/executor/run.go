package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/clip"
	"inquest.dev/inquest/internal/controller/status"
	"inquest.dev/inquest/internal/remedy"
)

const maxReceiptFields = 16

// run records the intent, writes, and records the result. The intent is stored under the plan's
// resourceVersion and the write is made under the target's, so two executors cannot both succeed.
func (r *Reconciler) run(ctx context.Context, plan *v1alpha1.RemediationPlan, step v1alpha1.Step, change *remedy.Change, approvals []v1alpha1.ApprovalRecord) error {
	if earlier := approval.Receipt(plan, step.ID); earlier != nil && earlier.TargetVersion != change.Version {
		// The earlier attempt may have landed since it was settled; the next look decides.
		return nil
	}
	plan.Status.Step(step.ID).Receipt = &v1alpha1.Receipt{
		Result: v1alpha1.StepIntended, Approvals: approvals, TargetVersion: change.Version,
		StartedAt: metav1.NewTime(r.Clock.Now()), Fields: clip.Fields(change.Expected.Fields, maxReceiptFields),
	}
	if err := r.Client.Status().Update(ctx, plan); err != nil {
		return err
	}
	effect, err := change.Apply(ctx)
	if remedy.AsRefusal(err) != nil {
		return r.record(ctx, plan, step, v1alpha1.StepFailed, "Nothing was changed: "+err.Error())
	}
	if err != nil {
		// The write may have landed all the same. settleIntent finds out.
		return fmt.Errorf("step %s: %w", step.ID, err)
	}
	approval.Receipt(plan, step.ID).Fields = clip.Fields(effect.Fields, maxReceiptFields)
	return r.record(ctx, plan, step, v1alpha1.StepApplied, fmt.Sprintf("%s of %s was applied.", step.Operation, step.Target))
}

// intent returns the step whose write was begun and has no recorded result, or nil.
func intent(plan *v1alpha1.RemediationPlan) *v1alpha1.Step {
	for i, step := range plan.Spec.Steps {
		if receipt := approval.Receipt(plan, step.ID); receipt != nil && receipt.Result == v1alpha1.StepIntended {
			return &plan.Spec.Steps[i]
		}
	}
	return nil
}

// settleIntent finds out what became of an interrupted write. One that provably did not land stays
// Intended, and runs only if the gate allows it again.
func (r *Reconciler) settleIntent(ctx context.Context, plan *v1alpha1.RemediationPlan) error {
	step := intent(plan)
	if step == nil {
		return nil
	}
	change, err := r.World.Prepare(ctx, plan.Namespace, *step)
	switch {
	case err != nil && remedy.AsRefusal(err) == nil:
		return err
	case err == nil && change.Done:
		return r.record(ctx, plan, *step, v1alpha1.StepApplied,
			fmt.Sprintf("%s of %s was applied. The executor was interrupted, and found the change in place.", step.Operation, step.Target))
	case err == nil && change.Version == approval.Receipt(plan, step.ID).TargetVersion:
		return nil
	}
	return r.record(ctx, plan, *step, v1alpha1.StepFailed,
		fmt.Sprintf("Something else changed %s while the step was under way. The change is not in place, and is not tried again.", step.Target))
}

// dropIntent closes a write that did not land, and that no Approval stands behind any more.
func (r *Reconciler) dropIntent(ctx context.Context, plan *v1alpha1.RemediationPlan) error {
	if plan == nil || intent(plan) == nil {
		return nil
	}
	return r.record(ctx, plan, *intent(plan), v1alpha1.StepFailed, "Nothing was changed: the executor was interrupted, and the Approval no longer stands.")
}

func (r *Reconciler) record(ctx context.Context, plan *v1alpha1.RemediationPlan, step v1alpha1.Step, result v1alpha1.StepResult, message string) error {
	err := status.Write(ctx, r.Client, plan, func() {
		receipt := approval.Receipt(plan, step.ID)
		receipt.Result, receipt.Message = result, clip.Text(message, status.MaxMessage)
		receipt.FinishedAt = new(metav1.NewTime(r.Clock.Now()))
		summarize(plan, step, receipt)
	})
	if err != nil {
		return err
	}
	eventType := corev1.EventTypeNormal
	if result == v1alpha1.StepFailed {
		eventType = corev1.EventTypeWarning
	}
	status.Announce(r.Events, plan, eventType, "Step"+string(result), "Apply", message)
	log.FromContext(ctx).Info("Step ended", "audit", true, "step", step.ID, "operation", step.Operation, "target", step.Target.String(),
		"digest", plan.Status.Digest, "approvers", approvers(approval.Receipt(plan, step.ID)), "result", result)
	return nil
}

// summarize sets the plan's conditions after a step has ended.
func summarize(plan *v1alpha1.RemediationPlan, step v1alpha1.Step, receipt *v1alpha1.Receipt) {
	conditions := &plan.Status.Conditions
	if receipt.Result == v1alpha1.StepFailed {
		message := fmt.Sprintf("Step %s failed. %s", step.ID, receipt.Message)
		if approval.Void(plan) == nil {
			status.Set(plan, conditions, v1alpha1.ConditionApprovable, metav1.ConditionFalse, v1alpha1.ReasonStepFailed, message)
		}
		if !meta.IsStatusConditionTrue(*conditions, v1alpha1.ConditionApplied) {
			status.Set(plan, conditions, v1alpha1.ConditionApplied, metav1.ConditionFalse, v1alpha1.ReasonStepFailed, message)
		}
		return
	}
	status.Set(plan, conditions, v1alpha1.ConditionApplied, metav1.ConditionTrue, v1alpha1.ReasonApplied,
		fmt.Sprintf("Step %s was applied, approved by %s.", step.ID, strings.Join(approvers(receipt), " and ")))
	if slices.IndexFunc(plan.Spec.Steps, func(s v1alpha1.Step) bool { return s.ID == step.ID }) == len(plan.Spec.Steps)-1 {
		status.Set(plan, conditions, v1alpha1.ConditionApprovable, metav1.ConditionFalse, v1alpha1.ReasonAlreadyApplied, "The plan has been carried out.")
	}
}

func approvers(receipt *v1alpha1.Receipt) []string {
	var names []string
	for _, record := range receipt.Approvals {
		names = append(names, record.Approver)
	}
	return names
}
