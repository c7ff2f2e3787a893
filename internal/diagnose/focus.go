package diagnose

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"inquest.dev/inquest/internal/evidence"
)

// focus is what a diagnosis is about: the target and all that it depends on, or else everything.
type focus struct {
	// target is nil when the whole scope is asked about.
	target *evidence.Ref
	// missing is true for a target that was not read.
	missing bool
	// own are the workloads that make up the target.
	own []*workload
	// near holds them, and what they call directly or through others.
	near     map[*workload]bool
	subjects map[evidence.Ref]bool
}

func (s *scene) focus() *focus {
	if s.Target == nil || s.Target.Kind == "Namespace" {
		return &focus{own: s.workloads}
	}
	f := &focus{target: s.Target, own: s.workloadsBehind(*s.Target), near: map[*workload]bool{}, subjects: map[evidence.Ref]bool{*s.Target: true}}
	f.missing = s.objects[*s.Target] == nil && len(f.own) == 0
	if s.Target.Kind == "Node" {
		return f
	}
	for _, w := range reach(f.own, calleesOf) {
		f.near[w] = true
		for _, call := range w.calls {
			if call.Service != nil {
				f.subjects[*call.Service] = true
			}
		}
	}
	return f
}

// workloadsBehind lists the workloads that an object is, belongs to or serves.
func (s *scene) workloadsBehind(target evidence.Ref) []*workload {
	if w := s.workloadOf[target]; w != nil {
		return []*workload{w}
	}
	if svc := s.serviceOf[target]; svc != nil {
		return svc.backends
	}
	if object := s.objects[target]; object != nil && s.workloadOf[s.ownerOf(object)] != nil {
		return []*workload{s.workloadOf[s.ownerOf(object)]}
	}
	var behind []*workload
	for _, r := range s.allRoutes {
		if svc := s.serviceOf[r.backend]; svc != nil && evidence.RefOf(r.object) == target {
			behind = append(behind, svc.backends...)
		}
	}
	for _, w := range s.workloads {
		if w.ref.Namespace == target.Namespace && s.belongsTo(w, target) {
			behind = append(behind, w)
		}
	}
	return distinct(behind)
}

// belongsTo reports whether a workload is owned, scaled or stored by an object, or had a pod of that name.
func (s *scene) belongsTo(w *workload, target evidence.Ref) bool {
	switch object := s.objects[target].(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		return scaledBy(object) == w.ref
	case *policyv1.PodDisruptionBudget:
		return selects(object.Spec.Selector, w.template.Labels)
	case *corev1.PersistentVolumeClaim:
		return slices.ContainsFunc(w.pods, func(p *pod) bool { return slices.Contains(claimsOf(p), target.Name) })
	}
	if target.Kind == "Pod" {
		return slices.ContainsFunc(w.pods, func(p *pod) bool { return p.GenerateName != "" && p.GenerateName == generatedFrom(target.Name) })
	}
	return w.object != nil && s.Objects.WorkloadOf(w.object) == target
}

// namedIn lists the workloads that a sentence names, in its order.
func (s *scene) namedIn(sentence string) []*workload {
	var named []*workload
	for _, word := range wordsIn(lower(sentence)) {
		named = append(named, s.workloadsNamed[word]...)
	}
	return named
}

// reported reports whether someone has said that this workload is in trouble.
func (s *scene) reported(w *workload) bool { return s.targets(w) || slices.Contains(s.named, w) }

// targets reports whether the diagnosis was asked about this very workload, or a part of it.
func (s *scene) targets(w *workload) bool {
	if s.Target == nil {
		return false
	}
	object := s.objects[*s.Target]
	return *s.Target == w.ref || object != nil && s.ownerOf(object) == w.ref
}

// covers reports whether a finding is about the focus.
func (f *focus) covers(found *finding) bool {
	return f.target == nil || f.subjects[found.subject] || slices.ContainsFunc(found.about, func(r evidence.Ref) bool { return f.subjects[r] }) ||
		slices.ContainsFunc(found.victims, func(w *workload) bool { return f.near[w] })
}
