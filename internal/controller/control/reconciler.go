// Package control has the reconciler that holds back, cancels or times out a diagnosis.
package control

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
)

// Reconciler has a queue of its own, so that it can end a diagnosis that occupies a worker.
type Reconciler struct {
	Writer *statuswriter.Writer
	Clock  clock.PassiveClock
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	return d.Controller(manager, "control", needed).Complete(d.ByNamespace(needed, r.Reconcile))
}

func needed(investigation *v1alpha1.Investigation) bool {
	if investigation.Status.Phase.Final() {
		return false
	}
	spec := &investigation.Spec
	return spec.Cancelled || spec.Constraints.TimeoutSeconds > 0 || lifecycle.OnHold(investigation)
}

// Reconcile stores what the spec and the clock call for.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	next, left := decide(investigation, r.Clock.Now())
	if next == nil {
		return left, nil
	}
	return 0, r.Writer.Apply(ctx, investigation, next)
}

// decide gives the event that holds back or stops a diagnosis, or else the time that the diagnosis has left.
func decide(investigation *v1alpha1.Investigation, now time.Time) (next lifecycle.Event, left time.Duration) {
	started := investigation.Status.StartedAt
	switch {
	case investigation.Spec.Cancelled:
		return lifecycle.Cancelled{}, 0
	case lifecycle.OnHold(investigation):
		return lifecycle.Held{}, 0
	case started == nil:
		return nil, 0
	}
	limit := time.Duration(investigation.Spec.Constraints.TimeoutSeconds) * time.Second
	// The start is stored in whole seconds, rounded down.
	if left := started.Add(limit + time.Second).Sub(now); left > 0 {
		return nil, left
	}
	return lifecycle.TimedOut{Limit: limit}, 0
}
