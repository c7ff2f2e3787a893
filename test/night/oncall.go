package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/test/story"
)

const (
	// answerWithin allows for the slowest alert, and the diagnosis.
	answerWithin = 2 * time.Minute
	// secondThoughts is how long the person on call waits for an unsure answer to improve.
	secondThoughts = 12 * time.Second
	// replanWithin allows for the executor to see that a plan is void, and for a new diagnosis.
	replanWithin = 45 * time.Second
	// margin makes a wait outlast the allowance that the judge measures by it.
	margin = 3 * time.Second
)

// strikes brings faults about.
func strikes(faults ...fault) step {
	return func(ctx context.Context, n *night) error {
		for _, f := range faults {
			n.note(func(r *record) { r.faults = append(r.faults, f) })
			if err := f.strike(ctx, n); err != nil {
				return err
			}
		}
		return nil
	}
}

// breaks brings faults about, and waits until each workload that they page has an answer.
func breaks(faults ...fault) step {
	steps := []step{strikes(faults...)}
	for _, f := range faults {
		if f.pages == nil {
			f.pages = []name{f.in}
		}
		for _, workload := range f.pages {
			steps = append(steps, answerComes(workload, ""))
		}
	}
	return inTurn(append(steps, answerSettles)...)
}

// alertComes waits until the answer for a workload has taken in an alert of that name.
func alertComes(workload name, alert string) step {
	return inTurn(answerComes(workload, alert), answerSettles)
}

// answerComes looks at all that has happened since the night's last change: a fault may have healed meanwhile.
func answerComes(workload name, alert string) step {
	return func(ctx context.Context, n *night) error {
		silence := failure{unanswered, workload, "no Investigation has an alert about it"}
		answers := func(m moment) bool {
			for id, c := range m.claims {
				if c.target == workload && len(c.firing) > 0 && (alert == "" || slices.Contains(c.firing, alert)) {
					silence = failure{unanswered, id, "it has not diagnosed its latest alerts"}
					if c.current && !n.soFar().stale(id, c) {
						return true
					}
				}
			}
			return false
		}
		if !n.await(ctx, answerWithin, func(moment) bool { return slices.ContainsFunc(n.soFar().latest(), answers) }) {
			n.fail(ctx, silence)
		}
		return ctx.Err()
	}
}

func answerSettles(ctx context.Context, n *night) error {
	n.await(ctx, secondThoughts, func(m moment) bool { return n.soFar().right() || m.allWell() })
	return ctx.Err()
}

func allIsWell(ctx context.Context, n *night) error { return n.awaitWell(ctx) }

// timePasses is for a stretch in which the point is that nobody does anything.
func timePasses(span time.Duration) step {
	return func(ctx context.Context, n *night) error {
		n.await(ctx, span, func(moment) bool { return false })
		return ctx.Err()
	}
}

// isResolved approves every plan, mends by hand what they do not cure, and waits for the Investigations to close.
func isResolved(ctx context.Context, n *night) error {
	approved, err := n.approveAll(ctx)
	if err != nil {
		return err
	}
	if n.now().allWell() {
		n.result.cured = n.result.cured || approved
		// Inquest must see for itself that it is over, before anything more is done.
		if err := n.awaitClosed(ctx); err != nil {
			return err
		}
	} else if err := inTurn(changesAreCured, change(takeBackPlans))(ctx, n); err != nil {
		return err
	}
	for _, f := range n.soFar().faults {
		if err := f.mend(ctx, n); err != nil {
			return err
		}
	}
	return n.awaitClosed(ctx)
}

// changesAreCured expects that no fault which a change brought has outlasted the plans, unless its fix was undone.
func changesAreCured(ctx context.Context, n *night) error {
	r := n.soFar()
	undone := slices.ContainsFunc(r.approvals, func(a approval) bool { return a.undoes })
	for _, f := range r.faults {
		if (f.rolledOut || f.edited) && !undone && lists.Overlap(append(slices.Clone(f.pages), f.in), n.now().unwell) {
			n.fail(ctx, failure{lostFix, f.in, "a change brought the fault, and no plan has cured it"})
		}
	}
	return ctx.Err()
}

// takeBackPlans gives each Deployment that a plan changed the pods that it had before the incident.
// A plan that did not cure may have done harm, which no fault's mend would undo.
func takeBackPlans(ctx context.Context, n *night) error {
	for _, d := range n.before.Items {
		changed := slices.ContainsFunc(n.soFar().approvals, func(a approval) bool {
			return a.investigation.namespace() == d.Namespace &&
				slices.ContainsFunc(a.steps, func(s v1alpha1.Step) bool { return s.Target.Name == d.Name })
		})
		if changed {
			var current appsv1.Deployment
			if err := n.lab.Get(ctx, client.ObjectKeyFromObject(&d), &current); err != nil {
				return err
			}
			// With no version, a write by the Deployment's controller is no conflict.
			current.ResourceVersion, current.Spec = "", d.Spec
			if err := n.lab.Update(ctx, &current); err != nil {
				return err
			}
		}
	}
	return nil
}

// approveAll goes on until all is well, or no plan is left that could make it so. It reports whether there was any.
func (n *night) approveAll(ctx context.Context) (approved bool, err error) {
	// A plan is stored a moment after its diagnosis.
	deadline := time.Now().Add(margin)
	for !n.now().allWell() && time.Now().Before(deadline) && ctx.Err() == nil {
		for id, c := range n.now().claims {
			if !c.plans {
				continue
			}
			if applied, err := n.approve(ctx, id); err != nil {
				return approved, err
			} else if applied {
				approved, deadline = true, time.Now().Add(cureWithin+margin)
			}
		}
		n.await(ctx, tick, moment.allWell)
	}
	return approved, ctx.Err()
}

