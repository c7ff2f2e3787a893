package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The causes of a pod that finds no Node.
const (
	NodeSelectorMismatch         Cause = "NodeSelectorMismatch"
	NodeAffinityMismatch         Cause = "NodeAffinityMismatch"
	PodAntiAffinityConflict      Cause = "PodAntiAffinityConflict"
	TopologySpreadUnsatisfiable  Cause = "TopologySpreadUnsatisfiable"
	TaintNotTolerated            Cause = "TaintNotTolerated"
	NodesCordoned                Cause = "NodesCordoned"
	InsufficientCPU              Cause = "InsufficientCPU"
	InsufficientMemory           Cause = "InsufficientMemory"
	InsufficientExtendedResource Cause = "InsufficientExtendedResource"
	HostPortConflict             Cause = "HostPortConflict"
	Preempted                    Cause = "Preempted"
)

const thePending = "the workload that is Pending"

var (
	labelAdvice    = []string{"Compare with the Nodes' labels: kubectl get nodes --show-labels", "Correct the pod template: " + editCommand}
	capacityAdvice = []string{"Lower the request, or add a Node that has room: " + editCommand, "See what the Nodes have left: kubectl describe nodes"}
)

var schedulingFamily = Family{
	Name: "Scheduling", clear: "No pod is kept off the Nodes by a selector, a taint, a rule of placement or a lack of room.",
	Causes: []Rule{{
		Cause: NodeSelectorMismatch, Subject: thePending, Advice: labelAdvice,
		Meaning: "No Node has the labels of the pod's nodeSelector.",
		find: unplaced(NodeSelectorMismatch, "spec.nodeSelector", func(p *pod, _ *corev1.Node) string {
			return "no Node for workloads has the labels " + labels.FormatLabels(p.Spec.NodeSelector)
		}),
	}, {
		Cause: NodeAffinityMismatch, Subject: thePending, Advice: labelAdvice,
		Meaning: "No Node meets the pod's required node affinity.",
		find:    unplaced(NodeAffinityMismatch, "spec.affinity.nodeAffinity.required", because("no Node meets its required node affinity")),
	}, {
		Cause: PodAntiAffinityConflict, Subject: thePending,
		Meaning: "Required pod affinity or anti-affinity rules out every Node.",
		Advice:  []string{"Make the rule a preference, run fewer replicas, or add a Node: " + editCommand},
		find:    unplaced(PodAntiAffinityConflict, "spec.affinity.pod", because("its rules about which pods to share a Node with leave it none")),
	}, {
		Cause: TopologySpreadUnsatisfiable, Subject: thePending,
		Meaning: "A topology spread constraint with DoNotSchedule cannot be met.",
		Advice:  []string{"Check the constraint's topologyKey and maxSkew, or make it ScheduleAnyway: " + editCommand},
		find:    unplaced(TopologySpreadUnsatisfiable, "spec.topologySpreadConstraints", because("its topology spread constraint cannot be met")),
	}, {
		Cause: TaintNotTolerated, Subject: thePending,
		Meaning: "The Nodes that would fit have a taint that the pod does not tolerate.",
		Advice:  []string{"See the taint, and remove it if it is a leftover: kubectl describe node {node}", "Or add a toleration: " + editCommand},
		find:    unplaced(TaintNotTolerated, "spec.taints", describeTaint),
	}, {
		Cause: NodesCordoned, Subject: thePending,
		Meaning: "The Nodes that would fit are cordoned.",
		Advice:  []string{"If the maintenance is over: kubectl uncordon {node}", "See which Nodes are cordoned: kubectl get nodes"},
		find:    unplaced(NodesCordoned, "spec.unschedulable", because("the Nodes that would fit it are cordoned")),
	}, {
		Cause: InsufficientCPU, Subject: thePending, Advice: capacityAdvice,
		Meaning: "No Node has as much CPU free as the pod requests.",
		find:    unplaced(InsufficientCPU, "", shortOf(InsufficientCPU)),
	}, {
		Cause: InsufficientMemory, Subject: thePending, Advice: capacityAdvice,
		Meaning: "No Node has as much memory free as the pod requests.",
		find:    unplaced(InsufficientMemory, "", shortOf(InsufficientMemory)),
	}, {
		Cause: InsufficientExtendedResource, Subject: thePending, Advice: capacityAdvice,
		Meaning: "No Node has enough of another resource, such as GPUs, huge pages, local storage or pod slots.",
		find:    unplaced(InsufficientExtendedResource, "", shortOf(InsufficientExtendedResource)),
	}, {
		Cause: HostPortConflict, Subject: thePending,
		Meaning: "A port of the host that the pod wants is taken on every Node that would fit.",
		Advice:  []string{"Drop or change the hostPort, or run at most one replica on a Node: " + editCommand},
		find:    either(unplaced(HostPortConflict, "", because("the host port that it wants is taken on every Node")), eachContainer(hostPortInUse)),
	}, {
		Cause: Preempted, Subject: thePending, find: eachPod(preempted),
		Meaning: "A pod of higher priority took the place of the workload's pod, and there is no other.",
		Advice:  []string{"Add capacity, or review the priorities: kubectl get priorityclasses", describePod},
	}},
}

