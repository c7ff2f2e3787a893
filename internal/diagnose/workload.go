package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

// workload is the top of an owner chain: what a person would edit.
type workload struct {
	ref evidence.Ref
	// object is nil for an owner that was not read.
	object evidence.Object
	// template is the pod template, or else the first pod's own labels and spec.
	template *corev1.PodTemplateSpec
	// maker creates the present pods: the newest ReplicaSet or Job, or else the object itself.
	maker evidence.Object
	jobs  []*batchv1.Job

	desired, ready int32
	pods           []*pod
	// suspects are the pods that speak for the workload as it is now, the unready first.
	suspects []*pod
	// preempted is a pod that is making way for another, and placement why its pods find no Node.
	preempted *pod
	placement *placement

	services         []*service
	calls            []*evidence.Call
	callers, callees []*workload
	// complaints are the faults that its containers log at present.
	complaints []*complaint
}

func (s *scene) indexWorkloads() {
	s.workloadOf, s.templateBy = map[evidence.Ref]*workload{}, labelIndex[*workload]{}
	o := &s.Objects
	for _, d := range o.Deployments {
		s.addWorkload(d, &d.Spec.Template, ptr.Deref(d.Spec.Replicas, 1))
	}
	for _, set := range o.StatefulSets {
		s.addWorkload(set, &set.Spec.Template, ptr.Deref(set.Spec.Replicas, 1))
	}
	for _, set := range o.DaemonSets {
		s.addWorkload(set, &set.Spec.Template, set.Status.DesiredNumberScheduled)
	}
	for _, cron := range o.CronJobs {
		s.addWorkload(cron, &cron.Spec.JobTemplate.Spec.Template, 0)
	}
	for _, job := range o.Jobs {
		s.addJob(job)
	}
	for _, set := range o.ReplicaSets {
		s.addReplicaSet(set)
	}
	s.indexPods()
	slices.SortFunc(s.workloads, func(a, b *workload) int { return compareRefs(a.ref, b.ref) })
}

func compareRefs(a, b evidence.Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

func (s *scene) ownerOf(object evidence.Object) evidence.Ref {
	return s.Objects.NearestWorkload(object)
}

func (s *scene) workloadFor(owner evidence.Ref, template *corev1.PodTemplateSpec) *workload {
	w := s.workloadOf[owner]
	if w == nil {
		w = &workload{ref: owner, object: s.objects[owner], template: template}
		s.workloadOf[owner] = w
		s.templateBy.add(owner.Namespace, template.Labels, w)
		if s.inScope(owner.Namespace) {
			s.workloads = append(s.workloads, w)
		}
	}
	return w
}

func (s *scene) addWorkload(object evidence.Object, template *corev1.PodTemplateSpec, desired int32) {
	w := s.workloadFor(evidence.RefOf(object), template)
	w.desired, w.maker = desired, object
}

func (s *scene) addJob(job *batchv1.Job) {
	w := s.workloadFor(s.ownerOf(job), &job.Spec.Template)
	w.jobs = append(w.jobs, job)
	if newest, ok := w.maker.(*batchv1.Job); !ok || newest.CreationTimestamp.Before(&job.CreationTimestamp) {
		w.maker = job
	}
}

func (s *scene) addReplicaSet(set *appsv1.ReplicaSet) {
	w := s.workloadFor(s.ownerOf(set), &set.Spec.Template)
	if _, managed := w.object.(*appsv1.Deployment); !managed {
		w.desired = max(w.desired, ptr.Deref(set.Spec.Replicas, 1))
	}
	newest, ok := w.maker.(*appsv1.ReplicaSet)
	if !ok || cmp.Or(revisionOf(set)-revisionOf(newest), set.CreationTimestamp.Compare(newest.CreationTimestamp.Time)) > 0 {
		w.maker = set
	}
}

func revisionOf(set *appsv1.ReplicaSet) int {
	revision, _ := strconv.Atoi(set.Annotations["deployment.kubernetes.io/revision"]) // none sorts first
	return revision
}

func (s *scene) indexPods() {
	s.podOf, s.podsOn, s.podAt, s.podsBy = map[evidence.Ref]*pod{}, map[string][]*pod{}, map[string]bool{}, labelIndex[*pod]{}
	for _, object := range s.Objects.Pods {
		template := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: object.Labels}, Spec: object.Spec}
		p := newPod(s, object, s.workloadFor(s.ownerOf(object), template))
		p.owner.pods = append(p.owner.pods, p)
		s.podOf[evidence.RefOf(object)] = p
		s.podAt[object.Status.PodIP] = true
		if p.condition(corev1.DisruptionTarget).Reason == corev1.PodReasonPreemptionByScheduler {
			p.owner.preempted = p
		}
		s.podsBy.add(object.Namespace, object.Labels, p)
		s.podsOn[object.Spec.NodeName] = append(s.podsOn[object.Spec.NodeName], p)
	}
	for _, log := range s.Logs {
		if p := s.podOf[ref("Pod", log.Pod.Namespace, log.Pod.Name)]; p != nil {
			p.attach(log)
		}
	}
	for _, w := range s.workloadOf {
		s.settle(w)
	}
}

