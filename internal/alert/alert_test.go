package alert

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func labelled(pairs string) Alert {
	labels := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		labels[key] = value
	}
	return Alert{Labels: labels}
}

func TestSubject(t *testing.T) {
	for labels, want := range map[string]string{
		"namespace=shop pod=web-1 container=app":                                         "shop Pod/web-1",
		"namespace=shop deployment=web pod=exporter-1":                                   "shop Deployment/web",
		"namespace=shop horizontalpodautoscaler=web pod=exporter-1":                      "shop HorizontalPodAutoscaler/web",
		"namespace=shop job=exporter job_name=report-7":                                  "shop Job/report-7",
		"namespace=shop persistentvolumeclaim=data node=n1":                              "shop PersistentVolumeClaim/data",
		"namespace=monitoring pod=exporter-1 exported_namespace=shop exported_pod=web-1": "shop Pod/web-1",
		"namespace=monitoring node=n1":                                                   " Node/n1",
		"namespace=shop pod=../secrets":                                                  "shop",
		"namespace=Not/Legal pod=web-1":                                                  "",
	} {
		got, target := labelled(labels).Subject()
		if target != nil {
			got += " " + target.String()
		}
		NewWithT(t).Expect(got).To(Equal(want), labels)
	}
}

func TestSeverity(t *testing.T) {
	for spelling, want := range map[string]string{"Critical": "critical", "ERROR": "critical", "none": "info", "odd": "warning", "": "warning"} {
		NewWithT(t).Expect(labelled("severity="+spelling).Severity()).To(BeEquivalentTo(want), spelling)
	}
}

func TestEachAlertHasItsOwnStatus(t *testing.T) {
	g := NewWithT(t)
	alerts, err := ParseAlertmanager([]byte(`{"status":"firing","newField":{},"alerts":[
		{"status":"firing","labels":{"alertname":"A"},"annotations":{"summary":"down"},"endsAt":"0001-01-01T00:00:00Z"},
		{"status":"resolved","labels":{"alertname":"B"},"annotations":null,"endsAt":"2026-03-01T13:00:00+01:00"}]}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(alerts).To(HaveExactElements(
		And(HaveField("Resolved", false), HaveField("Summary", "down")),
		And(HaveField("Resolved", true), HaveField("ResolvedAt.UTC().Hour()", 12))))
	g.Expect(alerts[0].Fingerprint()).NotTo(Equal(alerts[1].Fingerprint()))
}