type explanation func(p *pod, nearest *corev1.Node) string

func because(reason string) explanation { return func(*pod, *corev1.Node) string { return reason } }

func describeTaint(p *pod, nearest *corev1.Node) string {
	if nearest != nil {
		if taints := untolerated(p, nearest); len(taints) > 0 {
			return fmt.Sprintf("it does not tolerate the taint %s of the Nodes that would fit it", taints[0].ToString())
		}
	}
	return "it does not tolerate a taint of the Nodes that would fit it"
}

func shortOf(cause Cause) explanation {
	return func(p *pod, _ *corev1.Node) string {
		var asked []string
		requests := requestsOf(p)
		for _, name := range slices.Sorted(maps.Keys(requests)) {
			if amount := requests[name]; shortage(name) == cause {
				asked = append(asked, amount.String()+" of "+string(name))
			}
		}
		if len(asked) == 0 {
			return "no Node has room for it"
		}
		return "no Node has the " + strings.Join(asked, " and ") + " free that it requests"
	}
}

// unplaced finds the pods that one obstacle keeps off the Nodes. The path is of the field, in the pod or the Node, that shows it.
func unplaced(cause Cause, path string, explain explanation) finder {
	return eachPod(func(s *scene, p *pod) *finding {
		verdict := s.placement(p)
		if verdict.obstacle != cause || s.preemption(p) != nil {
			return nil
		}
		f := p.finding(shown, "cannot be scheduled: %s.", explain(p, verdict.nearest)).confirmedBy(verdict.said)
		if cause != TaintNotTolerated && cause != NodesCordoned {
			f.change = cmp.Or(s.scaleUp(p.owner), f.change)
		}
		if p.Status.NominatedNodeName != "" && p.age() < startAllowance {
			f.confidence = possible // other pods are making way for it
		}
		if path != "" {
			f.field(p.Pod, path)
		}
		for _, c := range p.Spec.Containers {
			for _, name := range slices.Sorted(maps.Keys(c.Resources.Requests)) {
				if shortage(name) == cause {
					f.field(p.Pod, fmt.Sprintf("spec.containers[%s].resources.requests.%s", c.Name, name))
				}
			}
		}
		if node := verdict.nearest; node != nil {
			f.named("node", node.Name)
			if cause == TaintNotTolerated || cause == NodesCordoned {
				f.field(node, path+"[0].key", path+":")
			}
		}
		if scaleUp := p.events("TriggeredScaleUp"); len(scaleUp) > 0 && s.within(lately, lastSeen(scaleUp[0])) {
			f.confidence = possible
			f.summary += " A Node is being added for it."
		}
		return f.field(p.Pod, "status.phase")
	})
}

func hostPortInUse(_ *scene, c *container) *finding {
	said := showing(c.complaints, signPortInUse).remark(signPortInUse)
	if said == nil || !c.pod.Spec.HostNetwork || len(c.pod.Spec.Containers) > 1 {
		return nil
	}
	return c.finding(shown, "uses the network of Node %s, where its port is taken: %s.", c.pod.Spec.NodeName, said).
		said(said).field(c.pod.Pod, "spec.hostNetwork")
}

// preemption says that a waiting pod replaces one that was preempted.
func (s *scene) preemption(p *pod) *remark {
	if !p.unscheduled() {
		return nil
	}
	if old := p.owner.preempted; old != nil {
		return &remark{old.Pod, old.condition(corev1.DisruptionTarget).Message}
	}
	e := s.preemptions[ref("Pod", p.Namespace, generatedFrom(p.Name))]
	if e == nil || lastSeen(e).Sub(p.CreationTimestamp.Time).Abs() > lately {
		return nil
	}
	return &remark{e, e.Message}
}

// generatedFrom is the part of a pod's name that its siblings share.
func generatedFrom(name string) string { return name[:strings.LastIndex(name, "-")+1] }

func preempted(s *scene, p *pod) *finding {
	said := s.preemption(p)
	if said == nil {
		return nil
	}
	f := p.finding(proven, "lost its place to a pod of higher priority, and no Node has room for it now.").said(said).said(s.placement(p).said)
	f.change = nil
	return f
}
