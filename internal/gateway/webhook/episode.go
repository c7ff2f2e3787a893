package webhook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/clip"
)

const (
	maxAlerts = 32
	// quiet is how long all of an Investigation's alerts must have been resolved before a new one
	// is a new incident. An alert that flaps faster stays in one.
	quiet = 15 * time.Minute
)

// topic is what an Investigation is about.
type topic struct {
	namespace string
	// target is zero for a whole namespace. Such alerts are told apart by their rule.
	target v1alpha1.LocalReference
	rule   string
}

func (t topic) hash() string {
	sum := sha256.Sum256([]byte(t.target.String() + "/" + t.rule))
	return hex.EncodeToString(sum[:10])
}

// open makes the Investigation for an episode. Its name follows from the topic and the number, so
// gateways that race to create it collide, and the loser joins.
func (t topic) open(episode int, first v1alpha1.Alert) *v1alpha1.Investigation {
	stem := strings.TrimRight(clip.Prefix(cmp.Or(t.target.Name, "alert"), 40), "-.")
	investigation := &v1alpha1.Investigation{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.namespace, Name: fmt.Sprintf("%s-%s-%d", stem, t.hash()[:5], episode),
			Labels: map[string]string{v1alpha1.LabelTarget: t.hash(), v1alpha1.LabelEpisode: strconv.Itoa(episode)},
		},
		Spec: v1alpha1.InvestigationSpec{Title: cmp.Or(first.Name, "Alert"), Severity: first.Severity},
	}
	if t.target.Name != "" {
		investigation.Spec.Target = &t.target
		investigation.Spec.Title = clip.Text(investigation.Spec.Title+" on "+t.target.String(), 256)
	}
	return investigation
}

func episodeOf(investigation *v1alpha1.Investigation) int {
	number, _ := strconv.Atoi(investigation.Labels[v1alpha1.LabelEpisode])
	return number
}

// belongs reports whether an alert is part of the Investigation's incident, and not of a later one.
func belongs(alert v1alpha1.Alert, investigation *v1alpha1.Investigation, now time.Time) bool {
	known := indexOf(investigation, alert)
	if known >= 0 && alert.StartedAt != nil && investigation.Spec.Alerts[known].StartedAt.Equal(alert.StartedAt) {
		return true
	}
	started := now
	if alert.StartedAt != nil {
		started = alert.StartedAt.Time
	}
	if recovered := meta.FindStatusCondition(investigation.Status.Conditions, v1alpha1.ConditionRecovered); recovered != nil && recovered.Status == metav1.ConditionTrue {
		return started.Before(recovered.LastTransitionTime.Time)
	}
	return slices.ContainsFunc(investigation.Spec.Alerts, func(a v1alpha1.Alert) bool {
		return a.ResolvedAt == nil || started.Before(a.ResolvedAt.Add(quiet))
	})
}

func indexOf(investigation *v1alpha1.Investigation, alert v1alpha1.Alert) int {
	return slices.IndexFunc(investigation.Spec.Alerts, func(a v1alpha1.Alert) bool { return a.Fingerprint == alert.Fingerprint })
}

// join adds an alert to an Investigation, or brings it up to date there.
func join(investigation *v1alpha1.Investigation, alert v1alpha1.Alert) {
	spec := &investigation.Spec
	if alert.ResolvedAt == nil && alert.Severity.Above(spec.Severity) {
		spec.Severity = alert.Severity
	}
	i := indexOf(investigation, alert)
	switch {
	case i < 0 && alert.ResolvedAt == nil && len(spec.Alerts) < maxAlerts:
		spec.Alerts = append(spec.Alerts, alert)
	case i < 0:
	case spec.Alerts[i].StartedAt.Before(alert.StartedAt):
		spec.Alerts[i] = alert
	case spec.Alerts[i].StartedAt.Equal(alert.StartedAt) && spec.Alerts[i].ResolvedAt == nil:
		// The summary is kept: it often holds a live value, and each repeat would be a write.
		spec.Alerts[i].ResolvedAt = alert.ResolvedAt
	}
}
