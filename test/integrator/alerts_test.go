package integrator

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	. "github.com/onsi/gomega/gstruct"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/shop"
)

func fromAlertmanager(namespace, severity, description string, since time.Time) string {
	return fmt.Sprintf(
		`{"version": "4", "groupKey": "{}:{}", "truncatedAlerts": 0, "status": "firing", "receiver": "inquest",
		"groupLabels": {}, "commonLabels": {}, "commonAnnotations": {}, "externalURL": "", "alerts": [{
		"status": "firing", "fingerprint": "0123456789abcdef", "startsAt": %q, "endsAt": "0001-01-01T00:00:00Z", "generatorURL": "",
		"labels": {"alertname": "TicketsUnsold", "severity": %q, "namespace": %q, "deployment": "kiosk"},
		"annotations": {"summary": "No ticket was sold", "description": %q}}]}`,
		since.Format(time.RFC3339),
		severity,
		namespace,
		description,
	)
}

func fromGoogle(namespace, pod, severity, state string, since time.Time) string {
	endedAt := "null"
	if state == "closed" {
		endedAt = fmt.Sprint(since.Add(time.Second).Unix())
	}
	return fmt.Sprintf(`{"version": "1.2", "incident": {"incident_id": "0.abc", "scoping_project_number": 123456789012,
		"state": %q, "started_at": %d, "ended_at": %s, "severity": %q, "summary": "Memory is at its limit",
		"policy_name": "KioskMemory", "condition_name": "Over 95%%", "observed_value": "0.99", "threshold_value": "0.95",
		"resource": {"type": "k8s_container", "labels": {"namespace_name": %q, "pod_name": %q, "container_name": "app"}},
		"metric": {"type": "kubernetes.io/container/memory/limit_utilization", "labels": {"memory_type": "non-evictable"}},
		"documentation": {"content": "Ask the tram team.", "mime_type": "text/markdown"}}}`,
		state, since.Unix(), endedAt, severity, namespace, pod)
}

func beStoredIn(investigation v1alpha1.Investigation) OmegaMatcher {
	return And(HaveField("Status", http.StatusOK), HaveField("Body", MatchJSON(
		fmt.Sprintf(
			`{"investigations": ["%s/%s"], "ignored": 0, "overflowed": 0}`,
			investigation.Namespace,
			investigation.Name,
		),
	)))
}

var beIgnored = And(HaveField("Status", http.StatusOK),
	HaveField("Body", MatchJSON(`{"investigations": [], "ignored": 1, "overflowed": 0}`)))

