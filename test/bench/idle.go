package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/status"
)

// idle has incidents wait for a person, each in a namespace of its own, and counts what that costs.
func idle(c *cluster, times int) error {
	const window = time.Minute
	incidents, prometheus := 200*times, newStandIn()
	defer prometheus.stop()
	c.settings = "prometheus: {url: " + prometheus.URL + "}"
	if err := c.shops(incidents, 1, 1); err != nil {
		return err
	}
	o, err := c.start("serve")
	if err != nil {
		return err
	}
	defer o.stop()
	ended, _, err := c.finishing(incidents, func() error {
		return each(incidents, func(i int) error { return o.alert(shopName(i), []string{workloadName(0)}, 1) })
	})
	if err != nil {
		return err
	}
	var some *v1alpha1.Investigation
	for _, some = range ended {
		if _, err := c.until(some, nothing, func() bool { return some.Status.Recovery != nil }); err != nil {
			return err
		}
	}
	// One check of each comes about every ten minutes, and so seldom falls in the window. It is counted apart.
	cost := func(do func() error) (requests, queries float64, err error) {
		before, err := c.requests("")
		asked := prometheus.calls.Load()
		err = errors.Join(err, do())
		after, unread := c.requests("")
		return float64(after - before), float64(prometheus.calls.Load() - asked), errors.Join(err, unread)
	}
	// The first checks, and the journal's baselines, are no part of the wait.
	time.Sleep(6 * status.MinRecheck)
	requests, queries, err := cost(func() error { time.Sleep(window); return nil })
	if err != nil {
		return err
	}
	ofCheck, queriesOfCheck, err := cost(func() error { return c.check(some) })
	if err != nil {
		return err
	}
	checks := float64(incidents) * ratio(window, status.MaxRecheck)
	requests, queries = requests+checks*ofCheck, queries+checks*queriesOfCheck
	noticed, err := c.until(some, func() error { return c.mend(some.Namespace) }, func() bool {
		return slices.ContainsFunc(some.Status.Recovery.Checks,
			func(check v1alpha1.RecoveryCheck) bool { return check.Name == "PodsReady" && check.Passed })
	})
	row(fmt.Sprintf("%d incidents wait for a person, and nothing changes", incidents),
		fmt.Sprintf("%.0f API requests and %.0f Prometheus queries a minute; a fix by hand is noticed in %s",
			requests, queries, noticed),
		fmt.Sprintf("%d and %d; 30 s", 1250*times, 450*times),
		requests <= float64(1250*times) && queries <= float64(450*times) && noticed <= 30*time.Second)
	return err
}

// check has the recovery checks run once. It waits without asking, which would be counted.
func (c *cluster) check(investigation *v1alpha1.Investigation) error {
	patch := client.MergeFrom(investigation.DeepCopy())
	metav1.SetMetaDataAnnotation(&investigation.ObjectMeta, v1alpha1.AnnotationCheckRequest, "bench")
	if err := c.Client.Patch(c.ctx, investigation, patch); err != nil {
		return err
	}
	time.Sleep(2 * time.Second)
	err := c.Client.Get(c.ctx, client.ObjectKeyFromObject(investigation), investigation)
	if err == nil && investigation.Status.AnsweredCheckRequest == "" {
		return errors.New("the checks did not run")
	}
	return err
}

// mend makes a namespace's pods ready, as a fix outside the cluster would.
func (c *cluster) mend(namespace string) error {
	var pods corev1.PodList
	err := c.Client.List(c.ctx, &pods, client.InNamespace(namespace))
	for i := 0; err == nil && i < len(pods.Items); i++ {
		pod := &pods.Items[i]
		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		container := &pod.Status.ContainerStatuses[0]
		container.Ready = true
		container.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
		err = c.Client.Status().Update(c.ctx, pod)
	}
	return err
}
