package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/internal/evidence"
)

// The causes that lie in a Node or in the control plane.
const (
	KubeletDown           Cause = "KubeletDown"
	ContainerRuntimeDown  Cause = "ContainerRuntimeDown"
	KubeProxyDown         Cause = "KubeProxyDown"
	SchedulerDown         Cause = "SchedulerDown"
	NodePressure          Cause = "NodePressure"
	NodeNetworkDelay      Cause = "NodeNetworkDelay"
	NodePacketLoss        Cause = "NodePacketLoss"
	PodNetworkSetupFailed Cause = "PodNetworkSetupFailed"
)

const (
	describeNode = "See the Node's conditions and events: kubectl describe node {node}"
	cordonNode   = "Keep new pods off it meanwhile: kubectl cordon {node}"
)

var nodeFamily = Family{
	Name: "Nodes and control plane", clear: "The Nodes in use are ready and under no pressure, and the scheduler answers.",
	needs: []string{"nodes"},
	Causes: []Rule{{
		Cause: KubeletDown, Subject: theNode, find: nodeFails(KubeletDown, "has stopped reporting: its kubelet is down, or the machine is"),
		Meaning: "A Node's kubelet has stopped reporting, or says that it is not ready.",
		Advice:  []string{"On the Node, if it is up: systemctl status kubelet", describeNode},
	}, {
		Cause: ContainerRuntimeDown, Subject: theNode, find: nodeFails(ContainerRuntimeDown, "cannot run containers: its container runtime is down"),
		Meaning: "A Node's kubelet cannot reach its container runtime.",
		Advice:  []string{"On the Node: systemctl status containerd crio", describeNode},
	}, {
		Cause: KubeProxyDown, Subject: "the Node where the failing clients run", find: eachNode(kubeProxyDown),
		Meaning: "Pods on a Node cannot reach Services that are sound, because the Node's Service rules are not kept up.",
		Advice:  []string{"Check kube-proxy there: kubectl get pods -n kube-system -o wide --field-selector spec.nodeName={node}", cordonNode},
	}, {
		Cause: SchedulerDown, Subject: "the control-plane Node, or else the workload that is Pending", find: eachPod(schedulerDown),
		Meaning: "No scheduler has looked at a pod that waits for a Node.",
		Advice:  []string{"See when the scheduler last led: kubectl get lease kube-scheduler -n kube-system -o yaml", "Check its pod or service on the control plane."},
	}, {
		Cause: NodePressure, Subject: theNode, find: eachNode(nodePressure),
		Meaning: "A Node is short of memory, disk or process ids, and turns pods out or away.",
		Advice:  []string{describeNode, "Free the resource on the Node, or move its largest pods."},
	}, {
		Cause: NodeNetworkDelay, Subject: theNode, find: nodeNetwork(NodeNetworkDelay),
		Meaning: "Calls to and from the pods of one Node have become slow.",
		Advice:  []string{"Check the Node's link and its queues.", cordonNode},
	}, {
		Cause: NodePacketLoss, Subject: theNode, find: nodeNetwork(NodePacketLoss),
		Meaning: "A Node keeps having to send packets again, and its pods' calls are slow.",
		Advice:  []string{"Check the Node's link for errors and drops.", cordonNode},
	}, {
		Cause: PodNetworkSetupFailed, Subject: theNode,
		Meaning: "A Node's network plugin cannot give pods a network.",
		Advice:  []string{"Check the network plugin's pod there: kubectl get pods -A -o wide --field-selector spec.nodeName={node}", cordonNode},
		find:    either(nodeFails(PodNetworkSetupFailed, "cannot give pods a network: its network plugin is not ready"), eachPod(sandboxFails)),
	}},
}

func eachNode(check func(*scene, *corev1.Node) *finding) finder {
	return each(func(s *scene) []*corev1.Node { return s.Objects.Nodes }, check)
}

func nodeFinding(name string, confidence float64, format string, args ...any) *finding {
	return newFinding(ref("Node", "", name), confidence, "Node %s %s", name, fmt.Sprintf(format, args...)).named("node", name)
}

// sufferers are the workloads in scope that have a pod on a Node, or one that waits for it.
func (s *scene) sufferers(node *corev1.Node, suffers func(*pod) bool) []*workload {
	var found []*workload
	for _, p := range s.podsOn[node.Name] {
		if s.inScope(p.Namespace) && p.Status.Phase != corev1.PodSucceeded && suffers(p) {
			found = append(found, p.owner)
		}
	}
	for _, p := range s.podsOn[""] {
		if verdict := s.placement(p); verdict.obstacle == nodeUnwell && verdict.nearest == node {
			found = append(found, p.owner)
		}
	}
	return distinct(found)
}

// concern is how much a Node's fault has to do with the diagnosis. Clusters have spare and dying Nodes.
func (s *scene) concern(node *corev1.Node, sufferers []*workload, since time.Time) float64 {
	switch {
	case len(sufferers) > 0 || s.Target != nil && *s.Target == evidence.RefOf(node):
		return proven
	case len(s.Symptoms) > 0 && s.within(eventLife, since):
		return inferred
	}
	return faint
}

var runtimeWordings = []string{"container runtime is down", "container runtime status check", "pleg is not healthy", "containerd.sock", "crio.sock", "docker.sock", "cri-dockerd.sock"}

