// Package recording has the reconciler that leaves an IncidentRecord of each incident that ends.
package recording

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/children"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/report"
	"inquest.dev/inquest/internal/report/gather"
)

// recently spares an upgrade two writes for each stored Investigation. Older ones get their record when they are removed.
const recently = 24 * time.Hour

// Reconciler writes records.
type Reconciler struct {
	// Client must not read from a cache.
	Client client.Client
	Writer *statuswriter.Writer
	Clock  clock.PassiveClock
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	deleted := &dispatch.Deleted{Dispatcher: d, Needed: report.NeedsRecord, Work: r.recordDeleted}
	return d.Controller(manager, "recording", r.needed).
		Watches(&v1alpha1.Investigation{}, deleted.Handler()).
		Complete(deleted.Before(d.ByNamespace(r.needed, r.Reconcile)))
}

func (r *Reconciler) needed(investigation *v1alpha1.Investigation) bool {
	return lifecycle.StateOf(investigation).Closed() && !lifecycle.NeedsPostmortem(investigation) &&
		r.Clock.Since(lifecycle.ChangedAt(investigation).Time) < recently && report.NeedsRecord(investigation)
}

// Reconcile writes the record, and notes that in the status.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	if err := Write(ctx, r.Client, investigation, true); err != nil {
		return 0, err
	}
	return 0, r.Writer.Edit(ctx, investigation,
		func(s *v1alpha1.InvestigationStatus) { s.Recorded = report.RecordVersion(investigation) })
}

// recordDeleted has only what the cache kept, so it leaves as it is the record that retention wrote from the whole.
func (r *Reconciler) recordDeleted(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	return 0, Write(ctx, r.Client, investigation, false)
}

// Write stores an incident's record. A namespace that refuses it, as one that is being deleted does, goes without.
func Write(ctx context.Context, c client.Client, investigation *v1alpha1.Investigation, replace bool) error {
	incident, err := gather.Course(ctx, c, investigation)
	if err != nil {
		return err
	}
	record := incident.AsRecord()
	record.Name = children.Name(investigation, clip.Prefix(string(investigation.UID), 8))
	if !lifecycle.StateOf(investigation).Closed() {
		record.Spec.State = report.StateDeleted
	}
	if err = c.Create(ctx, record); apierrors.IsAlreadyExists(err) && replace {
		var stored v1alpha1.IncidentRecord
		err = c.Get(ctx, client.ObjectKeyFromObject(record), &stored)
		if err == nil && !equality.Semantic.DeepEqual(stored.Spec, record.Spec) {
			stored.Spec, stored.Labels = record.Spec, record.Labels
			err = c.Update(ctx, &stored)
		}
	}
	if status.Permanent(err) {
		log.FromContext(ctx).Error(err, "Going on without an IncidentRecord")
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}
