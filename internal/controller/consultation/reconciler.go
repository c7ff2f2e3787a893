// Package consultation has the reconcilers that run the model: on an Investigation that the rules handed over, and on
// the questions that come after it.
package consultation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/evidencestore"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/internal/report"
)

// The CRD's limits on a run's warnings.
const (
	maxWarnings     = 4
	maxWarningBytes = 256
)

// Reconciler runs the model.
type Reconciler struct {
	// Client reads from the API server, and Cache from the informers.
	Client    client.Client
	Cached    cached.Investigations
	Writer    *statuswriter.Writer
	Evidence  evidencestore.Store
	Replanner *Replanner
	// Agent is nil when no model is set.
	Agent *agent.Agent
	Cases *Cases
}

// Setup has the manager run it. It runs even with no model, to end the runs that one had begun.
func (r *Reconciler) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	workers := 1
	if r.Agent != nil {
		// More runs than requests would spend their time waiting for each other.
		workers = int(r.Agent.Settings.MaxConcurrentRequests)
	}
	// There is no timeout, since a run has a time limit of its own.
	return d.Controller(manager, "model", lifecycle.NeedsModel).WithOptions(d.FairQueue(workers, 0)).
		Complete(d.ByClaim(r.Writer, lifecycle.NeedsModel, r.Reconcile))
}

// Reconcile runs the model from its last checkpoint, unless a run on the same evidence has been paid for.
func (r *Reconciler) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	withoutModel := func(why string) error {
		return r.Writer.Apply(ctx, investigation, lifecycle.ModelUnavailable{Why: why})
	}
	record, err := r.Evidence.Get(ctx, investigation)
	switch {
	case status.Permanent(err) || errors.Is(err, evidencestore.ErrUnreadable):
		return 0, withoutModel("its Evidence cannot be read: " + err.Error())
	case err != nil:
		return 0, err
	case r.Agent == nil || investigation.Spec.Policy == v1alpha1.PolicyRules:
		return 0, withoutModel("the model was turned off")
	}
	input := r.caseOf(investigation, record)
	outcome, mustWait, err := r.reuse(ctx, investigation, input)
	if mustWait || err != nil {
		return duplicatePoll, err
	}
	if outcome == nil {
		outcome, err = r.Agent.Run(ctx, input)
	}
	if err == nil {
		err = r.storeOutcome(ctx, investigation, outcome)
	}
	if errors.Is(err, records.ErrTooLarge) || apierrors.IsForbidden(err) {
		return 0, withoutModel(err.Error())
	}
	return 0, err
}

func (r *Reconciler) caseOf(investigation *v1alpha1.Investigation, record *records.Record) agent.Case {
	c := r.Cases.Of(investigation, record)
	c.Save = func(ctx context.Context, record *records.Record, progress v1alpha1.ModelRun) error {
		if err := r.Evidence.Update(ctx, investigation, record); err != nil {
			return err
		}
		if err := r.takeUpMessages(ctx, investigation); err != nil {
			return err
		}
		return r.Writer.Edit(ctx, investigation, func(s *v1alpha1.InvestigationStatus) { showProgress(s, progress) })
	}
	return c
}

// takeUpMessages copies in what others write to the status during a run, which would otherwise interrupt it.
func (r *Reconciler) takeUpMessages(ctx context.Context, investigation *v1alpha1.Investigation) error {
	if !lifecycle.TellsEarly(investigation) {
		return nil
	}
	var latest v1alpha1.Investigation
	err := r.Client.Get(ctx, client.ObjectKeyFromObject(investigation), &latest)
	if err == nil {
		investigation.Status.Notifications = latest.Status.Notifications
	}
	return err
}

func showProgress(s *v1alpha1.InvestigationStatus, progress v1alpha1.ModelRun) {
	progress.EvidenceDigest, progress.TranscriptExpiresAt = s.Model.EvidenceDigest, s.Model.TranscriptExpiresAt
	s.Model = &progress
}

// storeOutcome stores the plan and the evidence, and then the status that points to them.
func (r *Reconciler) storeOutcome(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	outcome *agent.Outcome,
) error {
	result := outcome.Record.Diagnosis
	planRef, leader, err := r.Replanner.replan(ctx, investigation, outcome)
	if err != nil {
		return fmt.Errorf("proposing a fix: %w", err)
	}
	if err := r.Evidence.Update(ctx, investigation, outcome.Record); err != nil {
		return fmt.Errorf("storing the evidence: %w", err)
	}
	shown := *result
	shown.Summary = cmp.Or(result.Answer, result.Summary)
	outcome.Run.Warnings = clip.Texts(report.ModelWarnings(result.Model), maxWarnings, maxWarningBytes)
	outcome.Run.Refuted = report.Refutations(result.Model)
	ended := lifecycle.ModelEnded{
		Reason: outcome.Reason, Message: outcome.Message, Plan: planRef, Leader: leader,
		NeedsPerson: result.Model.Escalation != "", Answered: len(result.Model.Citations) > 0,
	}
	return r.Writer.EditAndApply(ctx, investigation, func(s *v1alpha1.InvestigationStatus) {
		s.Subject = new(lifecycle.SubjectOf(investigation))
		report.Summarize(s, &shown)
		showProgress(s, outcome.Run)
	}, ended)
}
