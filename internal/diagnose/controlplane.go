package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/internal/evidence"
)

// systemPods lists the pods of kube-system whose names begin with a component's.
func (s *scene) systemPods(components ...string) []*pod {
	return filter(s.podsBy.candidates(metav1.NamespaceSystem, nil), func(p *pod) bool {
		return slices.ContainsFunc(components, func(name string) bool { return strings.HasPrefix(p.Name, name) })
	})
}

// schedulerDown rests on silence: a scheduler that runs places a pod, or says why not, within a second.
func schedulerDown(s *scene, p *pod) *finding {
	const failover = 20 * time.Second // a standby takes over a Lease of 15 s
	if !p.unscheduled() || p.rejected() {
		return nil
	}
	if name := p.Spec.SchedulerName; differ(name, corev1.DefaultSchedulerName) {
		if p.age() < failover {
			return nil
		}
		return p.finding(shown, "waits for a scheduler named %s, which has not looked at its pod in %s.", name, age(p.age())).field(p.Pod, "spec.schedulerName", "status.phase")
	}
	lease := lookup[*coordinationv1.Lease](s, "Lease", metav1.NamespaceSystem, "kube-scheduler")
	pods := s.systemPods("kube-scheduler")
	dead := s.lapsed(lease) || len(pods) > 0 && !slices.ContainsFunc(pods, (*pod).ready)
	if p.age() < failover && !dead {
		return nil
	}
	f := p.owner.finding(shown, "has had a pod waiting for %s, and no scheduler has looked at it.", age(p.age()))
	if node := s.schedulerHost(lease, pods); node != nil {
		f.subject, f.summary = evidence.RefOf(node), "The scheduler on Node "+node.Name+" is down. "+f.summary
	}
	if dead {
		f.confidence = proven
	}
	if s.lapsed(lease) {
		f.field(lease, "spec.renewTime")
	}
	return f.field(p.Pod, "status.phase", "metadata.creationTimestamp")
}

func (s *scene) schedulerHost(lease *coordinationv1.Lease, pods []*pod) *corev1.Node {
	var leader, host *corev1.Node
	if lease != nil && lease.Spec.HolderIdentity != nil {
		name, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
		leader = s.node(name)
	}
	if len(pods) > 0 {
		host = s.node(pods[0].Spec.NodeName)
	}
	return cmp.Or(leader, host, first(s.Objects.Nodes, controlPlane))
}

// kubeProxyDown goes by kube-proxy's pod where there is one, and else by what the Node's pods cannot reach.
func kubeProxyDown(s *scene, node *corev1.Node) *finding {
	if nodeDown(node) {
		return nil
	}
	var cutOff []*complaint
	for _, p := range s.podsOn[node.Name] {
		for _, c := range p.containers {
			cutOff = append(cutOff, filter(c.complaints, s.cutOffFromService)...)
		}
	}
	proxy := first(s.podsOn[node.Name], func(p *pod) bool {
		return p.Namespace == metav1.NamespaceSystem && strings.HasPrefix(p.Name, "kube-proxy") && p.live()
	})
	broken := proxy != nil && !proxy.ready() && (proxy.overdue() || slices.ContainsFunc(proxy.containers, (*container).crashing))
	var f *finding
	switch {
	case broken:
		hosted := s.sufferers(node, (*pod).live)
		f = nodeFinding(node.Name, min(s.concern(node, hosted, s.now), likely), "has no working kube-proxy, so its pods lose touch with Services.").
			threatening(hosted).field(proxy.Pod, "status.conditions[Ready].status")
	case len(cutOff) > 0 && proxy == nil:
		f = nodeFinding(node.Name, probable, "does not route to Services: its pods cannot reach Service %s, whose own pods are ready. Its kube-proxy is probably down.", cutOff[0].service.Name)
		if !slices.ContainsFunc(cutOff, func(c *complaint) bool { return c.shows(signConnectTimeout) || c.service != cutOff[0].service }) {
			f.confidence = possible // one Service that refuses may have a fault of its own
		}
	default:
		return nil
	}
	for _, c := range cutOff {
		f.explaining(c.container.pod.owner).said(c.remark(signConnectTimeout, signRefused))
		f.blames = append(f.blames, c.service.backends...)
	}
	if broken && len(cutOff) > 0 {
		f.confidence, f.blames = proven, nil
	}
	return f
}

// cutOffFromService reports whether a pod keeps failing to connect to a Service that is sound, and was so then.
func (s *scene) cutOffFromService(c *complaint) bool {
	svc, caller := c.service, c.container.pod
	if svc == nil || !c.shows(signConnectTimeout, signRefused) || c.shows(signResolverDown) || !c.harmful() || !c.persists() || c.ceased() || svc.headless() ||
		!svc.serving() || !c.after(svc.servingSince().Add(settling/3)) || slices.ContainsFunc(svc.pods, func(p *pod) bool { return !p.ready() || s.stranded(p) }) {
		return false
	}
	// A caller that only passes on the words of its own dependency has no setting for the Service.
	configured := func(w *workload) bool {
		return slices.ContainsFunc(w.calls, func(call *evidence.Call) bool { return call.Setting != "" && s.serviceCalled(call) == svc })
	}
	if !configured(caller.owner) && slices.ContainsFunc(reach(caller.owner.callees, calleesOf), configured) {
		return false
	}
	for _, call := range caller.owner.calls {
		if s.serviceCalled(call) == svc {
			if policy, _ := s.policyBetween(caller, svc, call.Port); policy != nil || !svc.offers(call.Port) {
				return false
			}
		}
	}
	return true
}
