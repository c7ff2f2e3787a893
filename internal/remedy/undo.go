package remedy

import (
	"slices"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
)

// UndoOnRequest is the way back from an incident's present plan, and has no steps if there is none.
// When that plan is itself an undo, which became void before it ran, the same is proposed again.
func UndoOnRequest(present *v1alpha1.RemediationPlan, all []v1alpha1.RemediationPlan) Proposal {
	if present.Spec.Undoes == "" {
		return Undo(present)
	}
	original := slices.IndexFunc(all, func(plan v1alpha1.RemediationPlan) bool { return plan.Name == present.Spec.Undoes })
	if original < 0 || approval.Void(present) == nil || len(Undo(present).Steps) > 0 {
		return Proposal{}
	}
	return Undo(&all[original])
}