// nodeFault says what is wrong with a Node. The cause is empty if nothing is.
func (s *scene) nodeFault(node *corev1.Node) (Cause, *remark) {
	ready := nodeCondition(node, corev1.NodeReady)
	status := remarks{}.and(node, ready.Message)
	runtime := first(s.eventsOf(evidence.RefOf(node), "ContainerGCFailed", "ImageGCFailed"), func(e *corev1.Event) bool {
		return has(e.Message, runtimeWordings...) && s.within(lately, lastSeen(e)) && !lastSeen(e).Before(ready.LastTransitionTime.Add(-time.Minute))
	})
	switch {
	case !nodeDown(node):
		return s.earlyNodeFault(node)
	case status.with(runtimeWordings...) != nil:
		return ContainerRuntimeDown, status[0]
	case status.with("network", "cni") != nil:
		return PodNetworkSetupFailed, status[0]
	case runtime != nil:
		return ContainerRuntimeDown, &remark{runtime, runtime.Message}
	}
	return KubeletDown, cmp.Or(status.newest(), &remark{node, "status.conditions[Ready].status: " + string(ready.Status)})
}

// earlyNodeFault finds what the Ready condition takes most of a minute to show.
func (s *scene) earlyNodeFault(node *corev1.Node) (Cause, *remark) {
	for _, p := range filter(s.podsOn[node.Name], (*pod).creating) {
		if said := remarksOf(p.events("FailedCreatePodSandBox")).newest(); said != nil && has(said.text, runtimeWordings...) {
			return ContainerRuntimeDown, said
		}
	}
	if c := nodeCondition(node, corev1.NodeNetworkUnavailable); c.Status == corev1.ConditionTrue {
		return PodNetworkSetupFailed, &remark{node, "status.conditions[NetworkUnavailable].status: True"}
	}
	if lease := lookup[*coordinationv1.Lease](s, "Lease", corev1.NamespaceNodeLease, node.Name); s.lapsed(lease) {
		return KubeletDown, &remark{lease, "spec.renewTime: " + lease.Spec.RenewTime.UTC().Format(metav1.RFC3339Micro)}
	}
	return "", nil
}

// lapsed reports whether a Lease has run out. Reads take time, so it is held against the newest Lease, not the clock.
func (s *scene) lapsed(lease *coordinationv1.Lease) bool {
	if lease == nil || lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil {
		return false
	}
	return s.lastRenewal.Sub(lease.Spec.RenewTime.Time) > time.Duration(*lease.Spec.LeaseDurationSeconds)*time.Second
}

func nodeFails(cause Cause, does string) finder {
	return eachNode(func(s *scene, node *corev1.Node) *finding {
		found, said := s.nodeFault(node)
		if found != cause {
			return nil
		}
		sufferers := s.sufferers(node, func(p *pod) bool {
			return p.Status.Phase != corev1.PodFailed && (p.owner.ref.Kind != "DaemonSet" || !node.Spec.Unschedulable)
		})
		confidence := s.concern(node, sufferers, nodeCondition(node, corev1.NodeReady).LastTransitionTime.Time)
		return nodeFinding(node.Name, confidence, "%s.", does).explaining(sufferers...).said(said).field(node, "status.conditions[Ready].status")
	})
}

func pressureOn(node *corev1.Node) corev1.NodeCondition {
	if node == nil {
		return corev1.NodeCondition{}
	}
	return first(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Status == corev1.ConditionTrue && slices.Contains([]corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure}, c.Type)
	})
}

func nodePressure(s *scene, node *corev1.Node) *finding {
	pressure := pressureOn(node)
	if pressure.Type == "" {
		return nil
	}
	sufferers := s.sufferers(node, func(p *pod) bool { return p.Status.Reason == "Evicted" && p.failureMatters() })
	confidence := s.concern(node, sufferers, pressure.LastTransitionTime.Time)
	if hosted := s.sufferers(node, (*pod).live); len(sufferers) == 0 && len(hosted) > 0 {
		confidence = max(confidence, inferred)
		return nodeFinding(node.Name, confidence, "has %s, and may evict its pods.", pressure.Type).threatening(hosted).field(node, conditionPaths(pressure.Type)...)
	}
	return nodeFinding(node.Name, confidence, "has %s, and turns pods out or away.", pressure.Type).explaining(sufferers...).field(node, conditionPaths(pressure.Type)...)
}

func conditionPaths[T ~string](of T) []string {
	at := "status.conditions[" + string(of) + "]."
	return []string{at + "message", at + "reason", at + "status"}
}

func sandboxFails(_ *scene, p *pod) *finding {
	if !p.creating() || p.condition(corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue {
		return nil
	}
	events := p.events("FailedCreatePodSandBox", "NetworkNotReady")
	said := remarksOf(events).newest()
	if said == nil || !has(said.text, "network", "cni", "ip address") || has(said.text, runtimeWordings...) {
		return nil
	}
	confidence := proven
	if p.age() < settling && len(events) == 1 && events[0].Count < 2 {
		confidence = possible
	}
	return nodeFinding(p.Spec.NodeName, confidence, "cannot give a network to the pods of %s: %s.", p.owner.ref, said).explaining(p.owner).said(said)
}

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
	if svc == nil || !c.shows(signConnectTimeout, signRefused) || c.shows(signResolverDown) || !c.harmful() || svc.headless() ||
		!svc.serving() || !c.after(svc.servingSince().Add(settling/3)) || slices.ContainsFunc(svc.pods, func(p *pod) bool { return !p.ready() || s.stranded(p) }) {
		return false
	}
	// A caller that only passes on the words of its own dependency has no setting for the Service.
	configured := filter(svc.callers, func(w *workload) bool {
		return slices.ContainsFunc(w.calls, func(call *evidence.Call) bool { return call.Setting != "" && s.serviceCalled(call) == svc })
	})
	if !slices.Contains(configured, caller.owner) && overlap(configured, reach(caller.owner.callees, calleesOf)) {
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
