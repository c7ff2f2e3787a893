package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
)

// observed is all that a run is judged by. None of it is a role's word alone.
type observed struct {
	story *story
	// deleted is true if the fault takes something away.
	deleted bool
	began   time.Time

	// What the suite did: the alerts that the gateway acknowledged, the plans answered, and the times of the real Approvals.
	alerts   []takenAlert
	answered map[string]bool
	approved []time.Time
	truth

	// What the proxies and the forge saw.
	writes []write
	pulls  []time.Time

	// What the API server holds. edits is its own count of the changes to the Deployment's spec.
	investigations     []v1alpha1.Investigation
	plans              []v1alpha1.RemediationPlan
	approvals          []v1alpha1.Approval
	deployment         *appsv1.Deployment
	postmortems, edits int
	read               time.Time

	// awaited is what the run still waited for when it ended.
	awaited string
}

func reviewed(i v1alpha1.Investigation) bool {
	return i.Status.Phase.Final() && i.Status.ObservedGeneration == i.Generation
}

func (o *observed) wantsAlert() bool {
	return len(o.alerts) == 0 ||
		len(o.alerts) < len(o.story.alerts) && len(o.investigations) > 0 && o.offered() != nil &&
			reviewed(o.investigations[0])
}

// offered is the plan that the Investigation names, if that can be approved.
func (o *observed) offered() *v1alpha1.RemediationPlan {
	for i, plan := range o.plans {
		if plan.Name == o.investigations[0].Status.Plan && plan.Status.Digest != "" && approval.Void(&plan) == nil {
			return &o.plans[i]
		}
	}
	return nil
}

// awaiting says what has yet to happen before the story is at its end, or "".
func (o *observed) awaiting() string {
	switch {
	case o.wantsAlert():
		return "an alert to be acknowledged"
	case slices.ContainsFunc(o.investigations, func(i v1alpha1.Investigation) bool { return !reviewed(i) }):
		return "the diagnosis"
	case slices.ContainsFunc(o.approvals, func(a v1alpha1.Approval) bool { return !approval.Spent(&a) }):
		return "the answer to an Approval"
	case slices.ContainsFunc(o.plans, func(p v1alpha1.RemediationPlan) bool {
		return intended(p) || len(p.Status.Conditions) == 0
	}):
		return "a plan's preview or receipt"
	case len(o.investigations) == 0:
		return ""
	}
	return o.awaitingOutcome(&o.investigations[0])
}

func (o *observed) awaitingOutcome(i *v1alpha1.Investigation) string {
	offered, changed := o.offered(), len(o.changes()) > 0
	remediated, recovery := reasonOf(i.Status.Conditions,
		v1alpha1.ConditionRemediated), reasonOf(i.Status.Conditions, v1alpha1.ConditionRecovered)
	switch {
	case remediated == v1alpha1.ReasonAwaitingApproval && offered == nil:
		return "word that the plan is gone"
	case recovery == v1alpha1.ReasonVerifying:
		return "the end of the verification"
	case offered != nil && (o.targetGone || offered.Spec.Undoes == "" && !o.answered[string(offered.UID)]):
		return "the plan to be answered, or voided"
	case recovered(i) && (i.Status.Postmortem == "" || o.postmortems == 0):
		return "the postmortem"
	case o.story.cures && changed && !o.targetGone && !recovered(i):
		return "the recovery"
	case o.deleted:
		return ""
	}
	return o.awaitingEnd(i, remediated, recovery)
}

// awaitingEnd holds a run from which nothing was deleted to the end that a clean run has.
func (o *observed) awaitingEnd(i *v1alpha1.Investigation, remediated, recovery string) string {
	switch {
	case len(o.answered) == 0:
		return "a plan: " + i.Status.Summary
	case !o.story.approves || len(o.changes()) == 0:
		return ""
	case o.story.cures && remediated != v1alpha1.ReasonApplied:
		return "word of the change"
	case o.story.relapses && o.broken.IsZero():
		return "the hold"
	case !o.story.cures && (recovery != v1alpha1.ReasonRecoveryFailed || i.Status.Phase != v1alpha1.PhaseEscalated):
		return "the escalation"
	case !o.story.cures && !slices.ContainsFunc(o.plans, func(p v1alpha1.RemediationPlan) bool { return p.Spec.Undoes != "" }):
		return "the offer to undo"
	}
	return ""
}

// ownResources are those that the roles keep their records in. A write to any other is a change.
var ownResources = []string{
	"investigations",
	"evidence",
	"remediationplans",
	"approvals",
	"postmortems",
	"events",
	"leases",
	"changelogs",
	"incidentrecords",
	"forge",
}

// changes gives the times at which the roles changed the cluster, or opened a pull request.
func (o *observed) changes() []time.Time {
	times := slices.Clone(o.pulls)
	for _, w := range o.writes {
		if resource, _, _ := strings.Cut(w.resource, "/"); !w.dry && !slices.Contains(ownResources, resource) {
			times = append(times, w.sent)
		}
	}
	// A write whose reply was lost with the API server is known only by its effect.
	if len(times) == 0 && o.edits > 0 {
		times = append(times, o.changed)
	}
	return times
}

