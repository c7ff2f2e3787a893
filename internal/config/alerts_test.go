package config

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFileOfSourcesIsASettingsFile(t *testing.T) {
	NewWithT(t).Expect(load(t, `addr: ":9000"
sources:
  - {type: prometheus, name: main, webhook_path: /alerts/main}
  - {type: gcp_monitoring, name: cloud, webhook_path: /alerts/cloud, namespaces: [shop]}
`)).To(HaveField("Sources", HaveExactElements(HaveField("Path", "/alerts/main"), HaveField("Namespaces", ConsistOf("shop")))))
}

func TestABadSettingOfAlertsIsNamed(t *testing.T) {
	const source, hook = "type: grafana, name: a, webhook_path: /alerts/a", "name: a, type: webhook, keyEnv: K"
	for text, named := range map[string]string{
		"sources: [{type: nagios}]":                                    "sources[0].type",
		"sources: [{type: grafana, name: a, webhook_path: /healthz}]":  "sources[0].webhook_path",
		"sources: [{" + source + "}, {" + source + "}]":                "sources[1].name",
		"sources: [{" + source + ", namespaces: [Shop]}]":              "sources[0].namespaces[0]",
		"sources: [{" + source + ", token: secret}]":                   `"sources[0].token"`,
		"alerts: {policies: {warning: auto}}":                          "alerts.policies.warning",
		"alerts: {maxOpen: -1}":                                        "alerts.maxOpen",
		"notifications: [{name: a, type: slack}]":                      "notifications[0].urlEnv",
		"notifications: [{name: a, type: pagerduty}]":                  "notifications[0].keyEnv",
		"notifications: [{" + hook + ", url: 'http://far.invalid'}]":   "notifications[0].url",
		"notifications: [{" + hook + ", urlEnv: U, severities: [P1]}]": "notifications[0].severities",
	} {
		_, err := load(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(named)), text)
	}
}
