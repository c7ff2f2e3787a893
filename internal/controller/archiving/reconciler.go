// Package archiving has the reconciler that uploads an incident to the archive as soon as it is over.
package archiving

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/archive"
	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/report/gather"
)

// Reconciler uploads incidents.
type Reconciler struct {
	// Client must not read from a cache.
	Client client.Reader
	Writer *statuswriter.Writer
	// Archive is nil when there is none.
	Archive *archive.Archive
}

// Setup has the manager run it.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	return d.Controller(manager, "archive", r.needed).Complete(d.ByNamespace(r.needed, r.Reconcile))
}

func (r *Reconciler) needed(investigation *v1alpha1.Investigation) bool {
	return r.Archive != nil && lifecycle.Over(investigation) &&
		!meta.IsStatusConditionTrue(investigation.Status.Conditions, v1alpha1.ConditionArchived)
}

// Reconcile uploads the artifacts, and records whether that worked.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	folder, err := Upload(ctx, r.Client, r.Archive, investigation)
	if err != nil {
		failed := lifecycle.ArchiveFailed{Error: redact.Text(err.Error())}
		return 0, errors.Join(err, r.Writer.Apply(ctx, investigation, failed))
	}
	return 0, r.Writer.Apply(ctx, investigation, lifecycle.Archived{Folder: folder})
}

// Upload puts all that belongs to an Investigation into the archive, and returns the folder.
func Upload(
	ctx context.Context,
	reader client.Reader,
	to *archive.Archive,
	investigation *v1alpha1.Investigation,
) (string, error) {
	incident, err := gather.Incident(ctx, reader, investigation)
	if err != nil {
		return "", err
	}
	if incident.Record != nil {
		// No time to live covers the archive.
		incident.Record.ForgetConversation()
	}
	files, err := incident.Artifacts()
	if err != nil {
		return "", err
	}
	return to.Put(ctx, investigation.Namespace, investigation.Name, string(investigation.UID), files)
}
