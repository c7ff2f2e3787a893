package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
)

// placement is why a pod finds no Node.
type placement struct {
	// obstacle is empty when the pod is placed, or the reason is not the scheduler's rules.
	obstacle Cause
	// nearest is a Node that the obstacle alone, or nearly, keeps the pod from.
	nearest *corev1.Node
	said    *remark
}

// nodeUnwell is the obstacle of a Node that is down or under pressure. The Node is the cause then.
const nodeUnwell Cause = "nodeUnwell"

// obstacleOrder settles ties: what someone did to the Nodes comes before how full the rest are.
var obstacleOrder = []Cause{
	nodeUnwell, NodesCordoned, TaintNotTolerated, HostPortConflict, PodAntiAffinityConflict, TopologySpreadUnsatisfiable,
	InsufficientExtendedResource, InsufficientCPU, InsufficientMemory, VolumeAttachFailed, NodeSelectorMismatch, NodeAffinityMismatch,
}

// schedulerSays is the scheduler's latest word on a pod.
func (p *pod) schedulerSays() *remark {
	said := remarks{}.and(p.Pod, p.condition(corev1.PodScheduled).Message)
	return append(said, remarksOf(p.events("FailedScheduling"))...).newest()
}

// rejected reports whether the scheduler has tried to place the pod, and could not.
func (p *pod) rejected() bool {
	return p.unscheduled() && (p.condition(corev1.PodScheduled).Status == corev1.ConditionFalse || p.schedulerSays() != nil)
}

// placement is worked out for the first waiting pod of a workload: its siblings wait for the same.
func (s *scene) placement(p *pod) placement {
	if !p.unscheduled() || !p.rejected() {
		return placement{}
	}
	if p.owner.placement == nil {
		p.owner.placement = ptr.To(s.place(p))
	}
	return *p.owner.placement
}

func (s *scene) place(p *pod) placement {
	said := p.schedulerSays()
	counts := obstaclesSaid(p, said)
	nodes := filter(s.Objects.Nodes, func(node *corev1.Node) bool { return !reservedFrom(p, node) })
	if len(nodes) == 0 {
		nodes = s.Objects.Nodes
	}
	if len(nodes) == 0 {
		return placement{obstacle: likeliestSaid(counts), said: said}
	}
	// The pod's own choice of Nodes comes first: what is wrong with the others does not matter.
	selector := labels.SelectorFromSet(p.Spec.NodeSelector)
	if nodes = filter(nodes, func(node *corev1.Node) bool { return selector.Matches(labels.Set(node.Labels)) }); len(nodes) == 0 {
		return placement{obstacle: NodeSelectorMismatch, said: said}
	}
	affinity := nodeaffinity.GetRequiredNodeAffinity(p.Pod)
	if nodes = filter(nodes, func(node *corev1.Node) bool { fits, err := affinity.Match(node); return fits && err == nil }); len(nodes) == 0 {
		return placement{obstacle: NodeAffinityMismatch, said: said}
	}
	verdict := s.nearestMiss(p, nodes, counts)
	verdict.said = said
	return verdict
}

// nearestMiss finds the commonest obstacle among the Nodes that have the fewest.
func (s *scene) nearestMiss(p *pod, nodes []*corev1.Node, said map[Cause]int) placement {
	// Other namespaces' pods are not read, so only the scheduler knows how full a Node is.
	for _, known := range []Cause{nodeUnwell, NodesCordoned, TaintNotTolerated, NodeSelectorMismatch, NodeAffinityMismatch} {
		delete(said, known)
	}
	unseen := commonest(said)
	fit := s.newFit(p)
	fewest, counts, example := len(obstacleOrder), map[Cause]int{}, map[Cause]*corev1.Node{}
	for _, node := range nodes {
		obstacles := fit.obstacles(node)
		if len(obstacles) == 0 {
			if unseen == "" {
				return placement{}
			}
			obstacles = []Cause{unseen}
		}
		if len(obstacles) < fewest {
			fewest, counts, example = len(obstacles), map[Cause]int{}, map[Cause]*corev1.Node{}
		}
		for _, obstacle := range obstacles {
			if len(obstacles) == fewest {
				counts[obstacle]++
				example[obstacle] = cmp.Or(example[obstacle], node)
			}
		}
	}
	obstacle := commonest(counts)
	return placement{obstacle: obstacle, nearest: example[obstacle]}
}