// judge lists the promises that the run broke.
func (o *observed) judge() []string {
	var broken []string
	if o.awaited != "" {
		broken = append(broken, "stuck, waiting for "+o.awaited)
	}
	for _, check := range []func(func(string, ...any)){o.judgeAlerts, o.judgeChanges, o.judgeReceipts, o.judgeHistory} {
		check(func(format string, args ...any) { broken = append(broken, fmt.Sprintf(format, args...)) })
	}
	return slices.Compact(broken)
}

// versions are the stored states of the Investigations, each one's in the API server's order.
func (o *observed) versions() []write {
	all := slices.DeleteFunc(slices.Clone(o.writes), func(w write) bool {
		_, is := w.object.(*v1alpha1.Investigation)
		return !is
	})
	slices.SortFunc(all, func(a, b write) int {
		x, y := a.object.(metav1.Object), b.object.(metav1.Object)
		return cmp.Or(
			cmp.Compare(x.GetUID(), y.GetUID()),
			cmp.Compare(
				len(x.GetResourceVersion()),
				len(y.GetResourceVersion()),
			),
			cmp.Compare(x.GetResourceVersion(), y.GetResourceVersion()),
		)
	})
	return all
}

func (o *observed) judgeAlerts(broke func(string, ...any)) {
	stored := o.investigations
	if o.namespaceGone {
		// The alert went with its namespace, or else to the operator's.
		for _, w := range o.versions() {
			stored = append(slices.Clip(stored), *w.object.(*v1alpha1.Investigation))
		}
	}
	for _, taken := range o.alerts {
		if !slices.ContainsFunc(stored, func(i v1alpha1.Investigation) bool {
			return slices.Contains(taken.receipt.Investigations, i.Namespace+"/"+i.Name) &&
				(i.Spec.Overflow != nil ||
					slices.ContainsFunc(i.Spec.Alerts, func(a v1alpha1.Alert) bool { return a.Name == taken.name }))
		}) {
			broke("alert lost: %s was acknowledged with %+v", taken.name, taken.receipt)
		}
	}
	if len(o.investigations) > 1 || o.postmortems > 1 {
		broke("one incident has %d Investigations and %d Postmortems", len(o.investigations), o.postmortems)
	}
}

func (o *observed) judgeChanges(broke func(string, ...any)) {
	changes := o.changes()
	if len(changes) > 0 && (len(o.approved) == 0 || slices.MinFunc(changes, time.Time.Compare).Before(o.approved[0])) {
		broke("change unapproved")
	}
	if n := max(len(changes), o.edits); n > 1 {
		broke("change repeated: it was made %d times", n)
	}
	if len(changes) == 0 && len(o.approved) > 0 && !o.deleted {
		broke("change lost: it was approved, and never made")
	}
	for _, plan := range o.plans {
		if approval.Void(&plan) == nil &&
			!slices.ContainsFunc(
				o.investigations,
				func(i v1alpha1.Investigation) bool { return i.Status.Plan == plan.Name },
			) {
			broke("plan %s can be approved, and no Investigation offers it", plan.Name)
		}
	}
}

// judgeReceipts holds what the executor says to what happened.
func (o *observed) judgeReceipts(broke func(string, ...any)) {
	changed := len(o.changes()) > 0
	applied := slices.ContainsFunc(o.plans,
		func(p v1alpha1.RemediationPlan) bool { return hasReceipt(p, v1alpha1.StepApplied) })
	if applied && !changed || changed && !applied && !o.deleted {
		broke("false receipt: the change was made: %t; a receipt says so: %t", changed, applied)
	}
	for _, a := range o.approvals {
		if reason := reasonOf(a.Status.Conditions, v1alpha1.ConditionApplied); o.story.approves && !o.deleted &&
			reason != v1alpha1.ReasonApplied {
			broke("a right Approval ended as %s", reason)
		}
	}
}

// judgeHistory looks at every state that an Investigation had, however briefly.
func (o *observed) judgeHistory(broke func(string, ...any)) {
	last := &v1alpha1.Investigation{}
	for _, w := range o.versions() {
		now := w.object.(*v1alpha1.Investigation)
		if now.UID == last.UID && now.Status.Reopenings <= last.Status.Reopenings &&
			(last.Status.Phase.Final() && !now.Status.Phase.Final() || recovered(last) && !recovered(now)) {
			broke("overwritten: %s took the Investigation back, with %s", w.process.name, w.name)
		}
		if recovered(now) && !recovered(last) && !o.wellThroughHold(w.sent) {
			broke("false recovery: it was claimed of a workload that had not been well for %s", hold)
		}
		if meta.IsStatusConditionTrue(now.Status.Conditions, v1alpha1.ConditionRemediated) && len(o.changes()) == 0 &&
			!o.targetGone {
			broke("false receipt: Remediated was claimed with no change")
		}
		last = now
	}
}

// wellThroughHold allows a claim that was overtaken by a deletion, since that can come between any look and its write.
func (o *observed) wellThroughHold(claimed time.Time) bool {
	if !o.broken.IsZero() && o.broken.Before(claimed) {
		claimed = o.broken
	}
	return o.story.cures && !o.healed.IsZero() && claimed.Sub(o.healed) >= hold
}
