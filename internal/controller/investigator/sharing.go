package investigator

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/fairqueue"
	"inquest.dev/inquest/internal/controller/status"
)

// A need says whether an Investigation calls for a kind of work. It must not change the Investigation.
type need = func(*v1alpha1.Investigation) bool

// A job does that work, and says when to look again.
type job = func(context.Context, *v1alpha1.Investigation) (time.Duration, error)

var errInterrupted = errors.New("the Investigation was stopped, deleted or taken over")

// queued gives a controller a queue with the urgent first and the namespaces in turn.
func (r *Investigator) queued(workers int, timeout time.Duration) controller.Options {
	rank := func(request reconcile.Request) int {
		if investigation, _ := r.peek(context.Background(), request.NamespacedName); investigation != nil {
			return investigation.Spec.Urgency()
		}
		return 0
	}
	return controller.Options{
		MaxConcurrentReconciles: workers, ReconciliationTimeout: timeout,
		NewQueue: func(name string, _ workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			return fairqueue.New(name, status.Backoff(), rank)
		},
	}
}

// peek returns the cache's own copy, which must not be changed, or nil if there is none.
func (r *Investigator) peek(ctx context.Context, key client.ObjectKey) (*v1alpha1.Investigation, error) {
	var investigation v1alpha1.Investigation
	if err := r.Cache.Get(ctx, key, &investigation, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &investigation, nil
}

// reconciler runs quick work. Each namespace falls to one replica, so that its reads can be shared.
func (r *Investigator) reconciler(needs need, work job) reconcile.Func {
	return r.share(needs, work, func(_ context.Context, investigation *v1alpha1.Investigation) (bool, error) {
		return r.Replicas.Assigned(investigation.Namespace), nil
	})
}

// claiming runs slow work. It goes to whichever replica has a worker free, and stays there while that one lives.
func (r *Investigator) claiming(needs need, work job) reconcile.Func {
	held := func(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
		if err := r.hold(ctx, investigation); err != nil {
			return 0, err
		}
		return work(ctx, investigation)
	}
	return r.share(needs, held, func(ctx context.Context, investigation *v1alpha1.Investigation) (bool, error) {
		if holder := investigation.Status.Holder; holder != "" && holder != r.Replicas.Self {
			alive, err := r.Replicas.Alive(ctx, holder)
			return !alive, err
		}
		return true, nil
	})
}

// share runs work on the Investigations that need it and are this replica's. The cache spares the
// API server all others; these are read afresh, so that nothing is done twice.
func (r *Investigator) share(needs need, work job, mine func(context.Context, *v1alpha1.Investigation) (bool, error)) reconcile.Func {
	due := func(ctx context.Context, investigation *v1alpha1.Investigation) (bool, reconcile.Result, error) {
		if investigation == nil || investigation.DeletionTimestamp != nil || !needs(investigation) {
			return false, reconcile.Result{}, nil
		}
		ours, err := mine(ctx, investigation)
		if err != nil {
			return false, reconcile.Result{}, err
		}
		// Another replica's work is looked at again, in case that replica dies.
		return ours, reconcile.Result{RequeueAfter: 2 * r.Replicas.Heartbeat}, nil
	}
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		cached, err := r.peek(ctx, request.NamespacedName)
		if err != nil {
			return reconcile.Result{}, err
		}
		if now, later, err := due(ctx, cached); !now {
			return later, err
		}
		investigation := &v1alpha1.Investigation{}
		if err := r.Client.Get(ctx, request.NamespacedName, investigation); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		if now, later, err := due(ctx, investigation); !now {
			return later, err
		}
		return status.Result(r.interruptibly(ctx, investigation, work))
	}
}

// interruptibly ends the work's context when a diagnosis is stopped, deleted or taken over midway.
func (r *Investigator) interruptibly(ctx context.Context, investigation *v1alpha1.Investigation, work job) (time.Duration, error) {
	if investigation.Status.Phase.Final() {
		return work(ctx, investigation)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	key, uid, held := client.ObjectKeyFromObject(investigation), investigation.UID, false
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		latest, err := r.peek(ctx, key)
		switch {
		case err != nil:
		case latest == nil || latest.UID != uid || stopped(latest):
			cancel(errInterrupted)
		case latest.Status.Holder == r.Replicas.Self:
			held = true
		case held && latest.Status.Holder != "":
			cancel(errInterrupted)
		}
	}, 100*time.Millisecond)
	again, err := work(ctx, investigation)
	if errors.Is(context.Cause(ctx), errInterrupted) {
		return r.Replicas.Heartbeat, nil
	}
	return again, err
}

// hold makes this replica the one that writes the Investigation's Evidence and plan.
func (r *Investigator) hold(ctx context.Context, investigation *v1alpha1.Investigation) error {
	return r.save(ctx, investigation, func(s *v1alpha1.InvestigationStatus) { s.Holder = r.Replicas.Self })
}

// stillHeld fails with a conflict once this replica has lost the Investigation. It goes between reading an
// object and replacing it: a successor claims before it writes, so this or the replacement then fails.
func (r *Investigator) stillHeld(ctx context.Context, investigation *v1alpha1.Investigation) error {
	var latest v1alpha1.Investigation
	if err := r.Client.Get(ctx, client.ObjectKeyFromObject(investigation), &latest); err != nil {
		return err
	}
	if latest.UID != investigation.UID || latest.Status.Holder != investigation.Status.Holder ||
		latest.Status.Proposals != investigation.Status.Proposals {
		return apierrors.NewConflict(v1alpha1.GroupVersion.WithResource("investigations").GroupResource(), investigation.Name, errInterrupted)
	}
	return nil
}
