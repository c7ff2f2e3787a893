// Package reads is how a reconciler gets a fresh diagnosis of an Investigation.
package reads

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/pipeline"
	"inquest.dev/inquest/internal/platform/admission"
	"inquest.dev/inquest/internal/platform/telemetry"
)

// ErrScopeNotGuarded is the error for a wider scope that no admission policy has checked.
var ErrScopeNotGuarded = errors.New("spec.scope cannot be trusted")

// Diagnosis is the rules' result, with the evidence behind it.
type Diagnosis = pipeline.Diagnosis

// Reader lets the Investigations of one namespace share a read. It is safe for concurrent use.
type Reader struct {
	// Client must not read from a cache.
	Client   client.Reader
	Pipeline *pipeline.Pipeline
	Pending  Pending
}

// Diagnose diagnoses from a read that began after the Investigation asked for one.
func (r *Reader) Diagnose(ctx context.Context, investigation *v1alpha1.Investigation) (*Diagnosis, error) {
	notBefore, asked := r.Pending.since(investigation)
	if !asked {
		notBefore = time.Now()
	}
	return r.run(ctx, investigation, investigation.Spec, pipeline.Request{NotBefore: notBefore})
}

// Recheck diagnoses from a read of what the spec names that began at or after notBefore. It comes again and again,
// so it leaves out what only adds detail at a cost.
func (r *Reader) Recheck(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	spec v1alpha1.InvestigationSpec,
	notBefore time.Time,
) (*Diagnosis, error) {
	earlier := &pipeline.Recheck{}
	if investigation.Status.Cause != "" {
		earlier.Subject = investigation.Status.Subject
	}
	if started := investigation.Status.StartedAt; started != nil {
		earlier.StartedAt = started.Time
	}
	if hypotheses := investigation.Status.Hypotheses; len(hypotheses) > 0 {
		earlier.Citations = hypotheses[0].Citations
	}
	return r.run(ctx, investigation, spec, pipeline.Request{NotBefore: notBefore, Recheck: earlier})
}

func (r *Reader) run(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	spec v1alpha1.InvestigationSpec,
	request pipeline.Request,
) (*Diagnosis, error) {
	if err := r.checkScope(ctx, investigation, spec); err != nil {
		return nil, err
	}
	request.Request = evidence.Request{
		Namespace: investigation.Namespace,
		Spec:      spec,
		Subject:   investigation.Status.Subject,
	}
	request.Attributes = telemetry.About("investigation", investigation)
	began := time.Now()
	found, err := r.Pipeline.Run(ctx, request)
	if err == nil {
		found.Took = time.Since(began)
	}
	return found, err
}

// Objects reads the objects in scope and their GitOps owners now, and no logs, metrics or repositories.
func (r *Reader) Objects(ctx context.Context, investigation *v1alpha1.Investigation) (*evidence.Bundle, error) {
	if err := r.checkScope(ctx, investigation, investigation.Spec); err != nil {
		return nil, err
	}
	needs := evidence.Needs{
		Sources: []evidence.Source{evidence.SourceCluster, evidence.SourceArgoCD, evidence.SourceFlux},
	}
	return r.Pipeline.Read(ctx, pipeline.Request{
		Request:    evidence.Request{Namespace: investigation.Namespace, Spec: investigation.Spec, Only: &needs},
		Attributes: telemetry.About("investigation", investigation),
	})
}

func (r *Reader) checkScope(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	spec v1alpha1.InvestigationSpec,
) error {
	if spec.Scope == nil {
		return nil
	}
	guard, err := admission.Scope.Read(ctx, r.Client)
	if err != nil {
		return err
	}
	if err := guard.Covers(investigation.CreationTimestamp.Time); err != nil {
		return fmt.Errorf("%w: %w", ErrScopeNotGuarded, err)
	}
	return nil
}
