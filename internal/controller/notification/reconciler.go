// Package notification has the reconciler that sends an Investigation's messages, and records what came of them.
package notification

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/leaders"
	"inquest.dev/inquest/internal/controller/shared/planstore"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/notify"
	"inquest.dev/inquest/internal/report"
	"inquest.dev/inquest/internal/report/gather"
)

const (
	// previewWait is how long a message waits for the executor's diff of a new plan, and previewPoll how often it asks.
	previewWait = 5 * time.Second
	previewPoll = previewWait / 10
	// sendTimeout covers sending and recording. It is less than the 30 seconds that a pod gets to shut down.
	sendTimeout = 20 * time.Second
)

// Reconciler sends messages.
type Reconciler struct {
	// Client must not read from a cache.
	Client   client.Client
	Plans    planstore.Store
	Notifier notify.Notifier
	Leaders  *leaders.Elector
	Events   events.EventRecorder
	Clock    clock.PassiveClock
}

// Setup has the manager run it. Each destination has a queue and workers of its own, so that one which hangs, or asks
// for a pause, holds up no other.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	var failure error
	for _, name := range r.Notifier.Destinations() {
		to := sender{r, name}
		deleted := &dispatch.Deleted{Dispatcher: d, Needed: to.needsFarewell, Work: to.farewell}
		failure = errors.Join(failure, d.Controller(manager, "notification-"+name, to.needed).
			Watches(&v1alpha1.Investigation{}, deleted.Handler()).
			Complete(to.unlessPaused(deleted.Before(d.ByNamespace(to.needed, to.reconcile)))))
	}
	return failure
}

// sender is the reconciler of one destination.
type sender struct {
	*Reconciler
	destination string
}

func (s sender) needed(investigation *v1alpha1.Investigation) bool {
	return s.Notifier.DueTo(s.destination, investigation, s.Clock.Now()) != nil
}

// unlessPaused keeps the work in the queue while the destination wants no message, which costs no request.
func (s sender) unlessPaused(next reconcile.Func) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		if pause := s.Notifier.Pause(s.destination, s.Clock.Now()); pause > 0 {
			return reconcile.Result{RequeueAfter: pause}, nil
		}
		return next(ctx, request)
	}
}

// reconcile sends the message that is due. A retry waits in the queue, and not in a worker.
func (s sender) reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	now := s.Clock.Now()
	due := s.Notifier.DueTo(s.destination, investigation, now)
	if due == nil {
		return 0, nil
	}
	if due.RetryAt != nil && due.RetryAt.After(now) {
		return due.RetryAt.Sub(now), nil
	}
	if mine, err := s.leaveToOthers(ctx, investigation, now); err != nil || !mine {
		return previewPoll, err
	}
	current, err := s.Plans.Current(ctx, investigation)
	if err != nil {
		return 0, err
	}
	if awaitsPreview(current, now) {
		return previewPoll, nil
	}
	facts := s.factsOf(ctx, investigation, due)
	facts.Plan = current
	if pause := s.Notifier.Pause(s.destination, s.Clock.Now()); pause > 0 {
		return pause, nil
	}

	// A message that has begun to go out is finished and recorded, even in a shutdown.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendTimeout)
	defer cancel()
	result := s.Notifier.Send(ctx, facts, *due, s.Clock.Now())
	if result.State == v1alpha1.DeliveryFailed {
		status.Announce(s.Events, investigation, corev1.EventTypeWarning, "NotificationFailed", "Notify",
			fmt.Sprintf("The message to %s was given up: %s", result.Destination, result.Error))
	}
	// The write wakes this reconciler, which then waits for any retry.
	return 0, s.record(ctx, investigation, []v1alpha1.Notification{result})
}

// factsOf reads the Notes and the earlier incidents. A message goes out without what cannot be read.
func (s sender) factsOf(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	due *v1alpha1.Notification,
) notify.Facts {
	incident := report.Incident{Investigation: investigation}
	var ofNotes, ofRecords error
	if investigation.Status.Handling.Notes > 0 {
		incident.Notes, ofNotes = gather.NotesOf(ctx, s.Client, investigation)
		incident.Notes = slices.DeleteFunc(incident.Notes,
			func(note v1alpha1.Note) bool { return !lifecycle.HasRead(investigation, &note) })
	}
	if due.Event != v1alpha1.EventRecovered {
		incident.Recurrence, ofRecords = gather.RecurrenceOf(ctx, s.Client, investigation)
	}
	if err := errors.Join(ofNotes, ofRecords); err != nil {
		log.FromContext(ctx).Error(err, "Sending a shorter message")
	}
	return notify.Facts{
		Investigation: investigation,
		Remarks:       incident.Remarks(),
		Recurrence:    incident.Recurrence.String(),
	}
}

func (s sender) needsFarewell(deleted *v1alpha1.Investigation) bool {
	return s.Notifier.Farewell(s.destination, deleted) != nil
}

// farewell ends the page or the thread of an Investigation that was deleted. Its record is now only in memory.
func (s sender) farewell(ctx context.Context, deleted *v1alpha1.Investigation) (time.Duration, error) {
	now := s.Clock.Now()
	result := s.Notifier.Send(ctx, notify.Facts{Investigation: deleted, Deleted: true},
		*s.Notifier.Farewell(s.destination, deleted), now)
	s.Notifier.Record(&deleted.Status, []v1alpha1.Notification{result})
	if result.RetryAt == nil {
		return 0, nil
	}
	return result.RetryAt.Sub(now), nil
}

// leaveToOthers notes that the destination hears of a neighbour's fault from another Investigation, if it does. It
// reports whether the message is this one's to send.
func (s sender) leaveToOthers(ctx context.Context, investigation *v1alpha1.Investigation, now time.Time) (bool, error) {
	leader := investigation.Status.Leader
	heard := slices.ContainsFunc(investigation.Status.Notifications,
		func(last v1alpha1.Notification) bool { return last.Destination == s.destination })
	if leader == nil || !leader.Neighbour || heard {
		return true, nil
	}
	told, known, err := s.Leaders.ToldElsewhere(ctx, investigation, []string{s.destination}, now)
	if err != nil || len(told) == 0 {
		return known, err
	}
	return false, status.Write(ctx, s.Client, investigation, func() {
		all := slices.Concat(leader.ToldElsewhere, told)
		leader.ToldElsewhere = all[max(0, len(all)-notify.MaxPerNamespace):]
	})
}

func awaitsPreview(current *v1alpha1.RemediationPlan, now time.Time) bool {
	return current != nil && len(current.Status.Conditions) == 0 && now.Sub(current.CreationTimestamp.Time) < previewWait
}

// record stores the results on top of whatever else has happened to the status meanwhile.
func (r *Reconciler) record(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	results []v1alpha1.Notification,
) error {
	return retry.OnError(statuswriter.PersistentBackoff, func(error) bool { return ctx.Err() == nil }, func() error {
		var latest v1alpha1.Investigation
		err := r.Client.Get(ctx, client.ObjectKeyFromObject(investigation), &latest)
		if err != nil || latest.UID != investigation.UID {
			return client.IgnoreNotFound(err)
		}
		return status.Write(ctx, r.Client, &latest, func() { r.Notifier.Record(&latest.Status, results) })
	})
}
