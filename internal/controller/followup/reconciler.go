// Package followup has the reconciler that watches a fault until it is gone, whoever fixes it, writes the
// Postmortem, and then watches for a relapse.
package followup

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/conclusion"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/planstore"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/internal/recovery"
)

// Reconciler follows up on Investigations whose diagnosis has ended.
type Reconciler struct {
	// Client must not read from a cache.
	Client   client.Client
	Writer   *statuswriter.Writer
	Plans    planstore.Store
	Reader   *reads.Reader
	Recorder *conclusion.Recorder
	Planner  plan.Planner
	Clock    clock.PassiveClock
	Rules    recovery.Rules
	// Queries are the PromQL checks that an Investigation may name.
	Queries map[string]string
	// Watcher must have no time limit. Without one, no incident rests.
	Watcher client.WithWatch

	pulse pulse
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	// The follow-up paces itself, and must not be woken by its own writes.
	phaseChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, _ := e.ObjectOld.(*v1alpha1.Investigation)
		after, _ := e.ObjectNew.(*v1alpha1.Investigation)
		return before.Status.Phase != after.Status.Phase || leadersFix(before) != leadersFix(after) ||
			lifecycle.NeedsPostmortem(after) && !lifecycle.NeedsPostmortem(before)
	}}
	wake := predicate.Or[client.Object](
		phaseChanged, predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	controller := d.Controller(manager, "follow-up", lifecycle.NeedsFollowUp, wake).Owns(&v1alpha1.RemediationPlan{})
	return r.wakeOnChanges(controller).Complete(d.ByNamespace(lifecycle.NeedsFollowUp, r.Reconcile))
}

// Reconcile answers a request for an undo, follows the plan, checks the recovery and writes the Postmortem.
func (r *Reconciler) Reconcile(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
) (again time.Duration, err error) {
	current, err := r.observePlan(ctx, investigation)
	if err == nil && current != nil && current.Name == investigation.Spec.UndoPlan {
		current, err = r.offerUndo(ctx, investigation, current)
	}
	switch {
	case err != nil:
	case lifecycle.Unresolved(investigation):
		again, err = r.watchRecovery(ctx, investigation, current)
	case lifecycle.Watched(investigation), lifecycle.CheckRequested(investigation):
		again, err = r.recheck(ctx, investigation, current)
	}
	if err == nil && lifecycle.NeedsPostmortem(investigation) {
		err = r.writePostmortem(ctx, investigation)
	}
	return again, err
}

// observePlan stores what has become of the current plan, and returns it.
func (r *Reconciler) observePlan(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
) (*v1alpha1.RemediationPlan, error) {
	current, err := r.Plans.Current(ctx, investigation)
	if err != nil {
		return nil, err
	}
	return current, r.Writer.Apply(ctx, investigation, lifecycle.PlanObserved{Plan: current})
}

// watchRecovery checks the recovery if that is due, and says when the next check is.
func (r *Reconciler) watchRecovery(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	current *v1alpha1.RemediationPlan,
) (time.Duration, error) {
	backlog := r.Reader.Pending.Exceeds(dispatch.Workers)
	if delay := checkDelay(investigation, current, backlog, r.Clock.Now()); delay > 0 {
		return delay, nil
	}
	return r.checkRecovery(ctx, investigation, current)
}
