package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

func scaledBy(a *autoscaler) evidence.Ref {
	return ref(a.Spec.ScaleTargetRef.Kind, a.Namespace, a.Spec.ScaleTargetRef.Name)
}

func (s *scene) indexAutoscalers() {
	s.autoscalers = map[evidence.Ref]evidence.Object{}
	for _, a := range s.Objects.Autoscalers {
		s.autoscalers[scaledBy(a)] = a
	}
	for _, object := range s.Objects.Custom {
		if object.GetKind() == "ScaledObject" {
			target, _, _ := unstructured.NestedStringMap(object.Object, "spec", "scaleTargetRef") // a malformed one scales nothing
			s.autoscalers[ref(cmp.Or(target["kind"], "Deployment"), object.GetNamespace(), target["name"])] = object
		}
	}
}

// mayIdle reports whether something scales the workload to zero and back by design. A plain
// autoscaler does not: it stops working when someone else does that.
func (s *scene) mayIdle(w *workload) bool {
	switch a := s.autoscalers[w.ref].(type) {
	case nil:
		return w.object != nil && slices.ContainsFunc(w.object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return strings.Contains(owner.APIVersion, "knative") })
	case *autoscaler:
		resource := func(m autoscalingv2.MetricSpec) bool { return m.Resource != nil || m.ContainerResource != nil }
		return ptr.Deref(a.Spec.MinReplicas, 1) == 0 || len(a.OwnerReferences) > 0 || strings.HasPrefix(a.Name, "keda-") ||
			len(a.Spec.Metrics) > 0 && !slices.ContainsFunc(a.Spec.Metrics, resource)
	}
	return true
}

// scaledToZero must tell an outage from a workload that is parked, so it looks for who misses it.
func scaledToZero(s *scene, w *workload) *finding {
	if w.ref.Kind != "Deployment" && w.ref.Kind != "StatefulSet" || w.object == nil || w.desired > 0 || s.mayIdle(w) || slices.ContainsFunc(w.services, (*service).serving) {
		return nil
	}
	change := s.lastChange(w.ref, evidence.ChangeScale)
	recent := change != nil && s.within(eventLife, change.At)
	f := w.finding(faint, "is scaled to zero replicas, so nothing serves its requests.").field(w.object, "spec.replicas").named("replicas", "1")
	var heard *remark
	for _, svc := range w.services {
		heard = cmp.Or(heard, svc.heard())
	}
	switch {
	case heard != nil:
		f.confirmedBy(heard)
	case s.autoscalers[w.ref] != nil && !s.reported(w):
	case slices.ContainsFunc(w.services, s.inUse) || s.reported(w) || recent && len(w.services) > 0:
		f.confidence = shown
	case len(w.services) > 0 && len(s.Symptoms) > 0:
		f.confidence = likely
	case recent:
		f.confidence = inferred
	}
	if change != nil {
		f.quoting(change, change.Summary).change = change
		if len(change.Fields) > 0 && change.Fields[0].Before != "" {
			f.named("replicas", change.Fields[0].Before)
		}
	}
	return f
}

// scaleUp is the scaling that asked for the replicas which a workload lacks, or nil. Those that it had before are well.
func (s *scene) scaleUp(w *workload) *evidence.Change {
	change := s.lastChange(w.ref, evidence.ChangeScale)
	if change == nil || w.ready == 0 || w.ready >= w.desired || w.rollingOut() {
		return nil
	}
	rollout := s.lastChange(w.ref, evidence.ChangeRollout)
	if before, _ := strconv.Atoi(change.Fields[0].Before); before > int(w.ready) || rollout != nil && s.within(eventLife, rollout.At) && rollout.At.After(change.At) {
		return nil
	}
	// A pod that only replaces another came long after the scaling. A StatefulSet's has no time, but adds the last pods.
	added := func(p *pod) bool { return p.CreationTimestamp.Sub(change.At).Abs() < settling }
	recent := s.within(eventLife, change.At)
	if change.At.IsZero() {
		added = func(p *pod) bool { return p.Name == w.ref.Name+"-"+strconv.Itoa(int(w.ready)) }
		recent = w.ref.Kind == "StatefulSet"
	}
	if waiting := first(w.suspects, func(p *pod) bool { return !p.ready() }); waiting == nil && !recent || waiting != nil && !added(waiting) {
		return nil
	}
	return change
}

func eachAutoscaler(check func(*scene, *autoscaler) *finding) finder {
	return each(func(s *scene) []*autoscaler { return s.Objects.Autoscalers }, func(s *scene, a *autoscaler) *finding {
		f := check(s, a)
		if f == nil {
			return nil
		}
		if w := s.workloadOf[scaledBy(a)]; w != nil {
			f.explaining(w)
		}
		f.about, f.contained = []evidence.Ref{evidence.RefOf(a)}, true
		return f.named("autoscaler", a.Name)
	})
}

func autoscalerCondition(a *autoscaler, of autoscalingv2.HorizontalPodAutoscalerConditionType) autoscalingv2.HorizontalPodAutoscalerCondition {
	return first(a.Status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool { return c.Type == of })
}

func autoscalerAtLimit(s *scene, a *autoscaler) *finding {
	limited := autoscalerCondition(a, autoscalingv2.ScalingLimited)
	if limited.Status != corev1.ConditionTrue || limited.Reason != "TooManyReplicas" || max(a.Status.CurrentReplicas, a.Status.DesiredReplicas) < a.Spec.MaxReplicas {
		return nil
	}
	confidence := likely
	if w := s.workloadOf[scaledBy(a)]; w != nil && (s.starved(w) != nil || s.surge(w) != nil) {
		confidence = proven // it is what keeps the load from being met
	}
	return newFinding(scaledBy(a), confidence, "%s needs more replicas than the %d that autoscaler %s may give it.", scaledBy(a), a.Spec.MaxReplicas, a.Name).
		field(a, "status.conditions[ScalingLimited].message", "spec.maxReplicas", "status.currentReplicas")
}

func autoscalerBlind(s *scene, a *autoscaler) *finding {
	for _, of := range []autoscalingv2.HorizontalPodAutoscalerConditionType{autoscalingv2.AbleToScale, autoscalingv2.ScalingActive} {
		c := autoscalerCondition(a, of)
		if c.Status != corev1.ConditionFalse || !has(c.Reason, "failedget", "invalid", "ambiguous", "failedcompute") {
			continue
		}
		confidence := bare
		// Pods that are new or unready have no metrics yet.
		if w := s.workloadOf[scaledBy(a)]; w != nil && has(c.Message, "no metrics returned", "did not receive metrics") && (w.ready < w.desired || s.inMotion(w)) {
			confidence = faint
		}
		return newFinding(scaledBy(a), confidence, "%s is not being scaled, because autoscaler %s cannot see: %s.", scaledBy(a), a.Name, &remark{a, cmp.Or(c.Message, c.Reason)}).
			field(a, conditionPaths(of)...)
	}
	return nil
}