// planOf gives an Investigation's plan if it can be approved, and else nil.
func (n *night) planOf(ctx context.Context, id name) *v1alpha1.RemediationPlan {
	var (
		investigation v1alpha1.Investigation
		plan          v1alpha1.RemediationPlan
	)
	if n.lab.Get(ctx, keyOf(id), &investigation) != nil || investigation.Status.Plan == "" ||
		n.lab.Get(ctx, keyOf(nameOf(id.namespace(), investigation.Status.Plan)), &plan) != nil ||
		!meta.IsStatusConditionTrue(plan.Status.Conditions, v1alpha1.ConditionApprovable) {
		return nil
	}
	return &plan
}

// approve approves an Investigation's plan without reading it, and reports whether the executor applied it.
func (n *night) approve(ctx context.Context, id name) (bool, error) {
	plan := n.planOf(ctx, id)
	if plan == nil || n.approved[plan.UID] {
		return false, nil
	}
	n.approved[plan.UID] = true
	a := approval{at: time.Now(), investigation: id, steps: plan.Spec.Steps, undoes: plan.Spec.Undoes != ""}
	applied, err := n.lab.Approve(ctx, story.Approval(plan.Name, plan))
	if err != nil {
		return false, err
	}
	n.log("%s: approved %q: %s", id, plan.Spec.Summary, applied.Reason)
	if applied.Reason != v1alpha1.ReasonApplied {
		return false, nil
	}
	n.note(func(r *record) { r.approvals = append(r.approvals, a) })
	return true, nil
}

// planIsReplaced changes a workload's template under its plan, and expects a new plan.
// They are told apart by UID, since both may be made within one second.
func planIsReplaced(workload name, changeTemplate step) step {
	return func(ctx context.Context, n *night) error {
		stale := n.awaitPlan(ctx, workload, "", "there is no plan, back to the revision that worked")
		if err := changeTemplate(ctx, n); err != nil {
			return err
		}
		n.awaitPlan(ctx, workload, stale, "there is no fresh plan, back to the revision that worked")
		return ctx.Err()
	}
}

// awaitPlan waits until a workload has a plan other than the stale one, and fails with the complaint if none comes.
func (n *night) awaitPlan(ctx context.Context, workload name, stale types.UID, complaint string) (found types.UID) {
	investigation := workload
	planned := n.await(ctx, replanWithin, func(m moment) bool {
		for id, c := range m.claims {
			if c.target != workload || c.closed {
				continue
			}
			investigation = id
			if plan := n.planOf(ctx, id); plan != nil && plan.UID != stale {
				found = plan.UID
				return true
			}
		}
		return false
	})
	if !planned {
		n.fail(ctx, failure{lostFix, investigation, complaint})
	}
	return found
}

// undoes asks for the undo of the fix that was applied to a workload, if one was, and approves it.
func undoes(workload name) step {
	return func(ctx context.Context, n *night) error {
		approvals := n.soFar().approvals
		if len(approvals) == 0 {
			return nil
		}
		a := approvals[0]
		var investigation v1alpha1.Investigation
		if err := n.lab.Get(ctx, keyOf(a.investigation), &investigation); err != nil {
			return err
		}
		request := kubectl(workload, "patch", "investigation", investigation.Name, "--type=merge",
			"--patch", "spec: {undoPlan: "+investigation.Status.Plan+"}")
		if err := request(ctx, n); err != nil {
			return err
		}
		if !n.await(ctx, correctWithin, func(moment) bool { return n.planOf(ctx, a.investigation) != nil }) {
			n.fail(ctx, failure{unanswered, a.investigation, "no undo is offered"})
			return nil
		}
		if _, err := n.approve(ctx, a.investigation); err != nil {
			return err
		}
		// That the fault returns is the person's wish, and no harm by the plan.
		return change(answerComes(workload, ""))(ctx, n)
	}
}

// recoveryIsWithdrawn leaves a fault in place until nothing that recovered in this incident still says so.
func recoveryIsWithdrawn(ctx context.Context, n *night) error {
	before := n.soFar().moments[0]
	n.await(ctx, correctWithin+margin, func(m moment) bool {
		for id, c := range m.claims {
			if c.recovered && !before.claims[id].recovered {
				return false
			}
		}
		return true
	})
	return ctx.Err()
}

// awaitWell fails if the system does not become well, since no later incident could then be judged.
func (n *night) awaitWell(ctx context.Context) error {
	// A change takes a moment to show.
	const settled = 2 * time.Second
	began := time.Now()
	well := n.await(ctx, story.Patience, func(m moment) bool {
		r := n.soFar()
		return m.at.Sub(began) >= settled && r.held(len(r.moments)-1, settled, moment.allWell)
	})
	if !well {
		return fmt.Errorf("these do not become well: %v", n.now().unwell)
	}
	return nil
}

// awaitClosed waits until all is well and quiet, and then for as long as the judge lets an Investigation stay open.
func (n *night) awaitClosed(ctx context.Context) error {
	if err := n.awaitWell(ctx); err != nil {
		return err
	}
	over := n.await(ctx, story.Patience, func(m moment) bool {
		r := n.soFar()
		open := false
		for id, c := range m.claims {
			open = open || len(c.firing) > 0 || !c.closed && !r.inherited(id)
		}
		return m.quiet() && !open || r.held(len(r.moments)-1, closeWithin+margin, moment.quiet)
	})
	if !over {
		return fmt.Errorf("it does not become quiet: %v are unwell, and %v fire", n.now().unwell, n.now().alerts)
	}
	return nil
}
