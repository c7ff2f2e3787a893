package recovery

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/diagnose/rules"
	"inquest.dev/inquest/internal/diagnose/rules/ruletest"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/topology"
)

func TestRecoveryAsksAboutEachAlert(t *testing.T) {
	byRules := v1alpha1.InvestigationStatus{Outcome: v1alpha1.OutcomeDiagnosed, FoundBy: v1alpha1.FoundByRules}
	byModel := v1alpha1.InvestigationStatus{Outcome: v1alpha1.OutcomeDiagnosed, FoundBy: v1alpha1.FoundByModel}
	unsure := v1alpha1.InvestigationStatus{Outcome: v1alpha1.OutcomeInconclusive}
	errorRate := func(evaluation *evidence.Evaluation) *evidence.Alert {
		alert := ruletest.Alert("HighErrorRate", "deployment=web")
		alert.Evaluation = evaluation
		return alert
	}
	fromEvent := ruletest.Alert("CrashLooping", "pod=web-new-x")
	fromEvent.NeverResolves = true
	resolved := errorRate(nil)
	resolved.ResolvedAt = ruletest.Ago(time.Minute).Time
	ended, nothing := &evidence.Evaluation{AtStart: new(0.3)}, func(*ruletest.World) {}
	for name, c := range map[string]struct {
		status v1alpha1.InvestigationStatus
		alert  *evidence.Alert
		world  func(*ruletest.World)
		fails  string
	}{
		"explained, and its condition ended": {byRules, errorRate(ended), nothing, ""},
		"explained, and nothing can tell":    {byRules, errorRate(nil), nothing, ""},
		"explained, and it still holds":      {byRules, errorRate(&evidence.Evaluation{Now: new(0.3)}), nothing, CheckAlertsEnded},
		"explained, and still active":        {byRules, errorRate(&evidence.Evaluation{Active: true}), nothing, CheckAlertsEnded},
		"about nothing in particular":        {byRules, ruletest.Alert("OrdersFailing", ""), nothing, CheckAlertsEnded},
		"explained by a model":               {byModel, errorRate(nil), nothing, CheckAlertsEnded},
		"unexplained, and still firing":      {unsure, errorRate(ended), nothing, CheckAlertsEnded},
		"unexplained, and resolved":          {unsure, resolved, nothing, ""},
		"from an Event, which none resolves": {unsure, fromEvent, nothing, ""},
		"resolved, with its target unready":  {byRules, resolved, func(w *ruletest.World) { w.Web.Unready() }, CheckAlertTargetsWell},
		"resolved, with a dependency down":   {byRules, resolved, ruletest.OOMKilled, CheckAlertTargetsWell},
	} {
		graph := topology.Build(ruletest.Alerted(c.world, c.alert))
		checks := Observation{
			Investigation: &v1alpha1.Investigation{
				Status: c.status,
			},
			Graph:     graph,
			Diagnosis: diagnose.Diagnose(graph, rules.All()),
		}.alertChecks()
		NewWithT(t).Expect(checks).To(HaveLen(2))
		for _, found := range checks {
			NewWithT(t).Expect(found.Passed).To(Equal(found.Name != c.fails), "%s: %s", name, found.Message)
		}
	}
}

func TestAnAlertThatHoldsAgainIsASignOfARelapse(t *testing.T) {
	relapse := func(evaluation evidence.Evaluation) Relapse {
		alert := ruletest.Alert("HighErrorRate", "deployment=web")
		alert.Evaluation = &evaluation
		graph := topology.Build(ruletest.Alerted(func(*ruletest.World) {}, alert))
		status := v1alpha1.InvestigationStatus{Cause: "BadRollout", Subject: &graph.Workloads[2].Ref}
		status.Conditions = recovered(ruletest.Ago(time.Minute))
		return Observation{
			Investigation: &v1alpha1.Investigation{
				Status: status,
			},
			Graph:     graph,
			Diagnosis: diagnose.Diagnose(graph, rules.All()),
		}.Relapse()
	}
	g := NewWithT(t)
	g.Expect(relapse(evidence.Evaluation{AtStart: new(0.3)})).To(BeZero())
	g.Expect(relapse(evidence.Evaluation{Now: new(0.2)})).
		To(Equal(Relapse{Seen: "The condition of HighErrorRate holds: its expression gives 0.2 now."}))
}

