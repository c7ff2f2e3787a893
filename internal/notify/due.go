package notify

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
)

// stale is the age past which a failure or an overflow is no news, as for a destination that was just added.
const stale = 24 * time.Hour

// news says what there is to tell of an Investigation now, and what would make it other news. Messages follow
// from the state and not from its changes, so none is lost in a restart.
func news(investigation *v1alpha1.Investigation, now time.Time) (event v1alpha1.NotificationEvent, essence string) {
	s := &investigation.Status
	condition := func(name string) metav1.Condition {
		if found := meta.FindStatusCondition(s.Conditions, name); found != nil {
			return *found
		}
		return metav1.Condition{}
	}
	recovered, diagnosis := condition(v1alpha1.ConditionRecovered), fmt.Sprint("diagnosis ", s.Cause, " ", s.Subject, " ", s.Proposals)
	switch overflow := investigation.Spec.Overflow; {
	case overflow != nil && now.Sub(overflow.LastAddedAt.Time) < stale:
		return v1alpha1.EventOverflow, "overflow"
	case !s.Phase.Final():
	case recovered.Status == metav1.ConditionTrue, s.Phase == v1alpha1.PhaseCompleted && s.Outcome == v1alpha1.OutcomeHealthy:
		return v1alpha1.EventRecovered, "recovered"
	case recovered.Reason == v1alpha1.ReasonRecoveryFailed:
		return v1alpha1.EventRecoveryFailed, fmt.Sprint("recovery failed ", s.Proposals)
	case s.Leader != nil && !s.Leader.Relay, recovered.Reason == v1alpha1.ReasonVerifying, condition(v1alpha1.ConditionDiagnosed).Reason == v1alpha1.ReasonCancelled:
	case s.Phase == v1alpha1.PhaseFailed && (s.FinishedAt == nil || now.Sub(s.FinishedAt.Time) >= stale):
	case s.Phase != v1alpha1.PhaseCompleted:
		return v1alpha1.EventEscalated, "escalated"
	case s.Plan != "":
		return v1alpha1.EventPlanWaiting, diagnosis
	default:
		return v1alpha1.EventDiagnosed, diagnosis
	}
	return "", ""
}

// Due lists the messages that have yet to be delivered, each as its record stands.
func (n *Notifier) Due(investigation *v1alpha1.Investigation, now time.Time) []v1alpha1.Notification {
	if len(n.outlets) == 0 {
		return nil
	}
	event, essence := news(investigation, now)
	if event == "" {
		return nil
	}
	var due []v1alpha1.Notification
	for _, o := range n.outlets {
		last, digest := recordOf(investigation, o.Name), digestOf(essence)
		if o.Type == PagerDuty && event != v1alpha1.EventRecovered {
			// PagerDuty takes an incident's urgency from its severity.
			digest = digestOf(essence, investigation.Spec.Severity)
		}
		wanted := among(o.Namespaces, investigation.Namespace) && among(o.Severities, investigation.Spec.Severity) && among(o.Events, event)
		if leader := investigation.Status.Leader; leader != nil && among(o.Namespaces, leader.Namespace) {
			wanted = false
		}
		if event == v1alpha1.EventRecovered {
			// Whoever was told of the incident is told of its end, and no one else.
			wanted = last != nil
		}
		switch {
		case !wanted:
		case last == nil || last.Digest != digest:
			due = append(due, v1alpha1.Notification{Destination: o.Name, Event: event, Digest: digest})
		case last.State == v1alpha1.DeliveryRetrying:
			again := *last
			again.Event = event
			due = append(due, again)
		}
	}
	return due
}

// Record puts the results of attempts into a status, and drops what is left of destinations that are gone.
func (n *Notifier) Record(status *v1alpha1.InvestigationStatus, results []v1alpha1.Notification) {
	kept := slices.DeleteFunc(slices.Clone(status.Notifications), func(old v1alpha1.Notification) bool {
		return n.outlet(old.Destination) == nil ||
			slices.ContainsFunc(results, func(result v1alpha1.Notification) bool { return result.Destination == old.Destination })
	})
	all := slices.Concat(kept, results)
	status.Notifications = all[max(0, len(all)-maxPerNamespace):]
}

func recordOf(investigation *v1alpha1.Investigation, destination string) *v1alpha1.Notification {
	for i, record := range investigation.Status.Notifications {
		if record.Destination == destination {
			return &investigation.Status.Notifications[i]
		}
	}
	return nil
}

func digestOf(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:8])
}
