package remedy

import (
	"context"
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

type setAutoscalerMax struct{ *v1alpha1.SetAutoscalerMax }

func maxOf(target client.Object) *int32 {
	return &target.(*autoscalingv2.HorizontalPodAutoscaler).Spec.MaxReplicas
}

func (setAutoscalerMax) kinds() []string { return []string{kindAutoscaler} }

func (setAutoscalerMax) depends(target client.Object) (string, any) {
	return "spec", target.(*autoscalingv2.HorizontalPodAutoscaler).Spec
}

func (s setAutoscalerMax) apply(_ context.Context, _ client.Reader, target client.Object) error {
	*maxOf(target) = s.MaxReplicas
	return nil
}

func (setAutoscalerMax) inverse(before client.Object) *v1alpha1.Edit {
	return autoscalerMax(*maxOf(before))
}

func autoscalerMax(replicas int32) *v1alpha1.Edit {
	if replicas > 10*maxReplicas {
		return nil
	}
	return &v1alpha1.Edit{Operation: v1alpha1.OperationSetAutoscalerMax, SetAutoscalerMax: &v1alpha1.SetAutoscalerMax{MaxReplicas: replicas}}
}

func proposeAutoscalerMax(c *incident) *suggestion {
	autoscaler := c.autoscaler()
	if c.Cause != diagnose.AutoscalerAtLimit || autoscaler == nil {
		return nil
	}
	now := autoscaler.Spec.MaxReplicas
	edit := autoscalerMax(halfAgain(now))
	if edit == nil {
		return nil
	}
	return &suggestion{
		summary: fmt.Sprintf("Raise the maximum of HorizontalPodAutoscaler/%s from %d to %d", autoscaler.Name, now, halfAgain(now)),
		target:  evidence.RefOf(autoscaler), edit: *edit,
		risk: "More pods cost more, need room on the Nodes and in the quota, and add load on what they call.",
	}
}
