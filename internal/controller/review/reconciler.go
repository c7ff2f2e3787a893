// Package review has the reconciler that asks whether a diagnosis still stands after alerts joined or the
// policy rose.
package review

import (
	"context"
	"slices"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/conclusion"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/planstore"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/lifecycle"
)

// Reconciler reviews diagnoses.
type Reconciler struct {
	Writer *statuswriter.Writer
	Plans  planstore.Store
	Reader *reads.Reader
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	return d.Controller(manager, "review", lifecycle.NeedsReview).
		Complete(d.ByNamespace(lifecycle.NeedsReview, r.Reconcile))
}

// Reconcile reopens an Investigation whose diagnosis no longer stands, and confirms any other.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	current, err := r.Plans.Current(ctx, investigation)
	if err != nil {
		return 0, err
	}
	next := decideByStatus(investigation, current)
	if next == nil {
		found, err := r.Reader.Diagnose(ctx, investigation)
		if err != nil {
			return 0, err
		}
		next = decideByDiagnosis(investigation, found.Result)
	}
	if _, reopens := next.(lifecycle.Reopened); reopens {
		// The plan goes first, so that none can be approved for a cause that no longer stands.
		if _, err := r.Plans.Withdraw(ctx, current); err != nil {
			return 0, err
		}
	}
	return 0, r.Writer.Apply(ctx, investigation, next)
}

// decideByStatus gives nil when only a fresh diagnosis can tell. The plan may be nil.
func decideByStatus(investigation *v1alpha1.Investigation, current *v1alpha1.RemediationPlan) lifecycle.Event {
	switch {
	case lifecycle.Unresolved(investigation) && planstore.ChangeWasMade(current) && !lifecycle.Undone(investigation):
		// The recovery checks judge that change.
		return lifecycle.Confirmed{}
	case lifecycle.ModelNowAllowed(investigation):
		return lifecycle.Reopened{Why: "The policy rose to full."}
	case investigation.Status.Phase == v1alpha1.PhaseFailed && !lifecycle.Ended(investigation):
		return lifecycle.Reopened{Why: "The alerts changed after the diagnosis had failed."}
	}
	return nil
}

func decideByDiagnosis(investigation *v1alpha1.Investigation, fresh *diagnose.Result) lifecycle.Event {
	switch {
	case reportedAnew(investigation, fresh):
	case !conclusion.Contradicts(fresh, investigation):
		return lifecycle.Confirmed{}
	case lifecycle.FiredSinceEnd(investigation):
		return lifecycle.Reopened{Why: "An alert has begun to fire since the incident ended."}
	}
	return lifecycle.Reopened{Why: "The alerts and the evidence have changed."}
}

// reportedAnew reports whether another's diagnosis has led to a fault here that now comes before the stored one.
func reportedAnew(investigation *v1alpha1.Investigation, fresh *diagnose.Result) bool {
	s := &investigation.Status
	if fresh.Outcome != v1alpha1.OutcomeDiagnosed || !lifecycle.Unresolved(investigation) {
		return false
	}
	cause := string(fresh.Hypotheses[0].BaseCause())
	return cause != s.BaseCause() && slices.ContainsFunc(investigation.Spec.Alerts, func(a v1alpha1.Alert) bool {
		return a.NeverResolves && a.Name == cause && !a.StartedAt.Before(s.FinishedAt)
	})
}
