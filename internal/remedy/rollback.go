package remedy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

// rollback puts back a template from the target's own history, so it can bring in nothing new.
type rollback struct {
	templateEdit
	*v1alpha1.Rollback
}

func (r rollback) apply(ctx context.Context, reader client.Reader, target client.Object) error {
	w := workloadOf(target)
	if templateDigest(w.template) == r.TemplateDigest {
		return nil
	}
	revisions, err := history(ctx, reader, w)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(revisions, func(old revision) bool { return templateDigest(old.template) == r.TemplateDigest })
	if i < 0 {
		return refuse("no revision of %s has the pinned template", w.GetName())
	}
	*w.template = *revisions[i].template
	// Left as it is, the note on the bad change would be copied onto the good revision.
	annotations := w.GetAnnotations()
	delete(annotations, changeCauseAnnotation)
	if cause := revisions[i].changeCause; cause != "" {
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[changeCauseAnnotation] = cause
	}
	w.SetAnnotations(annotations)
	return nil
}

// proposeRollback undoes the rollout that introduced the fault.
func proposeRollback(c *incident) *suggestion {
	good := c.lastWorking(c.revisions)
	if !c.beganWithRollout() || good == nil {
		return nil
	}
	return &suggestion{
		summary: fmt.Sprintf("Roll %s back to revision %d", c.culprit, good.number), target: c.culprit,
		edit: v1alpha1.Edit{Operation: v1alpha1.OperationRollback, Rollback: &v1alpha1.Rollback{Revision: good.number, TemplateDigest: templateDigest(good.template)}},
		risk: "Every later change to the template is undone. ConfigMaps, Secrets and stored data stay as they are, so the older version must still work with them. " + podsReplaced,
	}
}

// beganWithRollout sets aside a rollout that merely came at the same time as a fault that no template can have caused.
func (c *incident) beganWithRollout() bool {
	if c.change == nil || c.change.Type != evidence.ChangeRollout {
		return false
	}
	switch c.Cause {
	case diagnose.ScaledToZero, diagnose.NodesCordoned, diagnose.AutoscalerAtLimit:
		return false
	case diagnose.ServiceSelectorMismatch, diagnose.ServicePortMismatch, diagnose.ServiceProtocolMismatch:
		return slices.ContainsFunc(c.change.Fields, func(field v1alpha1.FieldChange) bool {
			return strings.HasPrefix(field.Path, "metadata.labels.") || strings.Contains(field.Path, ".ports[")
		})
	}
	return true
}

// lastWorking picks the revision to go back to. The previous one may be the same template
// restarted, or an earlier failure, so one that still serves is taken first.
func (c *incident) lastWorking(revisions []revision) *revision {
	var untried *revision
	for i := range revisions {
		old := &revisions[i]
		if sameButForRestart(old.template, c.workload.template) || c.sharesFault(old.template) {
			continue
		}
		if c.serves(old) {
			return old
		}
		if untried == nil && !c.failedBefore(old) {
			untried = old
		}
	}
	return untried
}

func sameButForRestart(a, b *corev1.PodTemplateSpec) bool {
	a, b = a.DeepCopy(), b.DeepCopy()
	delete(a.Annotations, restartAnnotation)
	delete(b.Annotations, restartAnnotation)
	return equality.Semantic.DeepEqual(a, b)
}

// sharesFault reports whether an older template has the very setting that the diagnosis blames.
func (c *incident) sharesFault(template *corev1.PodTemplateSpec) bool {
	old, now := containerOf(template, c.Container), containerOf(c.workload.template, c.Container)
	if old == nil || now == nil {
		return false
	}
	switch c.Cause {
	case diagnose.ImageNotFound, diagnose.ImageWrongArchitecture:
		return old.Image == now.Image
	case diagnose.OutOfMemory:
		limit := old.Resources.Limits.Memory()
		return old.Image == now.Image && !limit.IsZero() && limit.Cmp(*now.Resources.Limits.Memory()) <= 0 &&
			equality.Semantic.DeepEqual([]any{old.Env, old.Command, old.Args}, []any{now.Env, now.Command, now.Args})
	}
	return false
}

func (c *incident) serves(old *revision) bool {
	if set, ok := c.workload.Object.(*appsv1.StatefulSet); ok && set.Status.CurrentRevision == old.name {
		return true
	}
	return slices.ContainsFunc(c.bundle.Objects.Pods, func(pod *corev1.Pod) bool {
		return pod.Namespace == c.namespace && runs(pod, old) && evidence.PodServes(pod)
	})
}

func runs(pod *corev1.Pod, old *revision) bool {
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Name == old.name {
		return true
	}
	// A StatefulSet labels its pods with the revision's name, a DaemonSet with only its hash.
	hash := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
	return hash != "" && (old.name == hash || strings.HasSuffix(old.name, "-"+hash))
}

// failedBefore reports whether the revision's pods are known to have been unable to run.
func (c *incident) failedBefore(old *revision) bool {
	for _, pod := range c.bundle.Objects.Pods {
		if pod.Namespace == c.namespace && runs(pod, old) && pod.DeletionTimestamp == nil {
			return true
		}
	}
	return slices.ContainsFunc(c.bundle.Objects.Events, func(event *corev1.Event) bool {
		about := event.InvolvedObject
		return about.Namespace == c.namespace && (about.Name == old.name || strings.HasPrefix(about.Name, old.name+"-")) &&
			slices.Contains([]string{"BackOff", "Failed", "FailedCreate"}, event.Reason)
	})
}
