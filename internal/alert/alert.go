// Package alert turns webhook bodies into alerts, and says what each is about.
package alert

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/clip"
	"inquest.dev/inquest/internal/redact"
)

// Alert is one alert, whichever system sent it. Its text is as it was sent.
type Alert struct {
	Labels  map[string]string
	Summary string
	// StartedAt and ResolvedAt are zero when the sender gave none.
	StartedAt, ResolvedAt time.Time
	Resolved              bool
}

// Name is the name of the alerting rule.
func (a Alert) Name() string { return a.Labels["alertname"] }

// Fingerprint identifies the alert by its labels. A sender's own is optional, and is not used.
func (a Alert) Fingerprint() string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(a.Labels)) {
		_, _ = fmt.Fprintf(hash, "%q=%q,", key, a.Labels[key])
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Severity understands the usual spellings. An unknown or missing one is a warning.
func (a Alert) Severity() v1alpha1.Severity {
	switch strings.ToLower(strings.TrimSpace(a.Labels["severity"])) {
	case "critical", "crit", "error", "fatal", "emergency", "high", "page":
		return v1alpha1.SeverityCritical
	case "info", "informational", "notice", "low", "none":
		return v1alpha1.SeverityInfo
	}
	return v1alpha1.SeverityWarning
}

// Record is the alert as an Investigation stores it: redacted, and within bounds.
func (a Alert) Record(now time.Time) v1alpha1.Alert {
	record := v1alpha1.Alert{
		Fingerprint: a.Fingerprint(), Severity: a.Severity(),
		Name: clip.Text(redact.Text(a.Name()), 256), Summary: clip.Text(redact.Text(a.Summary), 1024),
		Labels: map[string]v1alpha1.LabelValue{},
	}
	for _, key := range slices.Sorted(maps.Keys(a.Labels))[:min(len(a.Labels), 32)] {
		// Redacted as a pair, because the name may be all that marks a value as secret.
		value := strings.TrimPrefix(redact.Text(key+"="+a.Labels[key]), key+"=")
		record.Labels[clip.Text(key, 63)] = v1alpha1.LabelValue(clip.Text(value, 256))
	}
	if !a.StartedAt.IsZero() {
		record.StartedAt = new(metav1.NewTime(a.StartedAt).Rfc3339Copy())
	}
	if a.Resolved {
		record.ResolvedAt = new(metav1.NewTime(cmp.Or(a.ResolvedAt, now)).Rfc3339Copy())
	}
	return record
}
