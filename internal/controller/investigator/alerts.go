package investigator

import (
	"context"
	"errors"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"

	"inquest.dev/inquest/api/v1alpha1"
)

// setupAlerts has the manager run what turns many alerts into one plan and one message.
func (r *Investigator) setupAlerts(manager ctrl.Manager) error {
	run := func(name string, needs need, work job) error {
		return ctrl.NewControllerManagedBy(manager).Named(name).WithOptions(r.queued(workers, 5*time.Minute)).
			For(&v1alpha1.Investigation{}).Complete(r.reconciler(needs, work))
	}
	return errors.Join(
		run("review", needsReview, r.review),
		run("following", follows, r.follow),
		run("notification", r.needsNotifying, r.notify),
		manager.Add(ctrlmanager.RunnableFunc(r.sweepClaimsUntilDone)),
		manager.Add(ctrlmanager.RunnableFunc(func(ctx context.Context) error {
			if r.Alerts.Settings.Events.Enabled {
				r.Alerts.FollowEvents(ctx, r.Replicas.Assigned)
			}
			return nil
		})),
	)
}
