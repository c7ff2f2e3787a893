package investigator

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/controller/status"
	"inquest.dev/inquest/internal/recovery"
	"inquest.dev/inquest/internal/redact"
	"inquest.dev/inquest/internal/report"
)

// maxProposals stops a target that keeps changing from getting plans without end.
const maxProposals = 10

func needsFollowUp(investigation *v1alpha1.Investigation) bool {
	s := &investigation.Status
	recovered := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionRecovered)
	return s.Phase.Final() && recovered != nil && (recovered.Status != metav1.ConditionTrue || s.Postmortem == "")
}

// followUp watches a diagnosed fault until it is gone, whoever mends it, and then writes it up.
func (r *Investigator) followUp(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	if !meta.IsStatusConditionTrue(investigation.Status.Conditions, v1alpha1.ConditionRecovered) {
		again, err := r.verify(ctx, investigation)
		if err != nil || again > 0 {
			return again, err
		}
	}
	return 0, r.writePostmortem(ctx, investigation)
}

// verify takes one look, and says when to take the next: never, once the subject has recovered.
func (r *Investigator) verify(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	plan, err := r.currentPlan(ctx, investigation)
	if err != nil {
		return 0, err
	}
	if err := r.save(ctx, investigation, func(*v1alpha1.InvestigationStatus) { reflectPlan(investigation, plan) }); err != nil {
		return 0, err
	}
	// The evidence that the diagnosis has just read needs no second reading.
	if wait := status.Patience(0) - r.Clock.Since(investigation.Status.FinishedAt.Time); wait > 0 && changedAt(plan).IsZero() {
		return wait, nil
	}

	var checks *v1alpha1.Recovery
	found, err := r.examine(ctx, investigation, investigation.Spec)
	if err != nil {
		checks = recovery.Unreadable(redact.Text(err.Error()))
	} else if outdated(investigation, plan) && found.result.Outcome == v1alpha1.OutcomeDiagnosed {
		return status.Patience(0), r.conclude(ctx, investigation, found)
	} else {
		checks = recovery.Observation{Investigation: investigation, Bundle: found.bundle, Diagnosis: found.result}.Assess(r.Clock.Now())
	}
	if recovery.Held(checks, r.Clock.Now(), r.Hold) {
		withdrawn, err := r.withdraw(ctx, plan)
		if err != nil {
			return 0, err
		}
		if withdrawn {
			plan = nil
		}
	}
	var again time.Duration
	err = r.save(ctx, investigation, func(s *v1alpha1.InvestigationStatus) {
		s.Recovery = checks
		reflectPlan(investigation, plan)
		again = r.judgeRecovery(investigation, plan)
	})
	return again, err
}

// outdated reports whether the plan became void because its target changed, and may be replaced.
func outdated(investigation *v1alpha1.Investigation, plan *v1alpha1.RemediationPlan) bool {
	if plan == nil || investigation.Status.Proposals >= maxProposals {
		return false
	}
	void := approval.Void(plan)
	return void != nil && void.Reason == v1alpha1.ReasonTargetChanged
}

// changedAt is when the plan's last change was made, or zero.
func changedAt(plan *v1alpha1.RemediationPlan) time.Time {
	var at time.Time
	if plan != nil {
		for _, step := range plan.Status.Steps {
			if receipt := step.Receipt; receipt != nil && receipt.Result == v1alpha1.StepApplied && receipt.FinishedAt != nil {
				at = receipt.FinishedAt.Time
			}
		}
	}
	return at
}

// judgeRecovery sets Recovered from the latest checks, and says when to look again.
func (r *Investigator) judgeRecovery(investigation *v1alpha1.Investigation, plan *v1alpha1.RemediationPlan) time.Duration {
	s, now, changed := &investigation.Status, r.Clock.Now(), changedAt(plan)
	set := func(state metav1.ConditionStatus, reason, format string, args ...any) {
		setCondition(investigation, v1alpha1.ConditionRecovered, state, reason, fmt.Sprintf(format, args...))
	}
	closely := min(max(r.Hold/6, time.Second), 10*time.Second)
	failing := recovery.Failing(s.Recovery)
	switch {
	case recovery.Held(s.Recovery, now, r.Hold):
		set(metav1.ConditionTrue, v1alpha1.ReasonChecksPassed, "Every check passed for %s.", r.Hold)
		return 0
	case failing == nil:
		set(metav1.ConditionUnknown, v1alpha1.ReasonVerifying, "Every check passes, and must go on passing for %s.", r.Hold)
		return min(closely, s.Recovery.PassingSince.Add(r.Hold).Sub(now))
	case changed.IsZero():
		set(metav1.ConditionFalse, v1alpha1.ReasonUnresolved, "%s: %s", failing.Name, failing.Message)
		return status.Patience(now.Sub(s.FinishedAt.Time))
	case now.Sub(changed) < r.Timeout:
		set(metav1.ConditionUnknown, v1alpha1.ReasonVerifying, "%s: %s", failing.Name, failing.Message)
		return min(closely, 2*time.Second+now.Sub(changed)/10)
	}
	s.Phase = v1alpha1.PhaseEscalated
	s.Summary = fmt.Sprintf("The approved change did not bring recovery within %s. %s", r.Timeout, failing.Message)
	set(metav1.ConditionFalse, v1alpha1.ReasonRecoveryFailed, "%s: %s", failing.Name, failing.Message)
	return status.Patience(now.Sub(changed))
}

func (r *Investigator) writePostmortem(ctx context.Context, investigation *v1alpha1.Investigation) error {
	plans, err := r.allPlans(ctx, investigation)
	if err != nil {
		return err
	}
	// It has no owner, so that it outlives the Investigation, and its name may be taken by an earlier one's.
	postmortem := &v1alpha1.Postmortem{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: investigation.Namespace, Name: investigation.Name,
			Labels: map[string]string{v1alpha1.LabelInvestigationUID: string(investigation.UID)},
		},
		Spec: report.Postmortem(investigation, plans),
	}
	var earlier v1alpha1.Postmortem
	err = r.Client.Get(ctx, client.ObjectKeyFromObject(postmortem), &earlier)
	if err == nil && earlier.Labels[v1alpha1.LabelInvestigationUID] != string(investigation.UID) {
		postmortem.Name = suffixed(investigation.Name, string(investigation.UID)[:8])
	} else if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	if err := r.Client.Create(ctx, postmortem); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return r.save(ctx, investigation, func(s *v1alpha1.InvestigationStatus) { s.Postmortem = postmortem.Name })
}
