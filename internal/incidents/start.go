package incidents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/clip"
	"inquest.dev/inquest/internal/redact"
)

// HashedName gives any text a legal name, the same every time.
func HashedName(prefix, text string) string {
	sum := sha256.Sum256([]byte(text))
	return prefix + "-" + hex.EncodeToString(sum[:12])
}

// Start creates an Investigation, with its texts redacted. One that has a question needs no title.
// If the name is taken, it returns the Investigation that has it.
func (d *Desk) Start(ctx context.Context, draft *v1alpha1.Investigation) (*v1alpha1.Investigation, error) {
	investigation, err := d.prepare(draft)
	if err != nil {
		return nil, err
	}
	if investigation.Name != "" {
		if earlier, err := d.Get(ctx, investigation.Namespace, investigation.Name); !apierrors.IsNotFound(err) {
			return earlier, err
		}
	}
	create := func() error { return d.Client.Create(ctx, investigation) }
	if d.Gate == nil {
		err = create()
	} else {
		err = d.Gate.Admit(ctx, investigation, create)
	}
	if apierrors.IsAlreadyExists(err) {
		return d.Get(ctx, investigation.Namespace, investigation.Name)
	}
	if err != nil {
		return nil, err
	}
	return investigation, nil
}

// Check reports why Start would fail, and stores nothing.
func (d *Desk) Check(ctx context.Context, draft *v1alpha1.Investigation) error {
	investigation, err := d.prepare(draft)
	if err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(d.Client.Create(ctx, investigation, client.DryRunAll))
}

func (d *Desk) prepare(draft *v1alpha1.Investigation) (*v1alpha1.Investigation, error) {
	investigation := draft.DeepCopy()
	investigation.Namespace = cmp.Or(investigation.Namespace, d.Namespace)
	spec := &investigation.Spec
	spec.Question = redact.Text(spec.Question)
	spec.Title = clip.Text(strings.Join(strings.Fields(cmp.Or(redact.Text(spec.Title), spec.Question)), " "), 256)
	for i, symptom := range spec.Symptoms {
		spec.Symptoms[i] = redact.Text(symptom)
	}
	// The API server refuses a set that has an entry twice, and a caller means no harm by it.
	targets, limits := &spec.DiagnosticTargets, &spec.Constraints
	for _, set := range []*[]string{
		&spec.AffectedServices, &spec.RecoveryChecks, &limits.Tools, &limits.AllowedPaths, &limits.ForbiddenOperations,
		&targets.ArgoApplications, &targets.PrometheusQueries, &targets.HealthCheckURLs, &targets.Repositories,
	} {
		*set = slices.Compact(slices.Sorted(slices.Values(*set)))
	}
	return investigation, checkNamespace(investigation.Namespace)
}

// Cancel asks the investigator to stop. A diagnosis that has ended in another way is a conflict.
func (d *Desk) Cancel(ctx context.Context, investigation *v1alpha1.Investigation) error {
	err := d.Edit(ctx, investigation, func(latest *v1alpha1.Investigation) bool {
		if latest.Status.Phase.Final() || latest.Spec.Cancelled {
			return false
		}
		latest.Spec.Cancelled = true
		return true
	})
	if err == nil && investigation.Status.Phase.Final() && FailureOf(investigation) != v1alpha1.ReasonCancelled {
		return conflict("the diagnosis has already ended, as %s", investigation.Status.Phase)
	}
	return err
}

// FailureOf is the reason why an Investigation failed. It is empty for any other.
func FailureOf(investigation *v1alpha1.Investigation) string {
	if investigation.Status.Phase != v1alpha1.PhaseFailed {
		return ""
	}
	if diagnosed := meta.FindStatusCondition(investigation.Status.Conditions, v1alpha1.ConditionDiagnosed); diagnosed != nil {
		return diagnosed.Reason
	}
	return v1alpha1.ReasonEvidenceUnreadable
}

// Edit brings an Investigation up to date, and stores it if change reports that it changed it.
func (d *Desk) Edit(ctx context.Context, investigation *v1alpha1.Investigation, change func(*v1alpha1.Investigation) bool) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := d.Refresh(ctx, investigation); err != nil || !change(investigation) {
			return err
		}
		return d.Client.Update(ctx, investigation)
	})
}
