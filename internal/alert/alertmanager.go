package alert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ParseAlertmanager reads the body of an Alertmanager webhook. Unknown fields are ignored, since each release adds some.
func ParseAlertmanager(body []byte) ([]Alert, error) {
	var message struct {
		Alerts []struct {
			Status      string            `json:"status"`
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
			StartsAt    time.Time         `json:"startsAt"`
			EndsAt      time.Time         `json:"endsAt"`
		} `json:"alerts"`
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return nil, fmt.Errorf("the body is not an Alertmanager webhook: %w", err)
	}
	if message.Alerts == nil {
		return nil, errors.New(`the body is not an Alertmanager webhook: it has no list "alerts"`)
	}
	var alerts []Alert
	for _, a := range message.Alerts {
		if len(a.Labels) > 0 {
			alerts = append(alerts, Alert{
				Labels: a.Labels, Summary: cmp.Or(a.Annotations["description"], a.Annotations["summary"], a.Annotations["message"]),
				StartedAt: a.StartsAt, ResolvedAt: a.EndsAt, Resolved: strings.EqualFold(a.Status, "resolved"),
			})
		}
	}
	if len(alerts) == 0 && len(message.Alerts) > 0 {
		return nil, errors.New("the body is not an Alertmanager webhook: no alert in it has labels")
	}
	return alerts, nil
}
