package investigator

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/status"
)

// previewWait is how long a message waits for the executor's diff of a new plan.
const previewWait = 5 * time.Second

// insistence paces a write that must not be given up, since the work before it would be done again.
var insistence = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 2, Jitter: 0.5}

func (r *Investigator) needsNotifying(investigation *v1alpha1.Investigation) bool {
	return len(r.Notifier.Due(investigation, r.Clock.Now())) > 0
}

// notify sends the messages that are due. A retry waits in the queue, and not in a worker.
func (r *Investigator) notify(ctx context.Context, investigation *v1alpha1.Investigation) (again time.Duration, err error) {
	now := r.Clock.Now()
	ready := slices.DeleteFunc(r.Notifier.Due(investigation, now), func(due v1alpha1.Notification) bool {
		early := due.RetryAt != nil && due.RetryAt.After(now)
		if early && (again == 0 || due.RetryAt.Sub(now) < again) {
			again = due.RetryAt.Sub(now)
		}
		return early
	})
	if len(ready) == 0 {
		return again, nil
	}
	plan, err := r.currentPlan(ctx, investigation)
	if err != nil {
		return 0, err
	}
	if plan != nil && len(plan.Status.Conditions) == 0 && now.Sub(plan.CreationTimestamp.Time) < previewWait {
		return previewWait / 10, nil
	}
	// A message that has begun to go out is finished and recorded, even in a shutdown.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	var senders sync.WaitGroup
	for i, due := range ready {
		senders.Go(func() { ready[i] = r.Notifier.Send(ctx, investigation, plan, due, now) })
	}
	senders.Wait()
	for _, result := range ready {
		if result.State == v1alpha1.DeliveryFailed {
			status.Announce(r.Events, investigation, corev1.EventTypeWarning, "NotificationFailed", "Notify",
				fmt.Sprintf("The message to %s was given up: %s", result.Destination, result.Error))
		}
	}
	// The write wakes this reconciler, which then waits for any retry.
	return again, r.recordDeliveries(ctx, investigation, ready)
}

// recordDeliveries writes over whatever else has happened to the status meanwhile.
func (r *Investigator) recordDeliveries(ctx context.Context, investigation *v1alpha1.Investigation, results []v1alpha1.Notification) error {
	return retry.OnError(insistence, func(error) bool { return ctx.Err() == nil }, func() error {
		var latest v1alpha1.Investigation
		if err := r.Client.Get(ctx, client.ObjectKeyFromObject(investigation), &latest); err != nil || latest.UID != investigation.UID {
			return client.IgnoreNotFound(err)
		}
		return status.Write(ctx, r.Client, &latest, func() { r.Notifier.Record(&latest.Status, results) })
	})
}
