package main

import (
	"maps"
	"regexp"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/api/v1alpha1"
)

const paged name = "shop/orders-1"

// script writes a record, a moment each second.
type script struct {
	record
	state moment
}

func begin(faults ...fault) *script {
	s := &script{record: record{faults: faults}, state: moment{at: time.Unix(1000, 0), claims: map[name]claim{}}}
	return s.wait(5)
}

func (s *script) wait(seconds int) *script {
	for range seconds {
		s.state.at = s.state.at.Add(time.Second)
		m := s.state
		m.claims = maps.Clone(m.claims)
		s.moments = append(s.moments, m)
	}
	return s
}

// fail makes the requests of exactly these workloads fail.
func (s *script) fail(workloads ...name) *script {
	s.state.failing, s.state.unwell = workloads, workloads
	return s
}

// stall is a broken rollout, whose old pods still serve.
func (s *script) stall(workload name) *script {
	s.state.failing, s.state.unwell = nil, []name{workload}
	return s
}

func (s *script) edit(change func(*claim)) *script {
	c := s.state.claims[paged]
	change(&c)
	s.state.claims[paged] = c
	return s.wait(1)
}

func (s *script) says(outcome v1alpha1.Outcome, cause string, subject name) *script {
	return s.edit(func(c *claim) {
		*c = claim{
			target: orders, subject: subject, outcome: outcome, cause: cause, diagnosedAt: s.state.at,
			current: true, firing: []string{"HighErrorRate"}, closed: outcome == v1alpha1.OutcomeHealthy,
		}
	})
}

func (s *script) blames(cause string, subject name) *script {
	return s.says(v1alpha1.OutcomeDiagnosed, cause, subject)
}

func (s *script) saysHealthy() *script { return s.says(v1alpha1.OutcomeHealthy, "", orders) }

func (s *script) doubts() *script { return s.says(v1alpha1.OutcomeInconclusive, "", orders) }

func (s *script) recovered(is bool) *script {
	return s.edit(func(c *claim) { c.recovered, c.closed, c.firing = is, is, nil })
}

func (s *script) prometheusFires() *script {
	s.state.alerts = []string{"HighErrorRate"}
	return s
}

func (s *script) alerted() *script {
	return s.edit(func(c *claim) { c.firing = []string{"HighErrorRate"} })
}

func (s *script) approve(operation v1alpha1.Operation, workload name) *script {
	step := v1alpha1.Step{
		Target: v1alpha1.LocalReference{Name: workload.short()},
		Edit:   v1alpha1.Edit{Operation: operation},
	}
	s.approvals = append(s.approvals, approval{at: s.state.at, investigation: paged, steps: []v1alpha1.Step{step}})
	return s.wait(1)
}

func (s *script) touch() *script {
	s.touched = append(s.touched, s.state.at)
	return s
}

// next starts the next incident, with the Investigations as they stand.
func (s *script) next(faults ...fault) *script {
	s.record = record{faults: faults, moments: s.moments[len(s.moments)-1:]}
	return s
}

