// Package following has the reconciler for an Investigation whose fault another one, its leader, handles.
package following

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/leaders"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
)

// maxInterval bounds how long a follower can go without noticing that its leader has gone.
const maxInterval = time.Minute

var leaderless = lifecycle.Reopened{Why: "Its leading Investigation no longer answers for the fault."}

// Reconciler watches followers' leaders.
type Reconciler struct {
	// Client must not read from a cache.
	Client client.Client
	Cached cached.Investigations
	Writer *statuswriter.Writer
	Reader *reads.Reader
	Clock  clock.PassiveClock
	// RecoveryTimeout is how long after its leader a follower may take to recover.
	RecoveryTimeout time.Duration
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	return d.Controller(manager, "following", needed).
		Watches(&v1alpha1.Investigation{}, handler.EnqueueRequestsFromMapFunc(r.followersOfClosed)).
		Complete(d.ByNamespace(needed, r.Reconcile))
}

// followersOfClosed wakes the followers of an Investigation that a person has closed.
func (r *Reconciler) followersOfClosed(_ context.Context, object client.Object) (followers []reconcile.Request) {
	leader, _ := object.(*v1alpha1.Investigation)
	closure := leader.Status.Handling.Closure
	if closure == nil || leader.Status.Leader != nil || time.Since(closure.At.Time) > maxInterval {
		return nil
	}
	for _, other := range r.Cached(leader.Namespace) {
		if needed(other) && other.Status.Leader.Name == leader.Name {
			followers = append(followers, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(other)})
		}
	}
	return followers
}

func needed(investigation *v1alpha1.Investigation) bool {
	return investigation.Status.Leader != nil && lifecycle.Unresolved(investigation)
}

// Reconcile keeps the leader as urgent as its follower, and reopens a follower whose fault nobody handles any more.
func (r *Reconciler) Reconcile(ctx context.Context, follower *v1alpha1.Investigation) (time.Duration, error) {
	again := min(status.RecheckAfter(r.Clock.Since(follower.Status.FinishedAt.Time)), maxInterval)
	leader := &v1alpha1.Investigation{}
	key := client.ObjectKey{Namespace: follower.Status.Leader.Namespace, Name: follower.Status.Leader.Name}
	err := r.Client.Get(ctx, key, leader)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return 0, err
	case lifecycle.ClosedByPerson(leader) && leader.Namespace == follower.Namespace:
		return 0, r.Writer.Apply(ctx, follower, lifecycle.LeaderClosed{Closure: *leader.Status.Handling.Closure})
	case follower.Status.Leader.Neighbour:
		return r.followNeighbour(ctx, follower, leader)
	case err == nil && leaders.Leads(leader, follower):
		return again, leaders.RaiseSeverity(ctx, r.Client, leader, follower)
	case endedAfter(leader, r.Clock.Now().Add(-r.RecoveryTimeout)), checksPass(follower):
		// A follower sees the end for itself, a little later.
		return again, nil
	}
	found, err := r.Reader.Diagnose(ctx, follower)
	if err != nil || found.Result.Outcome == v1alpha1.OutcomeHealthy {
		return again, err
	}
	return 0, r.Writer.Apply(ctx, follower, leaderless)
}

func endedAfter(investigation *v1alpha1.Investigation, moment time.Time) bool {
	recovered := lifecycle.Condition(investigation.Status.Conditions, v1alpha1.ConditionRecovered)
	return lifecycle.Ended(investigation) && recovered.LastTransitionTime.After(moment)
}

func checksPass(investigation *v1alpha1.Investigation) bool {
	return investigation.Status.Recovery != nil && investigation.Status.Recovery.PassingSince != nil
}
