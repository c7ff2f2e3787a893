package followup

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/status"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/recovery"
)

// maxProposals stops a target that keeps changing from getting plans without end.
const maxProposals = 10

// checkRecovery runs the checks once, and says when to run them next.
func (r *Reconciler) checkRecovery(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	current *v1alpha1.RemediationPlan,
) (time.Duration, error) {
	fixPlan, err := r.fixPlan(ctx, investigation, current)
	if err != nil {
		return 0, err
	}
	fix, needsNewPlan, checkedAt := fixOf(investigation, fixPlan), outdated(investigation, current), r.Clock.Now()
	var listenedSince time.Time
	if mayRest(investigation, checkedAt) {
		listenedSince = r.pulse.listen(ctx, investigation.Namespace)
	}
	notBefore := listenedSince
	// A read that is older than the fix will not do, nor an earlier one if a plan may come of it.
	if needsNewPlan || time.Since(fix.At) < status.MinRecheck {
		notBefore = time.Now()
	}
	found, err := r.read(ctx, investigation, notBefore)
	var checks *v1alpha1.Recovery
	switch {
	case err != nil:
		checks = recovery.Unreadable(redact.Text(err.Error()), checkedAt)
	case needsNewPlan && found.Result.Outcome == v1alpha1.OutcomeDiagnosed:
		found.FlagInstructions()
		return status.MinRecheck, r.Recorder.Record(ctx, investigation, found)
	case causeReplaced(investigation, current, found.Result):
		return 0, r.reopen(ctx, investigation, current, "The first cause is gone, and the evidence now shows another.")
	default:
		if why := r.whyReopen(ctx, investigation, found); why != "" {
			return 0, r.Writer.Apply(ctx, investigation, lifecycle.Reopened{Why: why})
		}
		checks = r.observe(investigation, found, fix).Assess(r.Clock.Now())
		// The checks count as of the read.
		checkedAt = r.Clock.Now().Add(-time.Since(found.CapturedAt))
	}
	verdict := r.Rules.Judge(checks, fix, checkedAt)
	switch {
	case verdict.Reason == v1alpha1.ReasonRecoveryFailed && fix.Failure == "" && err == nil &&
		causeMoved(investigation, found.Result):
		// Undoing the fix would only add the old fault to the new one.
		return 0, r.reopen(ctx, investigation, current,
			"The first cause is gone, and the subject now suffers from one elsewhere.")
	case verdict.State == metav1.ConditionTrue && r.Rules.Watch > 0:
		verdict.Again = r.Rules.NextWatch(r.Clock.Now())
	case verdict.Again == 0 && !verdict.Ends() && leaderIsMending(investigation):
		verdict.Again = 2 * status.MinRecheck
	case verdict.Again == 0 && !verdict.Ends():
		if verdict.Again = status.RecheckAfter(r.Clock.Since(lastTurn(investigation))); err == nil {
			verdict.Again = r.restOrRecheck(r.observe(investigation, found, fix), verdict.Again, listenedSince)
		}
	}
	return verdict.Again, r.storeVerdict(ctx, investigation, current, fixPlan, checks, verdict)
}

// read diagnoses afresh. A recent read for another Investigation will do, unless someone waits for the checks.
func (r *Reconciler) read(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	notBefore time.Time,
) (*reads.Diagnosis, error) {
	notBefore = evidence.Latest(notBefore, time.Now().Add(-status.MinRecheck))
	if lifecycle.CheckRequested(investigation) {
		notBefore = time.Now()
	}
	return r.Reader.Recheck(ctx, investigation, recovery.Request(investigation, r.Queries), notBefore)
}

func (r *Reconciler) observe(
	investigation *v1alpha1.Investigation,
	found *reads.Diagnosis,
	fix recovery.Fix,
) recovery.Observation {
	return recovery.Observation{
		Investigation: investigation, Graph: found.Graph, Diagnosis: found.Result, Queries: r.Queries, Merged: fix.Merged,
	}
}

func leadersFix(investigation *v1alpha1.Investigation) v1alpha1.FixProgress {
	return ptr.Deref(investigation.Status.Leader, v1alpha1.Leader{}).Fix
}

// leaderIsMending reports whether a follower's recovery is to be expected at any moment.
func leaderIsMending(investigation *v1alpha1.Investigation) bool {
	return leadersFix(investigation) == v1alpha1.FixApplied || leadersFix(investigation) == v1alpha1.FixRecovered
}

// lastTurn is when something last happened to the incident. The checks slow down from then on.
func lastTurn(investigation *v1alpha1.Investigation) time.Time {
	if history := investigation.Status.History; len(history) > 0 {
		return history[len(history)-1].At.Time
	}
	return investigation.Status.FinishedAt.Time
}

// storeVerdict withdraws a plan that the incident's end has made needless, and proposes to undo a fix that failed.
func (r *Reconciler) storeVerdict(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	current, fixPlan *v1alpha1.RemediationPlan,
	checks *v1alpha1.Recovery,
	verdict recovery.Verdict,
) error {
	checked := lifecycle.RecoveryChecked{
		Checks: checks, Status: verdict.State, Reason: verdict.Reason, Message: verdict.Message, Watch: r.Rules.Watch,
		FixFailed: verdict.Reason == v1alpha1.ReasonRecoveryFailed && fixPlan.Spec.Undoes == "",
	}
	var err error
	switch {
	case verdict.Ends() && !lifecycle.UndoRequested(investigation, current):
		checked.PlanWithdrawn, err = r.Plans.Withdraw(ctx, current)
		if checked.PlanWithdrawn && fixPlan != current {
			checked.Fix = fixPlan
		}
	case checked.FixFailed && fixPlan == current && worthUndoing(current, checks):
		checked.Undo, err = r.Plans.Create(ctx, investigation, plan.Undo(current))
	}
	if err != nil {
		return err
	}
	return r.Writer.Apply(ctx, investigation, checked)
}

// worthUndoing is false for a fix that cured its subject, or whose effect could not be read, unless it did harm.
func worthUndoing(fix *v1alpha1.RemediationPlan, checks *v1alpha1.Recovery) bool {
	return recovery.FixOf(fix).Failure != "" || recovery.SubjectUnwell(checks)
}

// outdated reports whether the plan became void because its target changed, and may be replaced.
func outdated(investigation *v1alpha1.Investigation, current *v1alpha1.RemediationPlan) bool {
	stopped := investigation.Status.Phase == v1alpha1.PhaseFailed
	if current == nil || stopped || investigation.Status.Proposals >= maxProposals ||
		lifecycle.UndoRequested(investigation, current) {
		return false
	}
	void := approval.Void(current)
	return void != nil && void.Reason == v1alpha1.ReasonTargetChanged
}
