// Package dispatch hands Investigations to the reconcilers: in a fair order, and each to one replica.
package dispatch

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/fairqueue"
	"inquest.dev/inquest/internal/controller/shared/replicas"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
)

const (
	// Workers is how many Investigations a reconciler works on at once.
	Workers = 4
	// timeout frees a worker whose reconcile hangs.
	timeout = 5 * time.Minute
	// interruptInterval is how often work in flight checks the cache for a reason to stop.
	interruptInterval = 100 * time.Millisecond
)

// Filter says whether an Investigation calls for a kind of work. It must not change the Investigation.
type Filter = func(*v1alpha1.Investigation) bool

// Work does that work, and says when to run again. Zero means on the next change.
type Work = func(context.Context, *v1alpha1.Investigation) (time.Duration, error)

// Dispatcher dispatches for one replica.
type Dispatcher struct {
	// Client reads from the API server, and Cache from the informers.
	Client, Cache client.Reader
	Replicas      *replicas.Group
}

// Controller begins a controller of Investigations, with the usual number of workers and a fair queue of its own.
// Only those that need its work are queued, since a restart would else put all that are stored in every queue.
func (d *Dispatcher) Controller(
	manager ctrl.Manager,
	name string,
	needed Filter,
	more ...predicate.Predicate,
) *builder.Builder {
	wake := predicate.NewPredicateFuncs(
		func(object client.Object) bool { return needed(object.(*v1alpha1.Investigation)) })
	return ctrl.NewControllerManagedBy(manager).Named(name).WithOptions(d.FairQueue(Workers, timeout)).
		For(&v1alpha1.Investigation{}, builder.WithPredicates(append(more, wake)...))
}

// FairQueue gives a controller a queue with the urgent first and the namespaces in turn.
func (d *Dispatcher) FairQueue(workers int, timeout time.Duration) controller.Options {
	rank := func(request reconcile.Request) int {
		if investigation, _ := d.cached(context.Background(), request.NamespacedName); investigation != nil {
			return investigation.Spec.Urgency()
		}
		return 0
	}
	type limiter = workqueue.TypedRateLimiter[reconcile.Request]
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	return controller.Options{
		MaxConcurrentReconciles: workers, ReconciliationTimeout: timeout,
		NewQueue: func(name string, _ limiter) queue { return fairqueue.New(name, status.Backoff(), rank) },
	}
}

// cached returns the cache's own copy, which must not be changed, or nil if there is none.
func (d *Dispatcher) cached(ctx context.Context, key client.ObjectKey) (*v1alpha1.Investigation, error) {
	var investigation v1alpha1.Investigation
	if err := d.Cache.Get(ctx, key, &investigation, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &investigation, nil
}

// ByNamespace runs quick work. Each namespace falls to one replica, so that its reads can be shared.
func (d *Dispatcher) ByNamespace(needed Filter, work Work) reconcile.Func {
	return d.reconciler(needed, work, func(_ context.Context, investigation *v1alpha1.Investigation) (bool, error) {
		return d.Replicas.Assigned(investigation.Namespace), nil
	})
}

// ByClaim runs slow work. It goes to whichever replica has a worker free, and stays there while that one lives.
func (d *Dispatcher) ByClaim(writer *statuswriter.Writer, needed Filter, work Work) reconcile.Func {
	claimAndWork := func(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
		if err := writer.Claim(ctx, investigation); err != nil {
			return 0, err
		}
		return work(ctx, investigation)
	}
	return d.reconciler(needed, claimAndWork, d.claimable)
}

func (d *Dispatcher) claimable(ctx context.Context, investigation *v1alpha1.Investigation) (bool, error) {
	holder := investigation.Status.Holder
	if holder == "" || holder == d.Replicas.Self {
		return true, nil
	}
	alive, err := d.Replicas.Alive(ctx, holder)
	return !alive, err
}

// ownership says whether an Investigation falls to this replica.
type ownership = func(context.Context, *v1alpha1.Investigation) (bool, error)

// reconciler runs work on the Investigations that need it and are this replica's. The cache spares the
// API server all others; these are read afresh, so that nothing is done twice.
func (d *Dispatcher) reconciler(needed Filter, work Work, mine ownership) reconcile.Func {
	due := func(ctx context.Context, investigation *v1alpha1.Investigation) (bool, reconcile.Result, error) {
		if investigation == nil || investigation.DeletionTimestamp != nil || !needed(investigation) {
			return false, reconcile.Result{}, nil
		}
		ours, err := mine(ctx, investigation)
		if err != nil {
			return false, reconcile.Result{}, err
		}
		// Another replica's work is checked again, in case that replica dies.
		return ours, reconcile.Result{RequeueAfter: 2 * d.Replicas.Heartbeat}, nil
	}
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		cached, err := d.cached(ctx, request.NamespacedName)
		if err != nil {
			return reconcile.Result{}, err
		}
		if now, later, err := due(ctx, cached); !now {
			return later, err
		}
		investigation := &v1alpha1.Investigation{}
		if err := d.Client.Get(ctx, request.NamespacedName, investigation); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		if now, later, err := due(ctx, investigation); !now {
			return later, err
		}
		return status.Result(d.interruptibly(ctx, investigation, work))
	}
}

// interruptibly ends the work's context when a diagnosis is stopped, deleted or taken over midway.
func (d *Dispatcher) interruptibly(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	work Work,
) (time.Duration, error) {
	if investigation.Status.Phase.Final() {
		return work(ctx, investigation)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	key, uid, claimed := client.ObjectKeyFromObject(investigation), investigation.UID, false
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		latest, err := d.cached(ctx, key)
		switch {
		case err != nil:
		case latest == nil || latest.UID != uid || lifecycle.Stopped(latest):
			cancel(statuswriter.ErrInterrupted)
		case latest.Status.Holder == d.Replicas.Self:
			claimed = true
		case claimed && latest.Status.Holder != "":
			cancel(statuswriter.ErrInterrupted)
		}
	}, interruptInterval)
	again, err := work(ctx, investigation)
	if errors.Is(context.Cause(ctx), statuswriter.ErrInterrupted) {
		return d.Replicas.Heartbeat, nil
	}
	return again, err
}
