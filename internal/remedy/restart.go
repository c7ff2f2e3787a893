package remedy

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
)

type restart struct {
	templateEdit
	*v1alpha1.Restart
}

func (r restart) apply(_ context.Context, _ client.Reader, target client.Object) error {
	metav1.SetMetaDataAnnotation(&workloadOf(target).template.ObjectMeta, restartAnnotation, r.At.UTC().Format(time.RFC3339))
	return nil
}

// proposeRestart buys time against a leak.
func proposeRestart(c *incident) *suggestion {
	if c.Cause != diagnose.MemoryLeak || c.workload.template == nil {
		return nil
	}
	return &suggestion{
		summary: fmt.Sprintf("Restart %s", c.Subject), target: c.Subject,
		edit: v1alpha1.Edit{Operation: v1alpha1.OperationRestart, Restart: &v1alpha1.Restart{At: metav1.NewTime(c.bundle.CapturedAt).Rfc3339Copy()}},
		risk: "This frees the leaked memory and does not mend the leak. " + podsReplaced,
	}
}
