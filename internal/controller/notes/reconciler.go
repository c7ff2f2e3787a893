// Package notes has the reconciler that carries people's Notes into their Investigation.
package notes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/planstore"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/correction"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/report/gather"
)

// byInvestigation is the cache's index of Notes, without which each Investigation would go through all of its namespace's.
const byInvestigation = "notes.investigation"

// Reconciler applies acks, notes, closes, reopens and corrections.
type Reconciler struct {
	Cache  client.Reader
	Writer *statuswriter.Writer
	Plans  planstore.Store
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	nameIn := func(note client.Object) string { return note.(*v1alpha1.Note).Spec.Investigation }
	itsInvestigation := handler.EnqueueRequestsFromMapFunc(
		func(_ context.Context, note client.Object) []reconcile.Request {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: note.GetNamespace(), Name: nameIn(note)}}}
		},
	)
	needed := func(investigation *v1alpha1.Investigation) bool {
		notes, _ := r.notesOn(context.Background(), investigation) // A cache that has been filled does not fail.
		return next(investigation, notes) != nil
	}
	return errors.Join(
		manager.GetFieldIndexer().IndexField(context.Background(), &v1alpha1.Note{}, byInvestigation,
			func(note client.Object) []string { return []string{nameIn(note)} }),
		d.Controller(manager, "notes", needed).Watches(&v1alpha1.Note{}, itsInvestigation).
			Complete(d.ByNamespace(needed, r.Reconcile)),
	)
}

// Reconcile applies one Note, and is woken for the next by its own write. Plans are withdrawn before anything else,
// so that none can be approved for an answer that was wrong, or an incident that is closed.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	notes, err := r.notesOn(ctx, investigation)
	note := next(investigation, notes)
	if note == nil {
		return 0, err
	}
	corrects := note.Spec.Type == v1alpha1.NoteCorrection
	noted := lifecycle.Noted{Note: *note}
	noted.Note.Spec.Text = redact.Text(note.Spec.Text)
	if corrects || lifecycle.Interrupts(investigation, note) {
		if noted.PlanWithdrawn, noted.Fix, err = r.withdraw(ctx, investigation, corrects); err != nil {
			return 0, err
		}
	}
	if corrects {
		return 0, r.Writer.Apply(ctx, investigation,
			lifecycle.Corrected{Correction: correction.Of(investigation, note), PlanWithdrawn: noted.PlanWithdrawn})
	}
	return 0, r.Writer.Apply(ctx, investigation, noted)
}

// withdraw deletes every plan that waits, and reports whether the present one is gone. If that was an undo, it gives
// the fix that then stands.
func (r *Reconciler) withdraw(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	keepUndo bool,
) (gone bool, fix *v1alpha1.RemediationPlan, err error) {
	plans, err := gather.PlansOf(ctx, r.Plans.Client, investigation)
	gone = true
	for i := 0; i < len(plans) && err == nil; i++ {
		plan, withdrawn := &plans[i], false
		if plan.Spec.Undoes == "" || !keepUndo {
			withdrawn, err = r.Plans.Withdraw(ctx, plan)
		}
		if plan.Name != investigation.Status.Plan {
			continue
		}
		if gone = withdrawn; withdrawn && err == nil {
			fix, err = r.Plans.Named(ctx, investigation, plan.Spec.Undoes)
		}
	}
	return gone, fix, err
}

// notesOn gives the cache's own copies, oldest first. They must not be changed.
func (r *Reconciler) notesOn(ctx context.Context, investigation *v1alpha1.Investigation) ([]v1alpha1.Note, error) {
	var list v1alpha1.NoteList
	err := r.Cache.List(ctx, &list, client.InNamespace(investigation.Namespace),
		client.MatchingFields{byInvestigation: investigation.Name}, client.UnsafeDisableDeepCopy)
	return gather.NotesAmong(list.Items, investigation), err
}

// next is the Note to apply now, or nil: the oldest that the status has not read, or else the newest correction, if
// the diagnosis has ended and the status does not have it.
func next(investigation *v1alpha1.Investigation, notes []v1alpha1.Note) *v1alpha1.Note {
	if i := slices.IndexFunc(notes, func(note v1alpha1.Note) bool {
		return lifecycle.Handles(note.Spec.Type) && !lifecycle.HasRead(investigation, &note)
	}); i >= 0 {
		return &notes[i]
	}
	corrections := lists.Filter(notes, func(note v1alpha1.Note) bool { return note.Spec.Type == v1alpha1.NoteCorrection })
	if len(corrections) == 0 || !investigation.Status.Phase.Final() {
		return nil
	}
	newest, applied := &corrections[len(corrections)-1], investigation.Status.Correction
	if applied != nil &&
		cmp.Or(newest.CreationTimestamp.Compare(applied.At.Time), cmp.Compare(newest.Name, applied.Note)) <= 0 {
		return nil
	}
	return newest
}
