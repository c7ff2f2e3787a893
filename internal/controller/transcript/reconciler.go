// Package transcript has the reconciler that deletes a model's conversation when it expires.
package transcript

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/evidencestore"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/records"
)

// Reconciler deletes transcripts, with subagents' prompts and answers. The other actions and the diagnosis stay.
type Reconciler struct {
	Writer   *statuswriter.Writer
	Evidence evidencestore.Store
	Clock    clock.PassiveClock
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	return d.Controller(manager, "transcript", needed).Complete(d.ByNamespace(needed, r.Reconcile))
}

func needed(investigation *v1alpha1.Investigation) bool {
	s := &investigation.Status
	return s.Phase.Final() && s.Model != nil && s.Model.TranscriptExpiresAt != nil
}

// Reconcile deletes the transcript, or says how long it has left.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	if left := investigation.Status.Model.TranscriptExpiresAt.Sub(r.Clock.Now()); left > 0 {
		return left, nil
	}
	err := r.Evidence.Amend(ctx, investigation, (*records.Record).ForgetConversation)
	nothingToDelete := apierrors.IsNotFound(err) || errors.Is(err, evidencestore.ErrUnreadable)
	if err != nil && !nothingToDelete {
		return 0, err
	}
	return 0, r.Writer.Edit(ctx, investigation, func(s *v1alpha1.InvestigationStatus) {
		s.Model.TranscriptExpiresAt = nil
	})
}