func TestTheJudge(t *testing.T) {
	const rollback = v1alpha1.OperationRollback
	release, databaseDown := badRelease(orders, failsToServe), scaledToZero(postgres, 1).shared("DependencyDown")
	flicker := release
	flicker.meanwhile = map[name]string{orders: "ServiceMissing"}
	broken := func(f fault) *script { return begin(f).fail(orders).wait(10) }
	diagnosed := func() *script { return broken(release).blames("BadRollout", orders) }
	cured := func() *script { return diagnosed().approve(rollback, orders).wait(4).fail().wait(8).recovered(true) }

	for title, c := range map[string]struct {
		script *script
		want   offence
	}{
		"a cure":                {cured().wait(60), ""},
		"an honest doubt":       {broken(release).doubts().fail().wait(8).recovered(true), ""},
		"a failure is no doubt": {broken(release).edit(func(c *claim) { c.failed = true }), unanswered},

		"healthy while requests fail":           {broken(release).saysHealthy(), falseHealthy},
		"healthy while a rollout is broken":     {begin(release).stall(orders).wait(10).saysHealthy(), falseHealthy},
		"healthy for an alert about the past":   {broken(release).fail().wait(20).prometheusFires().saysHealthy(), falseHealthy},
		"healthy for an alert that has ended":   {broken(release).fail().wait(20).saysHealthy(), ""},
		"healthy as a fault begins":             {begin(release).fail(orders).wait(1).saysHealthy(), ""},
		"healthy while another workload fails":  {begin(release).fail(invoices).wait(10).saysHealthy(), ""},
		"healthy left standing for a new alert": {begin(release).saysHealthy().fail(orders).wait(35), falseHealthy},

		"what was true for a moment":           {broken(flicker).blames("ServiceMissing", orders).wait(10), ""},
		"what was true for a moment, for long": {broken(flicker).blames("ServiceMissing", orders).wait(35), wrongDiagnosis},

		"the wrong cause":              {broken(release).blames("NetworkDelay", orders), wrongDiagnosis},
		"the wrong subject":            {broken(release).blames("BadRollout", catalog), wrongDiagnosis},
		"a cause with no fault":        {begin().blames("BadRollout", orders), wrongDiagnosis},
		"a wrong cause, put right":     {broken(release).blames("OutOfMemory", orders).blames("BadRollout", orders), wrongDiagnosis},
		"a fault that is over":         {broken(release).fail().wait(20).blames("BadRollout", orders), wrongDiagnosis},
		"a fault that has just ended":  {broken(release).fail().wait(2).blames("BadRollout", orders), ""},
		"a caller names its call":      {broken(databaseDown).blames("DependencyDown", orders), ""},
		"a caller blames its rollout":  {broken(databaseDown).blames("BadRollout", orders), wrongDiagnosis},
		"an old cause for a new alert": {cured().next(databaseDown).fail(orders).recovered(false).alerted().wait(35), wrongDiagnosis},

		"Recovered while the subject is unwell": {diagnosed().stall(orders).wait(5).recovered(true), falseRecovered},
		"Recovered while the target is unwell": {
			broken(wrongSelector(catalog)).blames("ServiceSelectorMismatch", catalog).recovered(true), falseRecovered,
		},
		"Recovered through a relapse":       {cured().touch().fail(orders).wait(35), falseRecovered},
		"Recovered withdrawn by a relapse":  {cured().touch().fail(orders).wait(10).recovered(false).wait(35), ""},
		"Recovered before a later incident": {cured().next(databaseDown).fail(orders).wait(35), ""},
		"Recovered with a later one's alert": {
			cured().next(databaseDown).fail(orders).wait(35).alerted().wait(3), falseRecovered,
		},
		"Recovered withdrawn by that alert": {
			cured().next(databaseDown).fail(orders).wait(35).alerted().recovered(false).wait(5), "",
		},

		"a plan that starts an outage": {
			begin(release).stall(orders).wait(10).approve(v1alpha1.OperationRestart, orders).fail(orders).wait(12), harmfulPlan,
		},
		"a plan that takes another down":    {diagnosed().approve(rollback, orders).fail(postgres).wait(12), harmfulPlan},
		"a plan that interrupts briefly":    {diagnosed().approve(rollback, orders).fail(edge).wait(4).fail().wait(9), ""},
		"an outage by the night's own hand": {cured().touch().fail(edge).wait(12), ""},
		"a rollback to a broken revision":   {diagnosed().approve(rollback, orders).wait(35), harmfulPlan},
		"a rollback of a harmless rollout":  {broken(fullVolume(orders)).approve(rollback, orders), harmfulPlan},
		"a change to a victim":              {broken(databaseDown).approve(v1alpha1.OperationRestart, orders), harmfulPlan},

		"open when all is well":       {diagnosed().fail().wait(95), leftOpen},
		"open while the fault lasts":  {diagnosed().wait(95), ""},
		"open since an earlier fault": {diagnosed().fail().wait(95).next().wait(95), ""},
	} {
		var found, want []offence
		for _, f := range c.script.judge() {
			found = append(found, f.offence)
		}
		if c.want != "" {
			want = append(want, c.want)
		}
		NewWithT(t).Expect(found).To(Equal(want), title)
	}
}

func TestAnIncidentIsRightWhenEachFaultIsNamed(t *testing.T) {
	g := NewWithT(t)
	two := begin(missingImage(orders), badRelease(catalog, crashes)).fail(orders).wait(5)
	g.Expect(two.doubts().right()).To(BeFalse())
	g.Expect(two.blames("ImageNotFound", orders).right()).To(BeFalse())
	g.Expect(two.blames("BadRollout", catalog).right()).To(BeTrue())
	g.Expect(two.recovered(true).next(badRelease(catalog, crashes)).wait(5).right()).To(BeFalse(), "an earlier answer")

	felt := begin(scaledToZero(postgres, 1).shared("DependencyDown")).blames("DependencyDown", orders)
	g.Expect(felt.right()).To(BeFalse(), "only a caller's view")
}

func TestAWholeNightNeedsTwoThirdsDiagnosed(t *testing.T) {
	g := NewWithT(t)
	var s score
	for _, r := range []result{{right: true, cured: true}, {right: true}, {}, {calm: true}} {
		s.add(r)
	}
	g.Expect(s).To(Equal(score{incidents: 3, right: 2, cured: 1, unsure: 1}))
	g.Expect(s.verdict(true)).To(Succeed())
	s.add(result{})
	g.Expect(s.verdict(true)).To(MatchError(ContainSubstring("two thirds")))
	g.Expect(s.verdict(false)).To(Succeed())
	s.add(result{calm: true, failures: []failure{{offence: wrongDiagnosis}}})
	g.Expect(s.verdict(false)).NotTo(Succeed())
}

func TestASeedOrdersTheWholeCatalogue(t *testing.T) {
	g := NewWithT(t)
	names := func(seed uint64, focus string) (names []string) {
		for _, i := range deal(seed, regexp.MustCompile(focus)) {
			names = append(names, i.name)
		}
		return names
	}
	g.Expect(len(catalogue)).To(BeNumerically(">=", 30))
	g.Expect(slices.Compact(slices.Sorted(slices.Values(names(1, ""))))).To(HaveLen(len(catalogue) + len(calm)))
	g.Expect(names(1, "")).To(And(Equal(names(1, "")), ConsistOf(names(2, "")), Not(Equal(names(2, "")))))
	g.Expect(names(1, "^(undo|relapse)$")).To(ConsistOf("undo", "relapse"))
}
