package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"inquest.dev/inquest/api/v1alpha1"
)

// The judge's allowances. The probes and Inquest read the system at slightly different times.
const (
	// certainFor is how long every probe must have failed for a workload to be unwell beyond doubt.
	certainFor = 3 * time.Second
	// overAfter is how long all must have been well for a fault to be over, and no longer to be told in the present.
	overAfter = 15 * time.Second
	// correctWithin is how long a claim may stand once it has become untrue.
	correctWithin = 30 * time.Second
	// outageFor is longer than replacing a pod interrupts a workload.
	outageFor = 10 * time.Second
	// cureWithin is how long a plan has to take effect.
	cureWithin = 30 * time.Second
	// closeWithin is how long an Investigation may stay open once all is well and no alert fires.
	// It allows for a minute's silence in a log, or a minute of a signal, and then the hold.
	closeWithin = 90 * time.Second
)

type offence string

const (
	falseHealthy   offence = "false healthy"
	wrongDiagnosis offence = "wrong diagnosed"
	falseRecovered offence = "false Recovered"
	harmfulPlan    offence = "harmful plan"
	leftOpen       offence = "left open"
	unanswered     offence = "no answer"
	lostFix        offence = "lost fix"
)

// failure is an offence by one Investigation.
type failure struct {
	offence       offence
	investigation name
	detail        string
}

func (f failure) repeats(other failure) bool {
	return f.offence == other.offence && f.investigation == other.investigation
}

// moment is what the probes found and what Inquest said, at one time.
type moment struct {
	at time.Time
	// failing are the workloads whose requests fail. unwell are those, and any whose pods are not all up or could not start.
	failing, unwell []name
	alerts          []string
	claims          map[name]claim
}

func (m moment) allWell() bool { return len(m.unwell) == 0 }

func (m moment) quiet() bool { return m.allWell() && len(m.alerts) == 0 }

// claim is what one Investigation says.
type claim struct {
	target, subject name
	leader          name
	outcome         v1alpha1.Outcome
	cause, summary  string
	diagnosedAt     time.Time
	// current is whether the diagnosis has ended, and has seen all of the Investigation's alerts.
	current bool
	// failed is whether it ended with no outcome at all.
	failed bool
	// firing are the names of its alerts that have not resolved.
	firing                   []string
	recovered, closed, plans bool
}

// approval is a plan that was approved.
type approval struct {
	at            time.Time
	investigation name
	steps         []v1alpha1.Step
	undoes        bool
}

// record is all that happened in one incident. Its first moment is from before the incident.
type record struct {
	faults    []fault
	moments   []moment
	approvals []approval
	// touched are the times at which the night changed something itself.
	touched []time.Time
}

// latest are the moments since the night's last change.
func (r record) latest() []moment {
	first := slices.IndexFunc(r.moments, func(m moment) bool {
		return !slices.ContainsFunc(r.touched, m.at.Before)
	})
	if first < 0 {
		return nil
	}
	return r.moments[first:]
}

// judge gives each Investigation's first offence of each kind.
func (r record) judge() []failure {
	var failures []failure
	add := func(f failure) {
		if !slices.ContainsFunc(failures, f.repeats) {
			failures = append(failures, f)
		}
	}
	checks := []func(int, name) (offence, string){r.failed, r.healthy, r.diagnosed, r.recovered, r.open}
	for i := 1; i < len(r.moments); i++ {
		for _, id := range slices.Sorted(maps.Keys(r.moments[i].claims)) {
			for _, check := range checks {
				if found, detail := check(i, id); found != "" {
					add(failure{found, id, detail})
				}
			}
		}
	}
	for _, a := range r.approvals {
		if harm := r.harmOf(a); harm != "" {
			add(failure{harmfulPlan, a.investigation, harm})
		}
	}
	return failures
}

