package recovery

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/api/v1alpha1"
)

const rolloutComplete = "RolloutComplete"

// rollout checks what `kubectl rollout status` waits for. It reports false for a subject that has no rollouts.
func (o Observation) rollout() (v1alpha1.RecoveryCheck, bool) {
	var observed bool
	var wanted, updated, present, available int32
	switch w := o.Bundle.Objects.Get(o.subject()).(type) {
	case *appsv1.Deployment:
		observed, wanted = w.Status.ObservedGeneration >= w.Generation, ptr.Deref(w.Spec.Replicas, 1)
		updated, present, available = w.Status.UpdatedReplicas, w.Status.Replicas, w.Status.AvailableReplicas
	case *appsv1.StatefulSet:
		observed, wanted = w.Status.ObservedGeneration >= w.Generation, ptr.Deref(w.Spec.Replicas, 1)
		updated, present, available = w.Status.UpdatedReplicas, w.Status.Replicas, w.Status.AvailableReplicas
		if strategy := w.Spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			updated = present
		} else if strategy.RollingUpdate != nil {
			// Pods below the partition are meant to stay as they are.
			updated = min(present, updated+ptr.Deref(strategy.RollingUpdate.Partition, 0))
		}
	case *appsv1.DaemonSet:
		observed, wanted = w.Status.ObservedGeneration >= w.Generation, w.Status.DesiredNumberScheduled
		updated, present, available = w.Status.UpdatedNumberScheduled, w.Status.CurrentNumberScheduled, w.Status.NumberAvailable
		if w.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			updated = present
		}
	default:
		switch o.subject().Kind {
		case "Deployment", "StatefulSet", "DaemonSet":
			return check(rolloutComplete, false, "%s was not found.", o.subject()), true
		}
		return v1alpha1.RecoveryCheck{}, false
	}
	if !observed {
		return check(rolloutComplete, false, "The controller has not yet seen the latest change."), true
	}
	done := updated >= wanted && present <= updated && available >= updated
	return check(rolloutComplete, done, "%d wanted, %d updated, %d available, %d old.", wanted, updated, available, max(0, present-updated)), true
}
