package remedy

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

// maxReplicas is the API's bound on a Scale.
const maxReplicas = 1000

type scale struct{ *v1alpha1.Scale }

func (scale) kinds() []string { return []string{kindDeployment, kindStatefulSet} }

func (scale) depends(target client.Object) (string, any) {
	return "replica count", *workloadOf(target).replicas
}

func (s scale) apply(_ context.Context, _ client.Reader, target client.Object) error {
	w := workloadOf(target)
	if set, ok := target.(*appsv1.StatefulSet); ok && s.Replicas < *w.replicas && set.Spec.PersistentVolumeClaimRetentionPolicy != nil &&
		set.Spec.PersistentVolumeClaimRetentionPolicy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		return refuse("scaling %s down would delete its volume claims", set.Name)
	}
	*w.replicas = s.Replicas
	return nil
}

func (scale) inverse(before client.Object) *v1alpha1.Edit {
	replicas := *workloadOf(before).replicas
	if replicas > maxReplicas {
		return nil
	}
	return &v1alpha1.Edit{Operation: v1alpha1.OperationScale, Scale: &v1alpha1.Scale{Replicas: replicas}}
}

// proposeScale brings back a workload that was scaled away, or adds replicas under load where no autoscaler would.
func proposeScale(c *incident) *suggestion {
	if c.workload.replicas == nil {
		return nil
	}
	now, wanted := *c.workload.replicas, int32(0)
	risk := "The new pods need room on the Nodes and in the quota, and add load on what they call."
	switch {
	case c.Cause == diagnose.ScaledToZero && now == 0:
		wanted = c.formerSize()
		risk = "It may have been stopped on purpose, for maintenance or to end some harm: ask first. " + risk
	case (c.Cause == diagnose.LoadSpike || c.Cause == diagnose.CPUSaturation) && c.autoscaler() == nil && c.Subject.Kind == kindDeployment:
		wanted = halfAgain(now)
	}
	if wanted <= now || wanted > maxReplicas {
		return nil
	}
	return c.scaling(wanted, risk)
}

// proposeScaleBack undoes a scaling that the fault began with, unless an autoscaler would only repeat it.
func proposeScaleBack(c *incident) *suggestion {
	if before := c.sizeBeforeScaling(); before > 0 && c.workload.replicas != nil && c.autoscaler() == nil {
		return c.scaling(before, "The size may have been changed for a reason, such as load, that still holds.")
	}
	return nil
}

func (c *incident) scaling(replicas int32, risk string) *suggestion {
	return &suggestion{
		summary: fmt.Sprintf("Scale %s from %d to %d replicas", c.culprit, *c.workload.replicas, replicas), target: c.culprit, risk: risk,
		edit: v1alpha1.Edit{Operation: v1alpha1.OperationScale, Scale: &v1alpha1.Scale{Replicas: replicas}},
	}
}

// sizeBeforeScaling is zero unless the fault began with a scaling.
func (c *incident) sizeBeforeScaling() int32 {
	if c.change == nil || c.change.Type != evidence.ChangeScale || len(c.change.Fields) == 0 {
		return 0
	}
	before, err := strconv.ParseInt(c.change.Fields[0].Before, 10, 32)
	if err != nil {
		// Kubernetes keeps no record of a StatefulSet's earlier size. The pods that it had before still serve.
		for _, pod := range c.bundle.Objects.Pods {
			if c.bundle.Objects.WorkloadOf(pod) == c.culprit && evidence.PodServes(pod) {
				before++
			}
		}
	}
	return int32(min(before, maxReplicas))
}

// formerSize is the best account of how many replicas there were: the scaling itself, the applied manifest, or the autoscaler's minimum.
func (c *incident) formerSize() int32 {
	if before := c.sizeBeforeScaling(); before > 0 {
		return before
	}
	var applied appsv1.Deployment
	if lastApplied(c.workload, &applied) && ptr.Deref(applied.Spec.Replicas, 0) > 0 {
		return *applied.Spec.Replicas
	}
	if autoscaler := c.autoscaler(); autoscaler != nil {
		return max(1, ptr.Deref(autoscaler.Spec.MinReplicas, 1))
	}
	return 1
}

func halfAgain(replicas int32) int32 { return replicas + (replicas+1)/2 }

func (c *incident) autoscaler() *autoscalingv2.HorizontalPodAutoscaler {
	all := c.bundle.Objects.Autoscalers
	i := slices.IndexFunc(all, func(a *autoscalingv2.HorizontalPodAutoscaler) bool {
		return evidence.Ref{Kind: a.Spec.ScaleTargetRef.Kind, Namespace: a.Namespace, Name: a.Spec.ScaleTargetRef.Name} == c.culprit
	})
	if i < 0 {
		return nil
	}
	return all[i]
}