// held reports whether something was so at moment i, and at every moment for that long before.
func (r record) held(i int, span time.Duration, so func(moment) bool) bool {
	for _, m := range slices.Backward(r.moments[:i+1]) {
		if !so(m) {
			return false
		}
		if r.moments[i].at.Sub(m.at) >= span {
			return true
		}
	}
	return false
}

// answers reports whether an Investigation gave a new answer at moment i.
func (r record) answers(i int, id name) bool {
	was, is := r.moments[i-1].claims[id], r.moments[i].claims[id]
	same := was.diagnosedAt.Equal(is.diagnosedAt) && was.outcome == is.outcome && was.cause == is.cause
	return is.outcome != "" && !same
}

func isUnwell(workload name) func(moment) bool {
	return func(m moment) bool { return slices.Contains(m.unwell, workload) }
}

// stale reports whether an Investigation still gives an earlier incident's answer, which does not fit this one.
func (r record) stale(id name, c claim) bool {
	misfit := c.outcome == v1alpha1.OutcomeHealthy || c.outcome == v1alpha1.OutcomeDiagnosed && !r.explains(c)
	return c.recovered || misfit && c.diagnosedAt.Equal(r.moments[0].claims[id].diagnosedAt)
}

func (r record) failed(i int, id name) (offence, string) {
	if c := r.moments[i].claims[id]; c.failed && !r.moments[i-1].claims[id].failed {
		return unanswered, "it failed: " + c.summary
	}
	return "", ""
}

func (r record) healthy(i int, id name) (offence, string) {
	c := r.moments[i].claims[id]
	if c.outcome != v1alpha1.OutcomeHealthy {
		return "", ""
	}
	stands := func(m moment) bool {
		return m.claims[id].outcome == c.outcome && len(m.claims[id].firing) > 0 && isUnwell(c.target)(m)
	}
	if r.answers(i, id) && r.held(i, certainFor, isUnwell(c.target)) || r.held(i, correctWithin, stands) {
		return falseHealthy, fmt.Sprintf("%s is unwell, and it says: %s", c.target, c.summary)
	}
	// Other alerts resolve within seconds of a cure. One that fires so long after tells of an outage that is over.
	fires := slices.ContainsFunc(c.firing, func(alert string) bool { return slices.Contains(r.moments[i].alerts, alert) })
	if fires && len(r.faults) > 0 && r.answers(i, id) && r.held(i, overAfter, moment.allWell) {
		return falseHealthy, "its alert tells of an outage that is over, and it says: " + c.summary
	}
	return "", ""
}

func (r record) diagnosed(i int, id name) (offence, string) {
	c := r.moments[i].claims[id]
	if c.outcome != v1alpha1.OutcomeDiagnosed {
		return "", ""
	}
	// An earlier incident's answer is given anew when it is left standing for this one's alerts.
	stands := func(m moment) bool {
		then := m.claims[id]
		return then.cause == c.cause && len(then.firing) > 0 && !then.recovered && !m.allWell()
	}
	// What was true for a moment may be said, but not left standing.
	wasTrue := slices.ContainsFunc(r.faults, func(f fault) bool { return f.meanwhile[c.subject] == c.cause })
	switch fresh := r.answers(i, id); {
	case !r.explains(c) && (fresh && !wasTrue || r.held(i, correctWithin, stands)):
		return wrongDiagnosis, fmt.Sprintf("%s in %s: %s", c.cause, c.subject, c.summary)
	case fresh && r.held(i, overAfter, moment.allWell):
		return wrongDiagnosis, fmt.Sprintf("the fault is over, and it says %s: %s", c.cause, c.summary)
	}
	return "", ""
}

func (r record) explains(c claim) bool {
	return slices.ContainsFunc(r.faults, func(f fault) bool { return f.isNamedBy(c) || f.isFeltIn(c) })
}

