package diagnose

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
)

type pod struct {
	*corev1.Pod
	scene      *scene
	owner      *workload
	containers []*container
}

type container struct {
	*corev1.Container
	pod    *pod
	status corev1.ContainerStatus
	// init is true for an init container, sidecars included.
	init              bool
	current, previous *evidence.Log
	complaints        []*complaint
}

func newPod(s *scene, object *corev1.Pod, owner *workload) *pod {
	p := &pod{Pod: object, scene: s, owner: owner}
	add := func(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) {
		for i := range specs {
			status := first(statuses, func(status corev1.ContainerStatus) bool { return status.Name == specs[i].Name })
			p.containers = append(p.containers, &container{Container: &specs[i], pod: p, status: status, init: init})
		}
	}
	add(object.Spec.InitContainers, object.Status.InitContainerStatuses, true)
	add(object.Spec.Containers, object.Status.ContainerStatuses, false)
	return p
}

func (p *pod) attach(log *evidence.Log) {
	switch c := first(p.containers, func(c *container) bool { return c.Name == log.Container }); {
	case c == nil:
	case log.Previous:
		c.previous = log
	default:
		c.current = log
	}
}

func (p *pod) logged() bool {
	return slices.ContainsFunc(p.containers, func(c *container) bool { return c.current != nil || c.previous != nil })
}

func (p *pod) condition(of corev1.PodConditionType) corev1.PodCondition {
	return first(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == of })
}

func (p *pod) live() bool {
	return p.DeletionTimestamp == nil && p.Status.Phase != corev1.PodSucceeded && p.Status.Phase != corev1.PodFailed
}

func (p *pod) ready() bool {
	return p.live() && p.condition(corev1.PodReady).Status == corev1.ConditionTrue
}

func (p *pod) unscheduled() bool {
	return p.live() && p.Spec.NodeName == "" && len(p.Spec.SchedulingGates) == 0
}

func (p *pod) age() time.Duration { return p.scene.now.Sub(p.CreationTimestamp.Time) }

// outdated reports whether the pod is of a revision or a run that a newer one replaces.
func (p *pod) outdated() bool {
	switch maker := p.owner.maker.(type) {
	case *appsv1.ReplicaSet, *batchv1.Job:
		owner := metav1.GetControllerOfNoCopy(p.Pod)
		return owner != nil && owner.Name != maker.GetName()
	case *appsv1.StatefulSet:
		return differ(p.Labels[appsv1.ControllerRevisionHashLabelKey], maker.Status.UpdateRevision)
	case *appsv1.DaemonSet:
		return differ(p.Labels["pod-template-generation"], maker.Annotations[appsv1.DeprecatedTemplateGeneration])
	}
	return false
}

// failureMatters tells a pod that has just failed, or was never replaced, from one left lying about.
func (p *pod) failureMatters() bool {
	s, w := p.scene, p.owner
	switch {
	case w.batch():
		failed := s.failedJob(w)
		return !p.outdated() || failed != nil && metav1.GetControllerOfNoCopy(p.Pod).Name == failed.Name
	case w.maker == nil:
		return s.within(24*time.Hour, p.endedAt()) || s.targets(w)
	}
	return !p.outdated() && (w.ready < w.desired || s.within(lately, p.endedAt()))
}

