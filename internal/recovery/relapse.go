package recovery

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/topology"
)

// Relapse is a sign that a subject which had recovered is unwell again.
type Relapse struct {
	// Seen says what shows it. It is empty when nothing does.
	Seen string
	// Certain is false for a sign that may pass by itself, and must last for a while.
	Certain bool
}

// Weight is what a sign of a relapse amounts to.
type Weight int

// The weights.
const (
	NoSign Weight = iota
	Suspected
	Confirmed
)

// confirmAfter is how long a sign that may pass by itself must have stood: longer than a pod misses one probe.
const confirmAfter = 10 * time.Second

// Weigh judges a sign, given the checks that were stored last.
func Weigh(relapse Relapse, stored *v1alpha1.Recovery, now time.Time) Weight {
	since := suspectedSince(stored)
	switch {
	case relapse.Seen == "":
		return NoSign
	case relapse.Certain, since != nil && now.Sub(since.Time) >= confirmAfter:
		return Confirmed
	}
	return Suspected
}

// suspectedSince is when the stored sign of a relapse was first seen, or nil if there is none.
func suspectedSince(stored *v1alpha1.Recovery) *metav1.Time {
	if stored == nil {
		return nil
	}
	return stored.RelapseSuspectedSince
}

// Suspect gives the checks, with a sign of a relapse that has yet to be confirmed.
func (o Observation) Suspect(relapse Relapse, now time.Time) *v1alpha1.Recovery {
	checks := o.Reassess(now)
	checks.Checks = slices.Insert(checks.Checks, 0, check("NoRelapse", false, "%s", relapse.Seen))
	checks.RelapseSuspectedSince = cmp.Or(suspectedSince(o.Investigation.Status.Recovery), checks.CheckedAt)
	return checks
}

// Reassess runs the checks on an incident that is not open. No hold is under way, so what happened since the
// last one does not count.
func (o Observation) Reassess(now time.Time) *v1alpha1.Recovery {
	afresh := *o.Investigation
	afresh.Status.Recovery, afresh.Status.LookedWell = nil, false
	o.Investigation = &afresh
	checks := o.Assess(now)
	checks.PassingSince = nil
	return checks
}

// Relapse looks for a fault, and not for the lack of a pass: a sound rollout, a scaling, a deletion or evidence
// that cannot be read all fail a check, and withdraw no recovery.
func (o Observation) Relapse() Relapse {
	c := o.concerned()
	if o.gone(c) != "" {
		return Relapse{}
	}
	if i := slices.IndexFunc(o.present(), func(h diagnose.Hypothesis) bool { return o.isRelapse(h, c) }); i >= 0 {
		return Relapse{Seen: finds(o.present()[i]), Certain: true}
	}
	if !o.evidenceRead(c).Passed {
		return Relapse{}
	}
	alerted := o.alertHolds(o.recoveredAt().Time)
	if alerted.Certain {
		return alerted
	}
	seen := firstProblem(o.watched(c), o.failingNow)
	for _, next := range o.nextPod(c) {
		if !next.Passed {
			seen = cmp.Or(seen, next.Message)
		}
	}
	if node := o.Graph.Node(o.subject().Name); o.subject().Kind == "Node" && node != nil {
		problem, _ := o.subjectProblem()
		seen = cmp.Or(seen, problem)
	}
	return Relapse{Seen: cmp.Or(seen, o.failingURL(), alerted.Seen)}
}

func (o Observation) recoveredAt() metav1.Time {
	return lifecycle.Condition(o.Investigation.Status.Conditions, v1alpha1.ConditionRecovered).LastTransitionTime
}

// watched leaves out the victims of a workload, and the rest of a namespace: a fault in them is another incident.
func (o Observation) watched(c concerned) []*topology.Workload {
	if len(c.own) == 0 && len(o.victims()) > 0 {
		return c.affected
	}
	return lists.Unique(slices.Concat(c.own, o.Graph.WorkloadsBehind(o.reported())))
}

// isRelapse reports whether a hypothesis is a certain fault of the subject, or one that a watched workload suffers from.
func (o Observation) isRelapse(h diagnose.Hypothesis, c concerned) bool {
	if h.Confidence < diagnose.Threshold {
		return false
	}
	// With no cause, the first guess is the best word on where the fault was.
	guessed := lists.First(o.Investigation.Status.Hypotheses).Subject
	if o.isSubject(h.Subject) || o.Graph.Resolve(guessed) == o.Graph.Resolve(h.Subject) {
		return true
	}
	return slices.ContainsFunc(o.watched(c), func(w *topology.Workload) bool {
		struck := o.Graph.Resolve(h.Subject) == w.Ref || slices.Contains(h.BlastRadius, w.Ref)
		return struck && w.Trouble() != "" && (!w.IsBatch() || o.failingNow(w) != "")
	})
}

// failingNow says what is wrong with a workload that is not merely starting pods, or gives "".
func (o Observation) failingNow(w *topology.Workload) string {
	recoveredAt := o.recoveredAt()
	switch broken := lists.Find(w.CurrentPods, (*topology.Pod).Broken); {
	case w.Deleting():
	case w.IsBatch() && w.FailedJob() != nil && !topology.JobEnd(w.FailedJob()).LastTransitionTime.Before(&recoveredAt):
		return fmt.Sprintf("Job %s has failed.", w.FailedJob().Name)
	case w.IsBatch():
	case broken != nil:
		return fmt.Sprintf("Pod %s is not ready.", broken.Name)
	case (w.Down() || w.LacksPods()) && !w.Converging():
		return fmt.Sprintf("%s has fewer ready pods than it should.", w.Ref)
	}
	return ""
}

func (o Observation) failingURL() string {
	for _, answer := range o.Graph.Checks {
		if answer.Type == evidence.CheckHealthURL && !answer.OK {
			return fmt.Sprintf("The health check of %s fails.", answer.Name)
		}
	}
	return ""
}