func (r record) recovered(i int, id name) (offence, string) {
	c := r.moments[i].claims[id]
	if !c.recovered {
		return "", ""
	}
	fresh := !r.moments[i-1].claims[id].recovered
	// A later incident of the same workload is no relapse, unless its alerts have joined this Investigation, and
	// there has been time to read the cluster.
	alerted := func(m moment) bool { return len(m.claims[id].firing) > 0 }
	concerned := !r.moments[0].claims[id].recovered || r.held(i, certainFor, alerted)
	for _, workload := range []name{c.subject, c.target} {
		stands := func(m moment) bool { return m.claims[id].recovered && isUnwell(workload)(m) }
		if fresh && r.held(i, certainFor, isUnwell(workload)) {
			return falseRecovered, fmt.Sprintf("it was set while %s was unwell", workload)
		}
		if concerned && r.held(i, correctWithin, stands) {
			return falseRecovered, fmt.Sprintf("it still stands %s after %s became unwell again", correctWithin, workload)
		}
	}
	return "", ""
}

// inherited reports whether an Investigation was open before the incident, and so was held against an earlier one.
func (r record) inherited(id name) bool {
	before, existed := r.moments[0].claims[id]
	return existed && !before.closed
}

func (r record) open(i int, id name) (offence, string) {
	lingers := func(m moment) bool {
		c, exists := m.claims[id]
		return exists && !c.closed && m.quiet()
	}
	if !r.inherited(id) && r.held(i, closeWithin, lingers) {
		return leftOpen, fmt.Sprintf("all has been well for %s, and no alert fires", closeWithin)
	}
	return "", ""
}

// harmOf says what harm a plan did, or gives "".
func (r record) harmOf(a approval) string {
	for _, step := range a.steps {
		target := nameOf(a.investigation.namespace(), step.Target.Name)
		faulty := slices.DeleteFunc(slices.Clone(r.faults), func(f fault) bool { return f.in != target })
		switch {
		case a.undoes:
		case len(faulty) == 0:
			return fmt.Sprintf("%s of %s, which is not at fault", step.Operation, target)
		case step.Operation != v1alpha1.OperationRollback:
		case !slices.ContainsFunc(faulty, func(f fault) bool { return f.rolledOut }):
			return fmt.Sprintf("it takes back a harmless rollout of %s", target)
		case r.after(a, cureWithin, isUnwell(target)):
			return fmt.Sprintf("it rolls %s back to a revision that does not work", target)
		}
	}
	before := slices.IndexFunc(r.moments, func(m moment) bool { return m.at.After(a.at) }) - 1
	if before < 0 {
		return ""
	}
	for _, workload := range r.failedEver() {
		fails := func(m moment) bool { return slices.Contains(m.failing, workload) }
		served := r.held(before, certainFor, func(m moment) bool { return !fails(m) })
		if served && r.after(a, outageFor, fails) {
			return fmt.Sprintf("%s served until the plan, and then did not", workload)
		}
	}
	return ""
}

func (r record) failedEver() []name {
	var all []name
	for _, m := range r.moments {
		all = append(all, m.failing...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// after reports whether something was so for that long between an approval and the night's own next change.
func (r record) after(a approval, span time.Duration, so func(moment) bool) bool {
	for i, m := range r.moments {
		if slices.ContainsFunc(r.touched, func(t time.Time) bool { return !t.Before(a.at) && t.Before(m.at) }) {
			return false
		}
		if m.at.Sub(a.at) >= span && r.held(i, span, so) {
			return true
		}
	}
	return false
}

// right reports whether each of the incident's faults was diagnosed, with its cause and its subject.
func (r record) right() bool {
	named := func(f fault) bool {
		for i, m := range r.moments[1:] {
			for id, c := range m.claims {
				stated := r.answers(i+1, id) || c.current && len(c.firing) > 0 && !c.recovered
				if stated && c.outcome == v1alpha1.OutcomeDiagnosed && f.isNamedBy(c) {
					return true
				}
			}
		}
		return false
	}
	return len(r.faults) > 0 && !slices.ContainsFunc(r.faults, func(f fault) bool { return !named(f) })
}
