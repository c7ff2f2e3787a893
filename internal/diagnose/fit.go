package diagnose

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// fit holds what is the same for every Node that a pod is tried on.
type fit struct {
	*pod
	requests corev1.ResourceList
	// shunned and sought are the topology domains that affinity terms forbid and demand.
	shunned, sought []domains
}

// domains are the values of a topology key at which some pods run.
type domains struct {
	key    string
	values map[string]bool
}

func (d domains) hold(node *corev1.Node) bool {
	value, labelled := node.Labels[d.key]
	return labelled && d.values[value]
}

func (s *scene) newFit(p *pod) *fit {
	f := &fit{pod: p, requests: requestsOf(p)}
	affinity := ptr.Deref(p.Spec.Affinity, corev1.Affinity{})
	for _, term := range ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		f.shunned = append(f.shunned, s.domainsOf(p, term))
	}
	for _, term := range ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil && !selects(term.LabelSelector, p.Labels) {
			f.sought = append(f.sought, s.domainsOf(p, term))
		}
	}
	return f
}

func (s *scene) domainsOf(p *pod, term corev1.PodAffinityTerm) domains {
	key := label{p.Namespace, term.TopologyKey, term.LabelSelector.String()}
	if known, ok := s.domains[key]; ok {
		return known
	}
	found := domains{term.TopologyKey, map[string]bool{}}
	s.domains[key] = found
	for _, other := range s.podsSelected(p.Namespace, term.LabelSelector) {
		if node := s.node(other.Spec.NodeName); node != nil {
			found.values[node.Labels[term.TopologyKey]] = true
		}
	}
	return found
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func (s *scene) podsSelected(namespace string, selector *metav1.LabelSelector) []*pod {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || selector == nil {
		return nil
	}
	return filter(s.podsBy.candidates(namespace, selector.MatchLabels), func(p *pod) bool {
		return p.live() && parsed.Matches(labels.Set(p.Labels))
	})
}

// obstacles lists what, as far as the evidence shows, keeps the pod off a Node.
func (f *fit) obstacles(node *corev1.Node) []Cause {
	var found []Cause
	note := func(obstacle Cause, present bool) {
		if present {
			found = append(found, obstacle)
		}
	}
	note(nodeUnwell, nodeDown(node))
	note(NodesCordoned, node.Spec.Unschedulable && f.owner.ref.Kind != "DaemonSet")
	for _, taint := range untolerated(f.pod, node) {
		own := strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		note(TaintNotTolerated, !own)
		note(nodeUnwell, own && taint.Key != corev1.TaintNodeUnschedulable)
	}
	load := f.scene.loadOf(node.Name)
	for name, amount := range f.requests {
		total := load.requests[name].DeepCopy()
		total.Add(amount)
		note(shortage(name), len(node.Status.Allocatable) > 0 && !amount.IsZero() && total.Cmp(node.Status.Allocatable[name]) > 0)
	}
	note(HostPortConflict, slices.ContainsFunc(hostPorts(f.pod), func(port corev1.ContainerPort) bool { return load.ports[port] }))
	note(PodAntiAffinityConflict, slices.ContainsFunc(f.shunned, func(d domains) bool { return d.hold(node) }))
	note(PodAntiAffinityConflict, slices.ContainsFunc(f.sought, func(d domains) bool { return !d.hold(node) }))
	for _, spread := range f.Spec.TopologySpreadConstraints {
		_, labelled := node.Labels[spread.TopologyKey]
		note(TopologySpreadUnsatisfiable, spread.WhenUnsatisfiable == corev1.DoNotSchedule && !labelled)
	}
	return distinct(found)
}

// load is what the pods that were read take of a Node.
type load struct {
	requests corev1.ResourceList
	ports    map[corev1.ContainerPort]bool
}

func (s *scene) loadOf(node string) load {
	if known, ok := s.loads[node]; ok {
		return known
	}
	total := load{corev1.ResourceList{}, map[corev1.ContainerPort]bool{}}
	for _, p := range filter(s.podsOn[node], (*pod).live) {
		for name, amount := range requestsOf(p) {
			sum := total.requests[name]
			sum.Add(amount)
			total.requests[name] = sum
		}
		for _, port := range hostPorts(p) {
			total.ports[port] = true
		}
	}
	s.loads[node] = total
	return total
}

func hostPorts(p *pod) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for _, port := range declaredPorts(&p.Spec) {
		if port.HostPort != 0 {
			ports = append(ports, corev1.ContainerPort{HostPort: port.HostPort, Protocol: protocolOr(port.Protocol)})
		}
	}
	return ports
}