var _ = Describe("A sender of alerts", func() {
	since := time.Now().Add(-time.Minute).Truncate(time.Second)

	It("needs no credential to ask whether the server is up", func(ctx context.Context) {
		for path, status := range map[string]string{"/health": "healthy", "/healthz": "healthy", "/ready": "ready"} {
			Expect(get(ctx, "", path)).To(And(HaveField("Status", http.StatusOK), HaveField("JSON()", MatchAllKeys(Keys{
				"status": Equal(status), "service": Equal("inquest"), "version": Not(BeEmpty()), "timestamp": beATime(),
			}))))
		}
	})

	It("needs the token, and the path of a source", func(ctx context.Context) {
		body := fromAlertmanager("nowhere", "critical", "", since)
		Expect(send(ctx, apiKey, http.MethodPost, "/alerts/prometheus", body)).
			To(And(HaveField("Status", http.StatusUnauthorized), HaveField("JSON()", HaveKeyWithValue("code", "UNAUTHORIZED"))))
		Expect(send(ctx, webhookToken, http.MethodPost, "/alerts/grafana", body)).
			To(And(HaveField("Status", http.StatusNotFound), HaveField("JSON()", HaveKeyWithValue("code", "NOT_FOUND"))))
	})

	It("has a model work on a critical alert, which hands over when it is unsure", func(ctx context.Context) {
		kiosk(ctx, "critical", shop.None)
		look := calls(`report_investigation {"message": "Reading the log"}`, `get_logs {"pod": "kiosk"}`)
		look.Thinking = "The log may tell."
		play("critical", look, calls(`complete_investigation {"summary": "Perhaps too few replicas.", "cause": "TooFew",
			"subject": {"kind": "Deployment", "name": "kiosk"}, "confidence": 0.4, "citations": [{"quote": "spec.replicas: 1"}],
			"next_steps": ["Count the queue."]}`))
		receipt := send(
			ctx,
			webhookToken,
			http.MethodPost,
			"/alerts/prometheus",
			fromAlertmanager("critical", "critical", "For an hour", since),
		)
		investigation := ended(ctx, "critical")
		Expect(receipt).To(beStoredIn(investigation))
		Expect(investigation.Spec.Alerts).To(ConsistOf(MatchFields(IgnoreExtras, Fields{
			"Name": Equal("TicketsUnsold"), "Summary": Equal("For an hour"), "Severity": Equal(v1alpha1.SeverityCritical),
			"Labels":      HaveKeyWithValue("deployment", BeEquivalentTo("kiosk")),
			"Annotations": HaveKeyWithValue("summary", BeEquivalentTo("No ticket was sold")),
			"StartedAt":   HaveField("Time", BeTemporally("==", since)), "ResolvedAt": BeNil(),
		})))
		Expect(
			investigation.Status,
		).To(And(HaveField("Phase", v1alpha1.PhaseEscalated), HaveField("Confidence", int32(40))))
		Expect(requestsOf("critical")).To(HaveEach(And(HaveField("Path", "/v1/messages"), HaveField("Model", "large"),
			HaveField("Body", having(`"max_tokens":9000`, `"budget_tokens":3000`)))))
		Expect(artifact(ctx, investigation, "diagnosis.json").JSON()).To(MatchKeys(IgnoreExtras, Keys{
			"outcome": Equal("inconclusive"),
			"foundBy": Equal("model"),
			"hypotheses": ContainElement(
				And(HaveKeyWithValue("confidence", 0.4), HaveKeyWithValue("nextSteps", ConsistOf("Count the queue."))),
			),
			"model": And(
				HaveKeyWithValue("thinking", ConsistOf("The log may tell.")),
				HaveKeyWithValue("escalation", having("40%")),
			),
		}))
		Expect(artifact(ctx, investigation, "actions.json").JSON()).To(And(HaveLen(3), ContainElement(MatchAllKeys(Keys{
			"step": Equal(
				1.0,
			),
			"tool":           Equal("get_logs"),
			"input":          MatchJSON(`{"pod": "kiosk"}`),
			"output":         having("msg=served"),
			"at":             beATime(),
			"durationMillis": BeNumerically(">=", 0),
		}))))
	})

	It("gets the rules alone for a warning, and nothing for a notice", func(ctx context.Context) {
		kiosk(ctx, "warning", shop.None)
		Expect(
			send(ctx, webhookToken, http.MethodPost, "/alerts/prometheus", fromAlertmanager("warning", "info", "", since)),
		).To(beIgnored)
		receipt := send(
			ctx,
			webhookToken,
			http.MethodPost,
			"/alerts/prometheus",
			fromAlertmanager("warning", "warning", "", since),
		)
		Expect(receipt).To(beStoredIn(ended(ctx, "warning")))
		Expect(requestsOf("warning")).To(BeEmpty())
	})

	DescribeTable("may be Google Cloud", func(ctx context.Context, theirs string, ours v1alpha1.Severity) {
		namespace := "google-" + strings.ToLower(theirs)
		pod := kiosk(ctx, namespace, shop.OutOfMemory)
		notify := func(state string) reply {
			return send(
				ctx,
				"",
				http.MethodPost,
				"/alerts/gcp?auth_token="+webhookToken,
				fromGoogle(namespace, pod.Name, theirs, state, since),
			)
		}
		receipt := notify("open")
		if ours == v1alpha1.SeverityInfo {
			Expect(receipt).To(beIgnored)
			return
		}
		investigation := ended(ctx, namespace)
		Expect(receipt).To(beStoredIn(investigation))
		Expect(investigation).To(And(HaveField("Spec.Target.Name", "kiosk"), HaveField("Spec.Severity", ours),
			HaveField("Status.Phase", v1alpha1.PhaseCompleted), HaveField("Status.Cause", "OutOfMemory")))
		Expect(notify("closed")).To(beStoredIn(investigation))
		Expect(investigationsIn(ctx, namespace)[0].Spec.Alerts).To(ConsistOf(MatchFields(IgnoreExtras, Fields{
			"Name": Equal(
				"KioskMemory",
			),
			"Summary":   Equal("Memory is at its limit"),
			"Value":     Equal("0.99"),
			"Threshold": Equal("0.95"),
			"Labels": And(
				HaveKeyWithValue("memory_type", BeEquivalentTo("non-evictable")),
				HaveKeyWithValue("container_name", BeEquivalentTo("app")),
			),
			"Annotations": HaveKeyWithValue("documentation", BeEquivalentTo("Ask the tram team.")),
			"StartedAt":   HaveField("Time", BeTemporally("==", since)),
			"ResolvedAt":  Not(BeNil()),
		})))
	},
		Entry(nil, "CRITICAL", v1alpha1.SeverityCritical), Entry(nil, "ERROR", v1alpha1.SeverityCritical),
		Entry(nil, "WARNING", v1alpha1.SeverityWarning), Entry(nil, "INFO", v1alpha1.SeverityInfo),
	)
})
