package incidents

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
)

// State is where an incident stands, in the words that the plugin and the console use.
type State string

// The states.
const (
	StateNotStarted    State = "Not started"
	StateInvestigating State = "Investigating"
	StateNeedsApproval State = "Needs approval"
	StateNeedsPerson   State = "Needs a person"
	StateAwaitingMerge State = "Awaiting merge"
	StateVerifying     State = "Verifying"
	StateFollowing     State = "Following"
	StateRecovered     State = "Recovered"
	StateUndone        State = "Undone"
	StateHealthy       State = "Healthy"
	StateAnswered      State = "Answered"
	StateCancelled     State = "Cancelled"
	StateFailed        State = "Failed"
)

// StateOf sums up an Investigation's phase and conditions.
func StateOf(investigation *v1alpha1.Investigation) State {
	status := &investigation.Status
	remedy := Condition(status.Conditions, v1alpha1.ConditionRemediated)
	switch {
	case Waiting(investigation):
		return StateNotStarted
	case !status.Phase.Final():
		return StateInvestigating
	case FailureOf(investigation) == v1alpha1.ReasonCancelled:
		return StateCancelled
	case status.Phase == v1alpha1.PhaseFailed:
		return StateFailed
	case remedy.Reason == v1alpha1.ReasonAwaitingApproval:
		return StateNeedsApproval
	case remedy.Reason == v1alpha1.ReasonAwaitingMerge:
		return StateAwaitingMerge
	case remedy.Reason == v1alpha1.ReasonUndone && investigation.Spec.UndoPlan != "":
		return StateUndone
	case Recovered(investigation):
		return StateRecovered
	case Condition(status.Conditions, v1alpha1.ConditionRecovered).Reason == v1alpha1.ReasonVerifying:
		return StateVerifying
	case status.Phase == v1alpha1.PhaseEscalated:
		return StateNeedsPerson
	case remedy.Status == metav1.ConditionTrue:
		return StateVerifying
	case status.Leader != nil:
		return StateFollowing
	case status.Outcome == v1alpha1.OutcomeHealthy:
		return StateHealthy
	case status.Cause == "":
		return StateAnswered
	}
	return StateNeedsPerson
}

// NeedsAttention reports whether nothing more will happen until a person acts.
func (s State) NeedsAttention() bool {
	return slices.Contains([]State{StateNotStarted, StateNeedsApproval, StateNeedsPerson, StateAwaitingMerge, StateFailed}, s)
}

// Closed reports whether nothing is left to do or to wait for.
func (s State) Closed() bool {
	return slices.Contains([]State{StateRecovered, StateUndone, StateHealthy, StateAnswered, StateCancelled}, s)
}

// Waiting reports whether an Investigation waits for a person to start it. One of a batch waits for its turn instead.
func Waiting(investigation *v1alpha1.Investigation) bool {
	spec := &investigation.Spec
	return spec.Policy == v1alpha1.PolicyManual && investigation.Status.StartedAt == nil && !investigation.Status.Phase.Final() &&
		(spec.Task == nil || spec.Task.Batch == nil)
}

// Condition is the zero Condition when there is none of that type.
func Condition(conditions []metav1.Condition, name string) metav1.Condition {
	if found := meta.FindStatusCondition(conditions, name); found != nil {
		return *found
	}
	return metav1.Condition{}
}

// Headline is a change's summary without its list of fields, for a page that shows those apart.
func Headline(change *v1alpha1.Change) string {
	if headline, _, listed := strings.Cut(change.Summary, ": "); listed && len(change.Fields) > 0 {
		return headline
	}
	return strings.TrimSuffix(change.Summary, ".")
}
