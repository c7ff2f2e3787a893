package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"inquest.dev/inquest/internal/evidence"
)

type service struct {
	*corev1.Service
	// backends are the workloads whose pods or template the selector matches.
	backends []*workload
	pods     []*pod
	callers  []*workload
	// routed is true when an Ingress or another route leads to it.
	routed bool
	// complaints are the failures to connect that name this Service.
	complaints []*complaint
	// changedAt is when its endpoints last changed, if that is known.
	changedAt time.Time
	// editedAt is when someone last changed it after its creation, if that is known.
	editedAt time.Time
}

func (s *scene) indexServices() {
	s.serviceOf, s.serviceAt = map[evidence.Ref]*service{}, map[string]*service{}
	for _, object := range s.Objects.Services {
		svc := &service{Service: object, editedAt: editedAt(object)}
		s.serviceOf[evidence.RefOf(object)] = svc
		if object.Spec.ClusterIP != "" && object.Spec.ClusterIP != corev1.ClusterIPNone {
			s.serviceAt[object.Spec.ClusterIP] = svc
		}
		if s.inScope(object.Namespace) {
			s.services = append(s.services, svc)
		}
		if svc.selects() {
			s.findBackends(svc)
		}
	}
	s.servicesIn = groupBy(s.services, (*service).GetNamespace)
	s.storesIn = groupBy(filter(s.workloads, func(w *workload) bool { return w.store() != nil }), func(w *workload) string { return w.ref.Namespace })
	for _, slice := range s.Objects.EndpointSlices {
		svc := s.service(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])
		at, err := time.Parse(time.RFC3339, slice.Annotations[corev1.EndpointsLastChangeTriggerTime])
		if svc != nil && err == nil && at.After(svc.changedAt) {
			svc.changedAt = at
		}
	}
}

func editedAt(object *corev1.Service) time.Time {
	var last time.Time
	for _, entry := range object.ManagedFields {
		if entry.Time != nil && entry.Subresource == "" && entry.Time.After(object.CreationTimestamp.Time) && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

func (s *scene) service(namespace, name string) *service {
	return s.serviceOf[ref("Service", namespace, name)]
}

func (svc *service) selects() bool {
	return len(svc.Spec.Selector) > 0 && svc.Spec.Type != corev1.ServiceTypeExternalName
}

func (s *scene) findBackends(svc *service) {
	selector := labels.SelectorFromValidatedSet(svc.Spec.Selector)
	for _, p := range s.podsBy.candidates(svc.Namespace, svc.Spec.Selector) {
		if p.live() && selector.Matches(labels.Set(p.Labels)) {
			svc.pods = append(svc.pods, p)
			svc.backends = append(svc.backends, p.owner)
		}
	}
	for _, w := range s.templateBy.candidates(svc.Namespace, svc.Spec.Selector) {
		if !w.batch() && selector.Matches(labels.Set(w.template.Labels)) {
			svc.backends = append(svc.backends, w)
		}
	}
	svc.backends = distinct(svc.backends)
	for _, w := range svc.backends {
		w.services = append(w.services, svc)
	}
}

// serving reports whether any pod behind the Service is ready.
func (svc *service) serving() bool { return slices.ContainsFunc(svc.pods, (*pod).ready) }

// servingSince is the time from which the Service has stood as it does now.
func (svc *service) servingSince() time.Time {
	times := []time.Time{svc.changedAt, svc.editedAt, svc.CreationTimestamp.Time}
	if p := first(svc.pods, (*pod).ready); p != nil {
		times = append(times, p.readySince())
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// indexCalls builds the graph of who calls whom, from settings and from what the logs complain of.
func (s *scene) indexCalls() {
	s.troubleWith = map[*store]int{}
	for _, call := range s.Calls {
		if w := s.workloadOf[call.Caller]; w != nil {
			w.calls = append(w.calls, call)
		}
	}
	for _, w := range s.workloads {
		s.hear(w)
		if c := first(w.complaints, func(c *complaint) bool { return c.fatal() && c.shows(connectionSigns...) && c.store() != nil }); c != nil {
			s.troubleWith[c.store()]++
		}
		var called []*service
		for _, call := range w.calls {
			if svc := s.serviceCalled(call); svc != nil {
				called = append(called, svc)
			}
		}
		for _, c := range w.complaints {
			if c.service != nil {
				called = append(called, c.service)
				c.service.complaints = append(c.service.complaints, c)
			}
		}
		for _, svc := range distinct(called) {
			w.link(svc)
		}
		w.callees = distinct(w.callees)
		for _, callee := range w.callees {
			callee.callers = append(callee.callers, w)
		}
	}
}

func (w *workload) link(svc *service) {
	if !slices.Contains(w.services, svc) {
		svc.callers = append(svc.callers, w)
		w.callees = append(w.callees, svc.backends...)
	}
}

func (s *scene) serviceCalled(call *evidence.Call) *service {
	if call.Service == nil {
		return nil
	}
	return s.service(call.Service.Namespace, call.Service.Name)
}
