package diagnose

import (
	"slices"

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
	for _, w := range reach(f.own, func(w *workload) []*workload { return w.callees }) {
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
	return nil
}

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
	return f.target == nil || f.subjects[found.subject] ||
		slices.ContainsFunc(found.victims, func(w *workload) bool { return f.near[w] })
}
