package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence/collect"
	"inquest.dev/inquest/test/shop"
	"inquest.dev/inquest/test/story"
)

const (
	// bystanders is how many incidents meet the service that hangs.
	bystanders = 16
	// noEffect allows for the noise in one short measurement.
	noEffect = 500 * time.Millisecond
)

// trial is one service's outage, with an operator and namespaces of its own.
type trial struct {
	*cluster
	name    string
	service *standIn
	o       *operator
	made    int
}

// hangs measures the same work before and while each service hangs.
func hangs(c *cluster, _ int) error {
	const destinations = `notifications: [{name: %[1]s, type: slack, urlEnv: HANGING, namespaces: [%[1]s-crowd]},
  {name: other, type: slack, urlEnv: OTHER, namespaces: [%[1]s-1, %[1]s-2]}]`
	told := newStandIn()
	defer told.stop()
	for _, h := range []struct {
		name, settings string
		run            func(*trial) error
	}{
		{"prometheus", "prometheus: {url: %[2]s}", (*trial).source},
		{"loki", "loki: {url: %[2]s}", (*trial).source},
		{"tempo", "tempo: {url: %[2]s}", (*trial).source},
		{"destination", destinations, func(t *trial) error { return t.message(told, "One destination") }},
		{"model", destinations, func(t *trial) error { return t.message(told, "The model") }},
		{"forge", "gitea: {url: %[2]s}\nnamespaces: {%[1]s-crowd: {repositories: [{name: team/deploy}]}}", (*trial).forge},
	} {
		t := &trial{cluster: c, name: h.name, service: newStandIn()}
		c.settings = fmt.Sprintf(h.settings, h.name, t.service.URL)
		env := []string{"HANGING=" + t.service.URL, "OTHER=" + told.URL}
		if h.name == "model" {
			env = append(env, "AGENT_MODEL=any", "AGENT_MODEL_USE=always")
			env = append(env, "OPENAI_API_KEY=key", "OPENAI_BASE_URL="+t.service.URL)
		}
		var err error
		if t.o, err = c.start("serve", env...); err == nil {
			err = h.run(t)
			t.o.stop()
		}
		t.service.stop()
		if err = errors.Join(err, t.clear()); err != nil {
			return fmt.Errorf("%s: %w", h.name, err)
		}
	}
	return nil
}

func (t *trial) clear() error {
	var all v1alpha1.InvestigationList
	err := t.Client.List(t.ctx, &all)
	for i := range all.Items {
		err = errors.Join(err, t.Client.Delete(t.ctx, &all.Items[i]))
	}
	return err
}

// crashLoop makes a namespace with one, and gives what sends its alert.
func (t *trial) crashLoop() (alert func() error, _ error) {
	t.made++
	namespace := fmt.Sprint(t.name, "-", t.made)
	err := shop.Namespace(t.ctx, t.Env, namespace)
	if err == nil {
		_, err = shop.Workload(t.ctx, t.Env, namespace, "web", shop.BadRollout)
	}
	return func() error { return t.o.alert(namespace, []string{"web"}, 1) }, err
}

// crowdIn has the service hang, and opens incidents that need it. It returns once one of them is held up.
func (t *trial) crowdIn(fault shop.Fault) error {
	namespace, names := t.name+"-crowd", make([]string, bystanders)
	err := shop.Namespace(t.ctx, t.Env, namespace)
	for i := 0; err == nil && i < bystanders; i++ {
		names[i] = workloadName(i)
		_, err = shop.Workload(t.ctx, t.Env, namespace, names[i], fault)
	}
	if err != nil {
		return err
	}
	t.service.hangs.Store(true)
	return errors.Join(t.o.alert(namespace, names, 1), t.await(func() bool { return t.service.hung.Load() > 0 }))
}

func (t *trial) await(so func() bool) error {
	return wait.PollUntilContextTimeout(t.ctx, 5*time.Millisecond, patience, true,
		func(context.Context) (bool, error) { return so(), nil })
}

// diagnosis gives the time from a crash loop's alert to its diagnosis. Others may end meanwhile.
func (t *trial) diagnosis(alert func() error) (*v1alpha1.Investigation, time.Duration, error) {
	var list v1alpha1.InvestigationList
	began, namespace := time.Now(), client.InNamespace(fmt.Sprint(t.name, "-", t.made))
	err := errors.Join(alert(), t.await(func() bool {
		return t.Client.List(t.ctx, &list, namespace) == nil && len(list.Items) > 0 && list.Items[0].Status.Cause != ""
	}))
	if err != nil {
		return nil, 0, err
	}
	return &list.Items[0], time.Since(began).Round(10 * time.Millisecond), nil
}