// settle counts a workload's pods, and picks those that speak for it.
func (s *scene) settle(w *workload) {
	live := filter(w.pods, (*pod).live)
	w.ready = int32(len(filter(live, (*pod).ready)))
	if w.maker == nil {
		w.desired = int32(len(live))
	}
	if len(w.pods) == 0 && !s.listed("Pod", w.ref.Namespace) {
		w.ready = w.reportedReady()
	}
	batchOver := w.batch() && !s.failing(w)
	replaced := slices.ContainsFunc(w.pods, func(p *pod) bool { return !p.outdated() })
	w.suspects = filter(w.pods, func(p *pod) bool {
		switch {
		case p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodSucceeded || s.stranded(p):
			return false
		case p.Status.Phase == corev1.PodFailed:
			return !batchOver && p.failureMatters()
		}
		return !replaced || !p.outdated() || p.ready()
	})
	slices.SortStableFunc(w.suspects, func(a, b *pod) int {
		return cmp.Or(compareBools(a.ready(), b.ready()), compareBools(b.logged(), a.logged()))
	})
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// reportedReady is for a snapshot that holds no pods.
func (w *workload) reportedReady() int32 {
	switch object := w.object.(type) {
	case *appsv1.Deployment:
		return object.Status.ReadyReplicas
	case *appsv1.StatefulSet:
		return object.Status.ReadyReplicas
	case *appsv1.DaemonSet:
		return object.Status.NumberReady
	}
	return 0
}

func (w *workload) batch() bool { return w.ref.Kind == "Job" || w.ref.Kind == "CronJob" }

// down reports whether the workload should serve, and no pod does.
func (w *workload) down() bool { return w.desired > 0 && w.ready == 0 }

// lacksPods reports whether the workload's controller has yet to create pods that it wants.
func (w *workload) lacksPods() bool {
	if w.object != nil && w.object.GetDeletionTimestamp() != nil {
		return false
	}
	live := filter(w.pods, (*pod).live)
	switch maker := w.maker.(type) {
	case *batchv1.Job:
		return len(live) == 0 && jobEnd(maker) == nil && !ptr.Deref(maker.Spec.Suspend, false) && maker.Status.Succeeded == 0
	case *appsv1.ReplicaSet:
		own := filter(live, func(p *pod) bool { return !p.outdated() })
		return max(len(own), int(w.ready)-len(live)) < int(ptr.Deref(maker.Spec.Replicas, 1))
	}
	return max(len(live), int(w.ready)) < int(w.desired)
}

// jobEnd is the condition with which a Job ended, or nil.
func jobEnd(job *batchv1.Job) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// failedJob is the workload's last Job to end, if it failed and still matters. A CronJob's matters
// until a run succeeds. One on its own is history after a day, unless someone asks about it.
func (s *scene) failedJob(w *workload) *batchv1.Job {
	var last *batchv1.Job
	for _, job := range w.jobs {
		if jobEnd(job) != nil && (last == nil || last.CreationTimestamp.Before(&job.CreationTimestamp)) {
			last = job
		}
	}
	if last == nil || jobEnd(last).Type != batchv1.JobFailed {
		return nil
	}
	ended := cmp.Or(jobEnd(last).LastTransitionTime.Time, last.CreationTimestamp.Time)
	if cron, ok := w.object.(*batchv1.CronJob); ok {
		if success := cron.Status.LastSuccessfulTime; success != nil && success.After(ended) {
			return nil
		}
	} else if !ended.IsZero() && !s.within(24*time.Hour, ended) && !s.targets(w) {
		return nil
	}
	return last
}

// failing reports whether a batch workload's failed pods matter: it has failed, or is still trying.
func (s *scene) failing(w *workload) bool {
	job, ok := w.maker.(*batchv1.Job)
	return !ok || jobEnd(job) == nil || s.failedJob(w) != nil
}

// templatePath is where the pod's spec stands in the workload's object.
func (w *workload) templatePath() string {
	switch w.ref.Kind {
	case "Pod":
		return "spec."
	case "CronJob":
		return "spec.jobTemplate.spec.template.spec."
	}
	return "spec.template.spec."
}
