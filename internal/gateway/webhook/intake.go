package webhook

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/alert"
)

// contention paces the retries when gateways write one Investigation at once.
var contention = wait.Backoff{Steps: 10, Duration: 5 * time.Millisecond, Factor: 1.6, Jitter: 1}

// take stores an alert. It returns the Investigation that holds it, or nil if the alert calls for none.
func (g *Intake) take(ctx context.Context, a alert.Alert) (*v1alpha1.Investigation, error) {
	if a.Severity() == v1alpha1.SeverityInfo {
		return nil, nil
	}
	homeless := topic{namespace: g.Namespace, rule: a.Name()}
	namespace, target := a.Subject()
	about := homeless
	if namespace != "" {
		about.namespace = namespace
	}
	if target != nil {
		workload, err := g.workloadOf(ctx, about.namespace, *target)
		if err != nil {
			return nil, err
		}
		about.target, about.rule = workload, ""
	}
	record := a.Record(g.Clock.Now())
	investigation, err := g.store(ctx, about, record)
	if apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		// The alert names a namespace that is not here. It is kept all the same.
		return g.store(ctx, homeless, record)
	}
	return investigation, err
}

func (g *Intake) store(ctx context.Context, about topic, record v1alpha1.Alert) (*v1alpha1.Investigation, error) {
	var investigation *v1alpha1.Investigation
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(contention, raced, func() error {
		var list v1alpha1.InvestigationList
		if err := g.Client.List(ctx, &list, client.InNamespace(about.namespace), client.MatchingLabels{v1alpha1.LabelTarget: about.hash()}); err != nil {
			return err
		}
		episode := 0
		if len(list.Items) > 0 {
			latest := slices.MaxFunc(list.Items, func(a, b v1alpha1.Investigation) int { return episodeOf(&a) - episodeOf(&b) })
			if episode = episodeOf(&latest); latest.DeletionTimestamp == nil && belongs(record, &latest, g.Clock.Now()) {
				investigation = latest.DeepCopy()
				if join(investigation, record); equality.Semantic.DeepEqual(investigation.Spec, latest.Spec) {
					return nil
				}
				return g.Client.Update(ctx, investigation)
			}
		}
		if record.ResolvedAt != nil {
			investigation = nil
			return nil
		}
		investigation = about.open(episode+1, record)
		join(investigation, record)
		return g.Client.Create(ctx, investigation)
	})
	return investigation, err
}
