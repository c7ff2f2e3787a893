package diagnose

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/internal/evidence"
)

// indexEvents files events under their object, newest first. Those of an earlier object of the
// same name, as a StatefulSet's pods have, are left out.
func (s *scene) indexEvents() {
	s.events, s.preemptions = map[evidence.Ref][]*corev1.Event{}, map[evidence.Ref]*corev1.Event{}
	for _, e := range s.Objects.Events {
		about := ref(e.InvolvedObject.Kind, e.InvolvedObject.Namespace, e.InvolvedObject.Name)
		if e.Reason == "Preempted" {
			s.preemptions[ref(about.Kind, about.Namespace, generatedFrom(about.Name))] = e
		}
		if about.Kind == "Node" {
			about.Namespace = ""
		} else if object := s.objects[about]; object != nil && differ(e.InvolvedObject.UID, object.GetUID()) {
			continue
		}
		s.events[about] = append(s.events[about], e)
	}
	for _, events := range s.events {
		slices.SortStableFunc(events, func(a, b *corev1.Event) int { return lastSeen(b).Compare(lastSeen(a)) })
	}
}

// differ reports whether both values are known, and are not the same.
func differ[T ~string](a, b T) bool { return a != "" && b != "" && a != b }

func lastSeen(e *corev1.Event) time.Time {
	switch {
	case e.Series != nil:
		return e.Series.LastObservedTime.Time
	case !e.LastTimestamp.IsZero():
		return e.LastTimestamp.Time
	case !e.EventTime.IsZero():
		return e.EventTime.Time
	}
	return e.CreationTimestamp.Time
}

// eventsOf lists an object's events that have one of the reasons, newest first.
func (s *scene) eventsOf(object evidence.Ref, reasons ...string) []*corev1.Event {
	return filter(s.events[object], func(e *corev1.Event) bool { return slices.Contains(reasons, e.Reason) })
}

// events lists those of the pod's events that are about this container, or about none in particular.
func (c *container) events(reasons ...string) []*corev1.Event {
	return filter(c.pod.events(reasons...), func(e *corev1.Event) bool {
		path := e.InvolvedObject.FieldPath
		return path == "" || strings.HasSuffix(path, "{"+c.Name+"}")
	})
}

func (p *pod) events(reasons ...string) []*corev1.Event {
	return p.scene.eventsOf(evidence.RefOf(p.Pod), reasons...)
}

type remarks []*remark

func remarksOf(events []*corev1.Event) remarks {
	list := make(remarks, len(events))
	for i, e := range events {
		list[i] = &remark{e, e.Message}
	}
	return list
}

// and adds a status message, unless it is empty.
func (list remarks) and(object evidence.Object, message string) remarks {
	if message == "" {
		return list
	}
	return append(list, &remark{object, message})
}

// with gives the first remark that holds any of the phrases, or nil.
func (list remarks) with(phrases ...string) *remark {
	return first(list, func(r *remark) bool { return has(r.text, phrases...) })
}

func (list remarks) newest() *remark {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}
