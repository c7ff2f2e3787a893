package consultation

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/lifecycle"
)

// duplicatePoll is how often a run asks whether the run that it waits for has ended.
const duplicatePoll = time.Second

// reuse looks in the namespace for another run on the same evidence. It takes the outcome of one that concluded,
// and waits for one that is ahead.
func (r *Reconciler) reuse(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	input agent.Case,
) (outcome *agent.Outcome, mustWait bool, err error) {
	if len(input.Record.Transcript) > 0 {
		return nil, false, nil
	}
	for _, other := range r.Cached(investigation.Namespace) {
		if !sameEvidence(other, investigation) {
			continue
		}
		mustWait = mustWait || ahead(other, investigation)
		if !meta.IsStatusConditionTrue(other.Status.Conditions, v1alpha1.ConditionModelConsulted) {
			continue
		}
		earlier, err := r.Evidence.Get(ctx, other)
		if err != nil {
			// One whose Evidence has gone has nothing to give.
			continue
		}
		if outcome, err := r.Agent.Reuse(input, other.Name, earlier); outcome != nil || err != nil {
			return outcome, false, err
		}
	}
	return nil, mustWait, nil
}

func sameEvidence(other, investigation *v1alpha1.Investigation) bool {
	return other.UID != investigation.UID && other.Status.Model != nil &&
		other.Status.Model.EvidenceDigest == investigation.Status.Model.EvidenceDigest
}

// ahead reports whether the other's run has begun, or goes first because it is the older.
func ahead(other, investigation *v1alpha1.Investigation) bool {
	if !lifecycle.NeedsModel(other) {
		return false
	}
	byAge := other.CreationTimestamp.Compare(investigation.CreationTimestamp.Time)
	older := cmp.Or(byAge, cmp.Compare(other.Name, investigation.Name)) < 0
	return older || other.Status.Model.Steps > 0
}
