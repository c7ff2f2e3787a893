package diagnose

import (
	"cmp"
	"fmt"
	"slices"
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
