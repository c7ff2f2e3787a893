package evidence

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// PodServes reports whether a pod is ready, and not on its way out.
func PodServes(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