func (t *trial) source() error {
	var took [3]time.Duration
	for round := range took {
		alert, err := t.crashLoop()
		if err == nil && round == 1 {
			// No pod explains their alerts, so they read every source.
			err = t.crowdIn(shop.None)
		}
		if err == nil {
			_, took[round], err = t.diagnosis(alert)
		}
		if err != nil {
			return err
		}
	}
	row(fmt.Sprintf("The source %s hangs, with %d incidents", t.name, bystanders),
		fmt.Sprintf("a crash loop takes %s, and the next %s, against %s", took[1], took[2], took[0]),
		"one time-out of "+collect.ServiceTimeout.String(),
		took[1] <= took[0]+collect.ServiceTimeout+4*noEffect && took[2] <= took[0]+2*noEffect)
	return nil
}

func (t *trial) message(told *standIn, what string) error {
	var took [2]time.Duration
	for round := range took {
		alert, err := t.crashLoop()
		if err == nil && round == 1 {
			err = t.crowdIn(shop.BadRollout)
			// The rules' work on the crowd is no part of the outage.
			time.Sleep(3 * time.Second)
		}
		before, began := told.calls.Load(), time.Now()
		if err = errors.Join(err, alert(), t.await(func() bool { return told.calls.Load() > before })); err != nil {
			return err
		}
		took[round] = time.Since(began).Round(10 * time.Millisecond)
	}
	row(fmt.Sprintf("%s hangs, with %d incidents", what, bystanders),
		fmt.Sprintf("another's message takes %s, against %s", took[1], took[0]), "no effect", took[1] <= took[0]+noEffect)
	return nil
}

func (t *trial) forge() error {
	var took [2]time.Duration
	for round := range took {
		alert, err := t.crashLoop()
		if err == nil && round == 1 {
			err = t.openPullRequests()
		}
		if err != nil {
			return err
		}
		investigation, _, err := t.diagnosis(alert)
		if err == nil {
			took[round], err = t.approve(investigation)
		}
		if err != nil {
			return err
		}
	}
	row("The forge hangs, with five pull requests open",
		fmt.Sprintf("another namespace's approved fix takes %s, against %s", took[1], took[0]), "no effect",
		took[1] <= took[0]+noEffect)
	return nil
}

// openPullRequests stores plans as the executor leaves them once it has opened one.
func (t *trial) openPullRequests() error {
	namespace := t.name + "-crowd"
	t.service.hangs.Store(true)
	err := shop.Namespace(t.ctx, t.Env, namespace)
	for number := int64(1); err == nil && number <= 5; number++ {
		plan := &v1alpha1.RemediationPlan{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("plan-", number)},
		}
		plan.Spec.Steps = []v1alpha1.Step{{
			ID: "revert", Target: v1alpha1.LocalReference{Kind: "Deployment", Name: "web"},
			Edit: v1alpha1.Edit{Operation: v1alpha1.OperationOpenPullRequest},
			OpenPullRequest: &v1alpha1.OpenPullRequest{
				Repository: "team/deploy", Title: "Revert", RevertCommit: fmt.Sprintf("%040d", number),
			},
		}}
		err = t.Client.Create(t.ctx, plan)
		patch := client.MergeFrom(plan.DeepCopy())
		meta.SetStatusCondition(&plan.Status.Conditions, metav1.Condition{
			Type: v1alpha1.ConditionApprovable, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonAlreadyApplied,
		})
		plan.Status.Steps = []v1alpha1.StepStatus{{ID: "revert", Receipt: &v1alpha1.Receipt{
			Result: v1alpha1.StepApplied, Approvals: []v1alpha1.ApprovalRecord{}, StartedAt: metav1.Now(),
			PullRequest: &v1alpha1.PullRequestStatus{Number: number, URL: t.service.URL, State: v1alpha1.PullRequestOpen},
		}}}
		err = errors.Join(err, t.Client.Status().Patch(t.ctx, plan, patch))
	}
	return errors.Join(err, t.await(func() bool { return t.service.hung.Load() > 0 }))
}

// approve gives the time from an Approval of an Investigation's plan until it is applied.
func (t *trial) approve(investigation *v1alpha1.Investigation) (time.Duration, error) {
	plan := &v1alpha1.RemediationPlan{
		ObjectMeta: metav1.ObjectMeta{Namespace: investigation.Namespace, Name: investigation.Status.Plan},
	}
	self := &authenticationv1.SelfSubjectReview{}
	_, err := t.until(
		plan,
		func() error { return t.Client.Create(t.ctx, self) },
		func() bool { return plan.Status.Digest != "" },
	)
	if err != nil {
		return 0, err
	}
	approval := story.Approval(plan.Name, plan)
	approval.Spec.Approver = self.Status.UserInfo.Username
	return t.until(plan, func() error { return t.Client.Create(t.ctx, approval) },
		func() bool { return meta.IsStatusConditionTrue(plan.Status.Conditions, v1alpha1.ConditionApplied) })
}
