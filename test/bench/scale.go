package main

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/replicas"
	"inquest.dev/inquest/internal/report"
	"inquest.dev/inquest/test/scripted"
)

// restart stores copies of a real Investigation, whose incident is over, and starts the operator on them.
func restart(c *cluster, times int) error {
	const namespaces, idle = 20, 20 * time.Second
	stored := 10000 * times
	past, err := c.pastIncident(namespaces)
	if err != nil {
		return err
	}
	name := past.Name
	if err := c.clone(past, "inquest.dev/investigations", stored, func(i int) {
		past.Namespace, past.Name = shopName(i%namespaces), fmt.Sprint(name, "-", i)
	}); err != nil {
		return err
	}
	// The API server's own cache must have caught up with etcd.
	cached := &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: "0"}}
	for c.Client.Get(c.ctx, client.ObjectKeyFromObject(past), past, cached) != nil && c.ctx.Err() == nil {
		time.Sleep(time.Second)
	}
	before, err := c.writes()
	if err != nil {
		return err
	}
	began := time.Now()
	o, err := c.start("serve")
	if err != nil {
		return err
	}
	took := time.Since(began)
	time.Sleep(idle)
	after, err := c.writes()
	if err != nil {
		return err
	}
	_, diagnosed, err := c.finishing(1, func() error { return o.alert(shopName(1), []string{workloadName(1)}, 1) })
	o.stop()
	row(
		fmt.Sprintf("Restart with %d stored Investigations", stored),
		fmt.Sprintf("ready in %s; %d writes in the next %s; then an alert is diagnosed in %s; %d MiB",
			took.Round(100*time.Millisecond), after-before, idle, diagnosed.Round(100*time.Millisecond), o.peak),
		fmt.Sprintf("%d s, no writes, 512 MiB", 5*times),
		took <= time.Duration(times)*5*time.Second && after == before && o.peak <= 512,
	)
	return err
}

func (c *cluster) pastIncident(namespaces int) (past *v1alpha1.Investigation, err error) {
	if err := c.shops(namespaces, 2, 2); err != nil {
		return nil, err
	}
	o, err := c.start("serve")
	if err != nil {
		return nil, err
	}
	ended, _, err := c.finishing(1, func() error { return o.alert(shopName(0), []string{workloadName(0)}, 1) })
	o.stop()
	if err != nil {
		return nil, err
	}
	for _, past = range ended {
		past.Status.Postmortem, past.Spec.Alerts[0].ResolvedAt = past.Name, new(metav1.Now())
		meta.SetStatusCondition(
			&past.Status.Conditions,
			metav1.Condition{
				Type:   v1alpha1.ConditionRemediated,
				Status: metav1.ConditionTrue,
				Reason: v1alpha1.ReasonApplied,
			},
		)
		meta.SetStatusCondition(
			&past.Status.Conditions,
			metav1.Condition{
				Type:   v1alpha1.ConditionRecovered,
				Status: metav1.ConditionTrue,
				Reason: v1alpha1.ReasonChecksPassed,
			},
		)
		delete(past.Labels, v1alpha1.LabelFiring)
		past.Status.Recorded = report.RecordVersion(past)
	}
	return past, errors.Join(
		c.Client.Delete(c.ctx, past.DeepCopy()),
		c.Client.DeleteAllOf(c.ctx, &v1alpha1.RemediationPlan{}, client.InNamespace(past.Namespace)),
	)
}

// scaleOut gives one investigator, and then three, the same number of questions for a slow model.
func scaleOut(c *cluster, times int) error {
	const thinking = time.Second
	questions := 24 * times
	server := scripted.Start(func(scripted.Request) scripted.Reply {
		time.Sleep(thinking)
		return scripted.Calling("complete_investigation", `{"summary": "It serves.", "confidence": 0.9}`)
	})
	defer server.Close()
	if err := c.shops(1, 1, 0); err != nil {
		return err
	}
	var took [2]time.Duration
	for round, more := range []int{1, 2} {
		for range more {
			if _, err := c.start(
				"investigator",
				"AGENT_MODEL=scripted",
				"OPENAI_BASE_URL="+server.URL+"/v1",
				"OPENAI_API_KEY="+scripted.Key,
				"AGENT_MAX_CONCURRENT_REQUESTS=1",
			); err != nil {
				return err
			}
		}
		time.Sleep(replicas.DefaultHeartbeat)
		var err error
		if _, took[round], err = c.finishing(
			questions,
			func() error { return c.ask(round*questions, questions) },
		); err != nil {
			return err
		}
	}
	if asked := len(server.Requests()); asked != 2*questions {
		return fmt.Errorf("the model was asked %d times for %d questions", asked, 2*questions)
	}
	row(fmt.Sprintf("%d questions for a model that takes %s, on three replicas", questions, thinking),
		fmt.Sprintf("%.2f times as fast as on one", ratio(took[0], took[1])), "at least 2.5",
		ratio(took[0], took[1]) >= 2.5)
	return nil
}

func (c *cluster) ask(first, n int) error {
	return each(n, func(i int) error {
		question := fmt.Sprintf("What became of order %d?", first+i)
		return c.Client.Create(c.ctx, &v1alpha1.Investigation{
			ObjectMeta: metav1.ObjectMeta{Namespace: shopName(0), GenerateName: "question-"},
			Spec:       v1alpha1.InvestigationSpec{Title: question, Question: question},
		})
	})
}