func TestAJobThatFailedLongAgoKeepsNoOtherIncidentOpen(t *testing.T) {
	alert := ruletest.Alert("OrdersFailing", "")
	alert.ResolvedAt = ruletest.Ago(time.Minute).Time
	graph := topology.Build(ruletest.Alerted(func(w *ruletest.World) {
		w.AddApp("report", 1).As("CronJob").Ended(batchv1.JobFailed, "DeadlineExceeded", time.Hour)
	}, alert))
	result := diagnose.Diagnose(graph, rules.All())
	investigation := &v1alpha1.Investigation{
		ObjectMeta: ruletest.Meta("orders"),
		Status: v1alpha1.InvestigationStatus{
			Outcome: result.Outcome, Hypotheses: []v1alpha1.Hypothesis{{Subject: result.Hypotheses[0].Subject}},
		},
	}
	g, o := NewWithT(t), Observation{Investigation: investigation, Graph: graph, Diagnosis: result}
	g.Expect(result.Outcome).To(Equal(v1alpha1.OutcomeInconclusive))
	g.Expect(o.Assess(graph.CapturedAt).Checks).To(HaveEach(HaveField("Passed", true)))
	g.Expect(o.Relapse()).To(BeZero())

	report := graph.Workload(result.Hypotheses[0].Subject)
	for ago, relapsed := range map[time.Duration]bool{time.Minute: false, 2 * time.Hour: true} {
		investigation.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.ConditionRecovered, LastTransitionTime: ruletest.Ago(ago)},
		}
		seen := o.failingNow(report) != ""
		g.Expect(seen).To(Equal(relapsed), "recovered %s ago", ago)
	}
}

func TestAFaultThatIsOverExcusesAnAlertOnlyWhileItsExpressionSeesIt(t *testing.T) {
	for _, c := range []struct {
		expression string
		ended      time.Duration
		// told is whether the old fault is still the answer.
		told, relapse bool
	}{
		{"rate(errors[5m]) > 0", 4 * time.Minute, true, false},
		{"rate(errors[1m]) > 0", 4 * time.Minute, false, true},
		{"max_over_time(rate(errors[50s] offset 50s)[50s:]) > 0", 4 * time.Minute, true, false},
		{"errors:rate5m > 0", 4 * time.Minute, true, false},
		{"errors:rate5m > 0", 12 * time.Minute, false, true},
	} {
		alert := ruletest.Alert("HighErrorRate", "deployment=api")
		alert.Evaluation = &evidence.Evaluation{Expression: c.expression, Now: new(0.3)}
		graph := topology.Build(ruletest.Alerted(func(w *ruletest.World) {
			w.API.Writes(func(ago time.Duration) string {
				if ago > c.ended && ago < c.ended+3*time.Minute {
					return "ERROR no ledger"
				}
				return "INFO served"
			})
		}, alert))
		o := Observation{Graph: graph, Diagnosis: diagnose.Diagnose(graph, rules.All())}
		g := NewWithT(t)
		g.Expect(o.Diagnosis.FaultOver()).To(Equal(c.told), "%v: %s", c, o.Diagnosis.Summary)
		relapse := o.alertHolds(graph.CapturedAt).Seen != ""
		g.Expect(relapse).To(Equal(c.relapse), "%v", c)
	}
}

func TestAnAlertThatBeganSinceTheRecoveryAndHoldsIsARelapseAtOnce(t *testing.T) {
	recoveredAt := ruletest.Ago(time.Minute)
	alert := func(name string, began time.Duration, value *float64) *evidence.Alert {
		a := ruletest.Alert(name, "deployment=api")
		a.StartedAt = recoveredAt.Add(began)
		a.Evaluation = &evidence.Evaluation{Expression: "probe_success == 0", Now: value}
		return a
	}
	older := alert("Older", -time.Second, new(0.0))
	for _, c := range []struct {
		alerts  []*evidence.Alert
		seen    string
		certain bool
	}{
		{[]*evidence.Alert{older}, "Older", false},
		{[]*evidence.Alert{older, alert("Newer", time.Second, new(0.0))}, "Newer", true},
		{[]*evidence.Alert{older, alert("NewerAndOver", time.Second, nil)}, "Older", false},
	} {
		graph := topology.Build(ruletest.Alerted(func(*ruletest.World) {}, c.alerts...))
		o := Observation{
			Graph:         graph,
			Diagnosis:     diagnose.Diagnose(graph, rules.All()),
			Investigation: &v1alpha1.Investigation{Status: v1alpha1.InvestigationStatus{Conditions: recovered(recoveredAt)}},
		}
		NewWithT(
			t,
		).Expect(o.Relapse()).
			To(And(HaveField("Seen", ContainSubstring(c.seen)), HaveField("Certain", c.certain)))
	}
}

func recovered(at metav1.Time) []metav1.Condition {
	return []metav1.Condition{{Type: v1alpha1.ConditionRecovered, Status: metav1.ConditionTrue, LastTransitionTime: at}}
}
