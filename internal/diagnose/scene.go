package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/internal/evidence"
)

// Spans of time that many rules share.
const (
	// lately covers two of the kubelet's longest back-offs: a loop shows itself within it.
	lately = 10 * time.Minute
	// eventLife is how long Kubernetes keeps an event, and how long we call a change recent.
	eventLife = time.Hour
	// settling is how long the control plane may take over routine work, such as placing a pod.
	settling = 30 * time.Second
	// startAllowance is how long a pod may take to become ready, beyond what its probes allow.
	startAllowance = 2 * time.Minute
)

// scene is a Bundle, indexed once for all rules.
type scene struct {
	*evidence.Bundle
	now time.Time

	objects map[evidence.Ref]evidence.Object
	// kinds holds the kinds of which a namespace has any object, as references with no name.
	kinds  map[evidence.Ref]bool
	events map[evidence.Ref][]*corev1.Event
	// changes are by subject, newest first.
	changes map[evidence.Ref][]*evidence.Change
	scope   map[string]bool

	// workloads and services are those in scope. The maps hold the others too.
	workloads  []*workload
	workloadOf map[evidence.Ref]*workload
	services   []*service
	serviceOf  map[evidence.Ref]*service
	serviceAt  map[string]*service
	podOf      map[evidence.Ref]*pod
	podsOn     map[string][]*pod
	podsBy     labelIndex[*pod]
	templateBy labelIndex[*workload]
}

func newScene(b *evidence.Bundle) *scene {
	s := &scene{
		Bundle: b, now: b.CapturedAt,
		objects: map[evidence.Ref]evidence.Object{}, kinds: map[evidence.Ref]bool{},
		events: map[evidence.Ref][]*corev1.Event{}, changes: map[evidence.Ref][]*evidence.Change{},
		scope: map[string]bool{}, workloadOf: map[evidence.Ref]*workload{},
		serviceOf: map[evidence.Ref]*service{}, serviceAt: map[string]*service{},
		podOf: map[evidence.Ref]*pod{}, podsOn: map[string][]*pod{},
		podsBy: labelIndex[*pod]{}, templateBy: labelIndex[*workload]{},
	}
	for _, namespace := range b.Namespaces {
		s.scope[namespace] = true
	}
	s.indexObjects()
	s.indexEvents()
	s.indexChanges()
	s.indexWorkloads()
	s.indexServices()
	s.indexCalls()
	return s
}

func (s *scene) indexObjects() {
	o := &s.Objects
	for _, list := range [][]evidence.Object{
		asObjects(o.Namespaces), asObjects(o.Nodes), asObjects(o.Pods), asObjects(o.Deployments),
		asObjects(o.ReplicaSets), asObjects(o.StatefulSets), asObjects(o.DaemonSets), asObjects(o.Jobs),
		asObjects(o.CronJobs), asObjects(o.Services), asObjects(o.Ingresses), asObjects(o.ConfigMaps),
		asObjects(o.ServiceAccounts), asObjects(o.Claims), asObjects(o.Volumes), asObjects(o.StorageClasses),
		asObjects(o.Quotas), asObjects(o.Autoscalers), asObjects(o.DisruptionBudgets), asObjects(o.Leases),
		asObjects(o.NetworkPolicies), asObjects(o.Custom),
	} {
		for _, object := range list {
			ref := evidence.RefOf(object)
			// A custom kind may share its name with a built-in one, which wins.
			if _, taken := s.objects[ref]; !taken {
				s.objects[ref] = object
			}
			s.kinds[evidence.Ref{Kind: ref.Kind, Namespace: ref.Namespace}] = true
		}
	}
}

func asObjects[T evidence.Object](list []T) []evidence.Object {
	objects := make([]evidence.Object, len(list))
	for i, object := range list {
		objects[i] = object
	}
	return objects
}

func (s *scene) indexChanges() {
	for _, change := range s.Changes {
		s.changes[change.Subject] = append(s.changes[change.Subject], change)
	}
	for _, changes := range s.changes {
		slices.SortStableFunc(changes, func(a, b *evidence.Change) int {
			if a.Type == b.Type && a.ToRevision != b.ToRevision {
				return int(b.ToRevision - a.ToRevision)
			}
			return b.At.Compare(a.At)
		})
	}
}

// lastChange is the newest change of a type to an object, or nil.
func (s *scene) lastChange(subject evidence.Ref, of evidence.ChangeType) *evidence.Change {
	var last *evidence.Change
	for _, change := range s.changes[subject] {
		if change.Type == of && (last == nil || change.ToRevision > last.ToRevision) {
			last = change
		}
	}
	return last
}

func ref(kind, namespace, name string) evidence.Ref {
	return evidence.Ref{Kind: kind, Namespace: namespace, Name: name}
}

// lookup gives an object as its type, or nil.
func lookup[T evidence.Object](s *scene, kind, namespace, name string) T {
	object, _ := s.objects[ref(kind, namespace, name)].(T)
	return object
}

func (s *scene) node(name string) *corev1.Node { return lookup[*corev1.Node](s, "Node", "", name) }

func (s *scene) inScope(namespace string) bool { return len(s.scope) == 0 || s.scope[namespace] }

// within reports whether a known time lies less than span before now.
func (s *scene) within(span time.Duration, t time.Time) bool {
	return !t.IsZero() && s.now.Sub(t) < span
}

// unread reports whether reading a resource failed or was cut short, so that absence proves nothing.
func (s *scene) unread(resource, namespace string) bool {
	return slices.ContainsFunc(s.Gaps, func(gap *evidence.Gap) bool {
		return gap.Source == resource && (gap.Namespace == "" || namespace == "" || gap.Namespace == namespace)
	})
}

// absent reports whether an object surely does not exist: its kind was read, and it is not there.
func (s *scene) absent(resource string, object evidence.Ref) bool {
	return s.objects[object] == nil && s.kinds[ref(object.Kind, object.Namespace, "")] && !s.unread(resource, object.Namespace)
}

// labelIndex finds things by a label, without a scan of their namespace.
type labelIndex[T any] map[label][]T

// label is one label in one namespace. With no key it stands for the whole namespace.
type label struct{ namespace, key, value string }

func (x labelIndex[T]) add(namespace string, labels map[string]string, item T) {
	x[label{namespace: namespace}] = append(x[label{namespace: namespace}], item)
	for key, value := range labels {
		at := label{namespace, key, value}
		x[at] = append(x[at], item)
	}
}

// candidates gives a short list that holds everything with all of the labels.
func (x labelIndex[T]) candidates(namespace string, labels map[string]string) []T {
	shortest := x[label{namespace: namespace}]
	for key, value := range labels {
		if list := x[label{namespace, key, value}]; len(list) < len(shortest) {
			shortest = list
		}
	}
	return shortest
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// first gives the first item that passes, or the zero value.
func first[T any](items []T, pass func(T) bool) T {
	if i := slices.IndexFunc(items, pass); i >= 0 {
		return items[i]
	}
	var none T
	return none
}

// distinct drops repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return filter(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return !repeat
	})
}