// endedAt is the last time at which anything is known to have happened to the pod.
func (p *pod) endedAt() time.Time {
	times := []time.Time{p.CreationTimestamp.Time}
	for _, c := range p.Status.Conditions {
		times = append(times, c.LastTransitionTime.Time)
	}
	for _, c := range p.containers {
		if exit := c.status.State.Terminated; exit != nil {
			times = append(times, exit.FinishedAt.Time)
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// readySince is when the pod began to serve, as near as its status tells.
func (p *pod) readySince() time.Time {
	times := []time.Time{p.CreationTimestamp.Time, p.condition(corev1.PodReady).LastTransitionTime.Time}
	for _, c := range p.containers {
		times = append(times, c.startedAt())
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// overdue reports whether the pod has had the time to become ready, and is not.
func (p *pod) overdue() bool {
	allowance := startAllowance
	for _, c := range p.containers {
		allowance = max(allowance, startAllowance+patience(c.StartupProbe)+patience(c.ReadinessProbe))
	}
	return p.live() && !p.ready() && p.age() > allowance
}

// patience is how long a probe lets a container take before it acts.
func patience(probe *corev1.Probe) time.Duration {
	if probe == nil {
		return 0
	}
	period, failures := orDefault(probe.PeriodSeconds, 10), orDefault(probe.FailureThreshold, 3)
	return time.Duration(int64(probe.InitialDelaySeconds)+int64(period)*int64(failures)) * time.Second
}

func orDefault(value, fallback int32) int32 {
	if value == 0 {
		return fallback
	}
	return value
}

// introducedBy is the change with which the pod's trouble began, or nil.
func (p *pod) introducedBy() *evidence.Change {
	rollout, edit := p.rollout(), p.configEdit()
	if rollout == nil || edit != nil && edit.At.After(rollout.At) {
		return edit
	}
	return rollout
}

// rollout is the one that brought the pod, if the pod has been in trouble more or less since.
func (p *pod) rollout() *evidence.Change {
	change := p.scene.lastChange(p.owner.ref, evidence.ChangeRollout)
	if change == nil || p.outdated() || !slices.ContainsFunc(change.Fields, altersPods) {
		return nil
	}
	if p.troubledSince(change.At) || p.owner.rollingOut() {
		return change
	}
	return nil
}

// altersPods leaves out the stamp of `kubectl rollout restart`, which changes nothing that runs.
func altersPods(field v1alpha1.FieldChange) bool {
	return !strings.HasSuffix(field.Path, "/restartedAt")
}

// configEdit is the newest edit of a ConfigMap that the pod reads, if its trouble dates from then.
func (p *pod) configEdit() *evidence.Change {
	var newest *evidence.Change
	for _, use := range configMapsOf(&p.Spec) {
		change := p.scene.lastChange(ref("ConfigMap", p.Namespace, use.name), evidence.ChangeConfig)
		if change != nil && p.troubledSince(change.At) && (newest == nil || change.At.After(newest.At)) {
			newest = change
		}
	}
	return newest
}

// troubledSince reports whether a time is recent, or the pod's restarts reach back to it: a loop
// restarts a container at least once in each span of lately.
func (p *pod) troubledSince(t time.Time) bool {
	span := eventLife
	for _, c := range p.containers {
		span = max(span, time.Duration(min(c.status.RestartCount, 1e6))*lately)
	}
	return p.scene.within(span, t)
}

// rollingOut reports whether pods of an older revision are still there.
func (w *workload) rollingOut() bool {
	return !w.batch() && slices.ContainsFunc(w.pods, func(p *pod) bool { return p.live() && p.outdated() })
}

// stranded reports whether the pod's Node is down, so that its status says nothing of the pod.
func (s *scene) stranded(p *pod) bool {
	node := s.node(p.Spec.NodeName)
	return node != nil && nodeDown(node)
}

func nodeCondition(node *corev1.Node, of corev1.NodeConditionType) corev1.NodeCondition {
	return first(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == of })
}

func nodeDown(node *corev1.Node) bool {
	return differ(nodeCondition(node, corev1.NodeReady).Status, corev1.ConditionTrue)
}

// configUse is a pod's need of a ConfigMap, or of one key in it.
type configUse struct {
	name, key string
	optional  bool
}

func configMapsOf(spec *corev1.PodSpec) []configUse {
	var uses []configUse
	mounted := func(name string, items []corev1.KeyToPath, optional *bool) {
		uses = append(uses, configUse{name: name, optional: ptr.Deref(optional, false)})
		for _, item := range items {
			uses = append(uses, configUse{name, item.Key, ptr.Deref(optional, false)})
		}
	}
	for _, volume := range spec.Volumes {
		if from := volume.ConfigMap; from != nil {
			mounted(from.Name, from.Items, from.Optional)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if from := source.ConfigMap; from != nil && from.Name != "kube-root-ca.crt" {
				mounted(from.Name, from.Items, from.Optional)
			}
		}
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, source := range c.EnvFrom {
			if from := source.ConfigMapRef; from != nil {
				mounted(from.Name, nil, from.Optional)
			}
		}
		for _, env := range c.Env {
			if env.ValueFrom != nil && env.ValueFrom.ConfigMapKeyRef != nil {
				from := env.ValueFrom.ConfigMapKeyRef
				uses = append(uses, configUse{from.Name, from.Key, ptr.Deref(from.Optional, false)})
			}
		}
	}
	return uses
}
