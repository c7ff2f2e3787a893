package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"

	"inquest.dev/inquest/test/story"
)

const (
	// Prometheus is its address in the lab's network.
	Prometheus = "http://127.0.0.1:9090"
	// PrometheusService is its address for pods, once ExposePrometheus has run.
	PrometheusService = "http://prometheus.monitoring.svc:9090"

	prometheusPort = 9090
)

// ExposePrometheus gives Prometheus a Service, since Inquest speaks plain HTTP to nothing else.
func (l *Lab) ExposePrometheus(ctx context.Context) error {
	return l.Expose(ctx, "monitoring", "prometheus", prometheusPort)
}

// AddRules has Prometheus evaluate a file of rules besides the lab's own, in place of any added before.
func (l *Lab) AddRules(ctx context.Context, rules []byte) error {
	if err := os.WriteFile(l.Path("more-rules.yaml"), rules, 0o600); err != nil {
		return err
	}
	_, err := story.Call(ctx, http.MethodPost, Prometheus+"/-/reload", "", nil)
	return err
}

// Target is something for Prometheus to scrape.
type Target struct {
	Addresses []string          `json:"targets"`
	Labels    map[string]string `json:"labels,omitempty"`
}

// Scrape sets what Prometheus scrapes besides the cluster's own parts. Debian's build cannot discover pods.
func (l *Lab) Scrape(targets []Target) error {
	file, draft := l.Path("targets.json"), l.Path("targets.draft")
	wanted, err := json.Marshal(targets)
	if err != nil {
		return err
	}
	if present, err := os.ReadFile(file); err == nil && bytes.Equal(present, wanted) {
		return nil
	}
	return errors.Join(os.WriteFile(draft, wanted, 0o600), os.Rename(draft, file))
}

// Firing gives the labels of the alerts that fire.
func Firing(ctx context.Context) ([]map[string]string, error) {
	body, err := story.Call(ctx, http.MethodGet, Prometheus+"/api/v1/alerts", "", nil)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Data struct {
			Alerts []struct {
				State  string
				Labels map[string]string
			}
		}
	}
	err = json.Unmarshal([]byte(body), &answer)
	var firing []map[string]string
	for _, alert := range answer.Data.Alerts {
		if alert.State == "firing" {
			firing = append(firing, alert.Labels)
		}
	}
	return firing, err
}