func commonest(counts map[Cause]int) Cause {
	if most := slices.MaxFunc(obstacleOrder, func(a, b Cause) int { return counts[a] - counts[b] }); counts[most] > 0 {
		return most
	}
	return ""
}

// likeliestSaid reads the scheduler's counts with no Nodes to check them against. The scheduler
// stops at a Node's first obstacle, so those that it tests late are of Nodes that nearly fit.
func likeliestSaid(counts map[Cause]int) Cause {
	late := map[Cause]int{}
	for _, obstacle := range obstacleOrder[3:10] {
		late[obstacle] = counts[obstacle]
	}
	return cmp.Or(commonest(late), commonest(counts))
}

var countedReason = regexp.MustCompile(`(\d+) ((?:node\(s\)|Insufficient|Too many)[^,]*)`)

// obstaclesSaid counts the Nodes per obstacle in a message such as "0/4 nodes are available: 3 Insufficient cpu, ...".
func obstaclesSaid(p *pod, said *remark) map[Cause]int {
	counts := map[Cause]int{}
	if said == nil {
		return counts
	}
	text, _, _ := strings.Cut(said.text, "preemption:")
	for _, match := range countedReason.FindAllStringSubmatch(text, -1) {
		count, _ := strconv.Atoi(match[1]) // digits, by the expression
		counts[obstacleNamed(p, match[2])] += count
	}
	return counts
}

func obstacleNamed(p *pod, reason string) Cause {
	if rest, ok := strings.CutPrefix(reason, "Insufficient "); ok {
		name, _, _ := strings.Cut(rest, " ")
		return shortage(corev1.ResourceName(strings.TrimSuffix(name, ".")))
	}
	switch {
	case has(reason, "too many pods"):
		return InsufficientExtendedResource
	case has(reason, "node-role.kubernetes.io/"):
		return ""
	case has(reason, "unschedulable"):
		return NodesCordoned
	case has(reason, "node.kubernetes.io/"):
		return nodeUnwell
	case has(reason, "taint"):
		return TaintNotTolerated
	case has(reason, "free ports"):
		return HostPortConflict
	case has(reason, "topology spread"):
		return TopologySpreadUnsatisfiable
	case has(reason, "volume node affinity", "persistentvolume's node affinity", "max volume count", "volume zone"):
		return VolumeAttachFailed
	case has(reason, "anti-affinity", "pod affinity"):
		return PodAntiAffinityConflict
	case has(reason, "node affinity", "node selector") && len(p.Spec.NodeSelector) > 0:
		return NodeSelectorMismatch
	case has(reason, "node affinity"):
		return NodeAffinityMismatch
	}
	return ""
}

func shortage(name corev1.ResourceName) Cause {
	switch name {
	case corev1.ResourceCPU:
		return InsufficientCPU
	case corev1.ResourceMemory:
		return InsufficientMemory
	}
	return InsufficientExtendedResource
}

func controlPlane(node *corev1.Node) bool {
	_, current := node.Labels["node-role.kubernetes.io/control-plane"]
	_, older := node.Labels["node-role.kubernetes.io/master"]
	return current || older || slices.Contains([]string{"master", "control-plane"}, node.Labels["kubernetes.io/role"])
}

// reservedFrom reports whether a Node is the control plane's, and closed to the pod as it always is.
func reservedFrom(p *pod, node *corev1.Node) bool {
	return controlPlane(node) && (node.Spec.Unschedulable || slices.ContainsFunc(untolerated(p, node), func(taint corev1.Taint) bool {
		return strings.HasPrefix(taint.Key, "node-role.kubernetes.io/") || taint.Key == "CriticalAddonsOnly"
	}))
}

func untolerated(p *pod, node *corev1.Node) []corev1.Taint {
	return filter(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.TolerationsTolerateTaint(logr.Discard(), p.Spec.Tolerations, &taint, true)
	})
}

func requestsOf(p *pod) corev1.ResourceList {
	return resourcehelper.PodRequests(p.Pod, resourcehelper.PodResourcesOptions{})
}
