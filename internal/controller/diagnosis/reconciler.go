// Package diagnosis has the reconciler that diagnoses a new or reopened Investigation with the rules.
package diagnosis

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/conclusion"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/requests"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/platform/telemetry"
)

// retryWindow is how long after the start an error that may pass is retried, before the Investigation fails.
const retryWindow = time.Minute

var requestsMade = promauto.With(metrics.Registry).NewHistogram(prometheus.HistogramOpts{
	Name:    "inquest_diagnosis_api_requests",
	Help:    "Requests to the API server for one diagnosis by the rules.",
	Buckets: prometheus.ExponentialBuckets(5, 2, 8),
})

// Reconciler diagnoses.
type Reconciler struct {
	Writer   *statuswriter.Writer
	Reader   *reads.Reader
	Recorder *conclusion.Recorder
	Clock    clock.PassiveClock
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	return d.Controller(manager, "diagnosis", lifecycle.NeedsDiagnosis).
		Complete(d.ByNamespace(lifecycle.NeedsDiagnosis, r.Reconcile))
}

// Reconcile reads the cluster, applies the rules and stores the result.
func (r *Reconciler) Reconcile(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
) (_ time.Duration, err error) {
	ctx, endSpan := telemetry.Span(ctx, "investigate", telemetry.About("investigation", investigation)...)
	defer func() { endSpan(err) }()
	ctx, made := requests.Count(ctx)
	defer func() { requestsMade.Observe(float64(made.Load())) }()

	if err := r.Writer.Apply(ctx, investigation, lifecycle.Started{Holder: r.Writer.Replica}); err != nil {
		return 0, err
	}
	found, err := r.Reader.Diagnose(ctx, investigation)
	if err == nil {
		err = r.Recorder.Record(ctx, investigation, found)
		// With a final phase only the last write failed, and that is always worth a retry.
		if err == nil || apierrors.IsConflict(err) || investigation.Status.Phase.Final() {
			return 0, err
		}
	}
	failure, giveUp := failureOf(err, r.Clock.Since(investigation.Status.StartedAt.Time))
	if !giveUp {
		return 0, err
	}
	return 0, r.Writer.Apply(ctx, investigation, failure)
}

// failureOf decides whether an error ends a diagnosis that has run for so long.
func failureOf(err error, running time.Duration) (failure lifecycle.Failed, giveUp bool) {
	failure = lifecycle.Failed{Reason: v1alpha1.ReasonEvidenceUnreadable, Error: redact.Text(err.Error())}
	if errors.Is(err, reads.ErrScopeNotGuarded) {
		failure.Reason = v1alpha1.ReasonScopeNotGuarded
		return failure, true
	}
	return failure, status.Permanent(err) || running >= retryWindow
}
