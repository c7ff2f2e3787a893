package recovery

import (
	"cmp"
	"slices"
	"time"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/alertcheck"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/topology"
)

// The names of the checks of an Investigation's alerts.
const (
	CheckAlertsEnded      = "AlertsEnded"
	CheckAlertTargetsWell = "AlertTargetsWell"
)

// alertChecks are none for an Investigation that has no alerts.
func (o Observation) alertChecks() []v1alpha1.RecoveryCheck {
	if len(o.Graph.Alerts) == 0 {
		return nil
	}
	return []v1alpha1.RecoveryCheck{o.alertTargetsWell(), o.alertsEnded()}
}

// alertTargetsWell is not satisfied by an alert that has resolved, as one does when its pod is replaced.
func (o Observation) alertTargetsWell() v1alpha1.RecoveryCheck {
	for i, alert := range o.Graph.Alerts {
		target := o.Graph.TargetOf(alert)
		if trouble := alertcheck.Trouble(o.Graph, target); trouble != "" {
			return check(CheckAlertTargetsWell, false, "The target of %s is unwell: %s.", alert.Title(), trouble)
		}
		if hasTarget := target.Ref.Name != "" || len(target.Workloads) > 0; hasTarget && o.Diagnosis.Alerts[i].Explained {
			return check(CheckAlertTargetsWell, false, "A fresh diagnosis finds a fault that affects the target of %s.",
				alert.Title())
		}
	}
	return check(CheckAlertTargetsWell, true, "What the alerts are about is well.")
}

// alertsEnded does not wait for an explained alert to resolve, since that can take many minutes after a fix.
func (o Observation) alertsEnded() v1alpha1.RecoveryCheck {
	unchecked := 0
	for i, alert := range o.Graph.Alerts {
		found := o.Diagnosis.Alerts[i]
		settledByInquest := found.Condition == alertcheck.Harmless ||
			found.Condition == alertcheck.Untrue && alert.NeverResolves
		switch {
		case found.Condition == alertcheck.Resolved, settledByInquest:
		case found.Condition == alertcheck.Holds, alert.Evaluation != nil && alert.Evaluation.Active:
			return check(CheckAlertsEnded, false, "%s", found)
		case !o.explained(o.Graph.TargetOf(alert), alert):
			return check(
				CheckAlertsEnded,
				false,
				"Nothing shows that the cause of %s is gone, and it has not resolved.",
				alert.Title(),
			)
		case found.Condition == alertcheck.NotChecked:
			unchecked++
		}
	}
	if unchecked > 0 {
		return check(CheckAlertsEnded, true, "Alerts that still fire, and whose condition could not be checked: %d. "+
			"The cause that explained them is checked instead.", unchecked)
	}
	return check(CheckAlertsEnded, true, "Each alert has resolved, or its condition has ended.")
}

// alertHolds tells of a firing alert whose condition is true, if there is one. One that is checked against the objects
// is left to the other signs of a relapse, which allow for a pod that is only starting.
func (o Observation) alertHolds(recoveredAt time.Time) (sign Relapse) {
	if o.Diagnosis.FaultOver() {
		return sign // An alert on a rate holds for minutes after its fault.
	}
	for i, alert := range o.Graph.Alerts {
		if found := o.Diagnosis.Alerts[i]; found.Condition == alertcheck.Holds && alertcheck.NeedsPrometheus(alert) {
			// Prometheus has already waited for an alert that began since the recovery.
			if !alert.StartedAt.Before(recoveredAt) {
				return Relapse{Seen: found.String(), Certain: true}
			}
			sign.Seen = cmp.Or(sign.Seen, found.String())
		}
	}
	return sign
}

// explained reports whether the stored diagnosis is the rules', and accounts for an alert. One that joined later
// has the Investigation's target, as the first had.
func (o Observation) explained(target topology.AlertTarget, alert *evidence.Alert) bool {
	status := &o.Investigation.Status
	if status.Outcome != v1alpha1.OutcomeDiagnosed || status.FoundBy == v1alpha1.FoundByModel {
		return false
	}
	if causes := alertcheck.Causes(alert); causes != nil && !slices.Contains(causes, status.BaseCause()) {
		return false
	}
	// An alert that names nothing may have been about another fault in its namespace.
	return target.Ref.Name != "" || len(target.Workloads) > 0
}
