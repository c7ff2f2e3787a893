package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// slowdown is a workload whose answers have become slow.
type slowdown struct {
	*workload
	tail *episode
	// strength is how many times slower the tail is, weighted up when the typical request is slower
	// too. A caller adds its own work to a delay, so the ratio is greatest where the delay arises.
	strength float64
}

// slower is the least ratio that counts: percentiles come from buckets that may be 2.5 times apart.
const slower = 3

// slowdowns lists the workloads that are slow, the strongest first.
func (s *scene) slowdowns() []slowdown {
	if s.slow != nil {
		return s.slow
	}
	const by, fullWeight = 0.05, 10 // people notice 50 ms
	s.slow = []slowdown{}
	for _, w := range s.workloads {
		if tail := s.episodeOf(w, slower, by, "latency_p90_seconds", "latency_p95_seconds", "latency_p50_seconds"); tail != nil && w.ready >= w.desired {
			typical := s.episodeOf(w, 1, 0, "latency_p50_seconds")
			s.slow = append(s.slow, slowdown{w, tail, tail.ratio() * min(typical.ratio(), fullWeight)})
		}
	}
	slices.SortStableFunc(s.slow, func(a, b slowdown) int { return cmp.Compare(b.strength, a.strength) })
	return s.slow
}

// origins are the slowdowns that no dependency accounts for. One does if it has slowed in earnest,
// and not only in the few requests that a slow caller feeds to it bit by bit.
func (s *scene) origins() []slowdown {
	const share = 10
	strength := map[*workload]float64{}
	for _, slow := range s.slowdowns() {
		strength[slow.workload] = slow.strength
	}
	return filter(s.slowdowns(), func(slow slowdown) bool {
		return !slices.ContainsFunc(reach(slow.callees, calleesOf), func(w *workload) bool {
			return w != slow.workload && strength[w] >= slow.strength/2 && strength[w] >= share
		})
	})
}

func networkDelay(s *scene) []*finding {
	if cause, _, _ := s.nodeNetworkFault(); cause != "" {
		return nil
	}
	// Below this, a slowdown is within what load alone does to a busy service.
	const marked = 20
	var found []*finding
	leaders := map[string]slowdown{}
	for _, slow := range s.origins() {
		leader, led := leaders[slow.ref.Namespace]
		if !led {
			leaders[slow.ref.Namespace] = slow
		}
		confidence := likely
		switch {
		case led && slow.strength < leader.strength/2:
			continue
		case led || slow.strength < marked:
			confidence = possible
		case slow.strength < slow.tail.ratio()*slower && len(slow.callers) == 0 && len(s.slowdowns()) > 1:
			confidence = plausible // only its tail is slow, as it would be behind a slow caller
		}
		f := slow.callerFinding(nil, confidence, "has become slow, from %s to %s, with no lack of CPU and no slower dependency. The time probably goes on its network.",
			seconds(slow.tail.before.Value), seconds(slow.tail.peak.Value)).episode(slow.tail)
		f.blames = reach([]*workload{slow.workload}, calleesOf)
		found = append(found, f)
	}
	// Two that are slow alike, with no call known between them, cannot be told apart.
	for _, f := range found[min(1, len(found)):] {
		if f.subject.Namespace == found[0].subject.Namespace && s.strengthOf(f.explains[0]) > 0.8*s.strengthOf(found[0].explains[0]) {
			found[0].confidence = min(found[0].confidence, plausible)
		}
	}
	return found
}

func (s *scene) strengthOf(w *workload) float64 {
	return first(s.slowdowns(), func(slow slowdown) bool { return slow.workload == w }).strength
}

// nodeNetworkFault tells loss from delay. A Node that loses packets must send them again itself, and so
// retransmits most. One that only delays them makes its peers retransmit, as their timers run out.
func (s *scene) nodeNetworkFault() (Cause, *corev1.Node, *episode) {
	const times, by = 5, 1.0 // a packet a second: healthy Nodes stay well below
	slowOn := map[string]int{}
	for _, slow := range s.slowdowns() {
		for _, p := range slow.suspects {
			slowOn[p.Spec.NodeName]++
		}
	}
	resent := func(node *corev1.Node, by float64) *episode {
		return s.risen(s.series[signal{"tcp_retransmits", "", node.Name}], times, by)
	}
	level := func(node *corev1.Node) float64 { return cmp.Or(resent(node, 0), &episode{}).peak.Value }
	hosts := filter(s.Objects.Nodes, func(node *corev1.Node) bool { return slowOn[node.Name] > 0 })
	if len(hosts) == 0 {
		return "", nil, nil
	}
	loudest := slices.MaxFunc(s.Objects.Nodes, func(a, b *corev1.Node) int { return cmp.Compare(level(a), level(b)) })
	switch e := resent(loudest, by); {
	case e != nil && len(s.sufferers(loudest, (*pod).live)) > 0:
		return NodePacketLoss, loudest, e
	case e != nil && len(s.origins()) > 1:
		crossings := s.slowCrossings()
		return NodeNetworkDelay, slices.MaxFunc(hosts, func(a, b *corev1.Node) int {
			return cmp.Or(crossings[a.Name]-crossings[b.Name], cmp.Compare(level(a), level(b)), slowOn[a.Name]-slowOn[b.Name])
		}), e
	}
	return s.sharedHost()
}

// slowCrossings counts, for each Node, the calls to slow workloads that enter or leave it.
func (s *scene) slowCrossings() map[string]int {
	crossings := map[string]int{}
	for _, slow := range s.origins() {
		for _, caller := range slow.callers {
			if from, to := caller.host(), slow.host(); from != to {
				crossings[from]++
				crossings[to]++
			}
		}
	}
	return crossings
}

// host is the Node of the workload's first pod.
func (w *workload) host() string {
	if len(w.suspects) == 0 {
		return ""
	}
	return w.suspects[0].Spec.NodeName
}

// sharedHost finds a Node on which everything measured has slowed alike, each by itself, while other Nodes are spared.
func (s *scene) sharedHost() (Cause, *corev1.Node, *episode) {
	origins := s.origins()
	if len(origins) < 2 || s.node(origins[0].host()) == nil {
		return "", nil, nil
	}
	host, spared := origins[0].host(), false
	for _, w := range s.workloads {
		if s.seriesOf(w, "latency_p90_seconds", "latency_p95_seconds") == nil {
			continue
		}
		slow := s.strengthOf(w) > 0
		if w.host() == host && !slow {
			return "", nil, nil
		}
		spared = spared || !slow
	}
	if !spared || slices.ContainsFunc(origins, func(slow slowdown) bool { return slow.host() != host }) {
		return "", nil, nil
	}
	return NodeNetworkDelay, s.node(host), origins[1].tail
}

func nodeNetwork(cause Cause) finder {
	return func(s *scene) []*finding {
		found, node, proof := s.nodeNetworkFault()
		if found != cause {
			return nil
		}
		slow := s.slowdowns()
		f := nodeFinding(node.Name, inferred, "delays its traffic: %s became slow at once, in calls that start or end there.", plural(len(slow), "workload"))
		if cause == NodePacketLoss {
			f = nodeFinding(node.Name, likely, "loses packets: it sends %.1f again each second, and %s became slow.", proof.peak.Value, plural(len(slow), "workload"))
		}
		for _, each := range slow {
			f.explaining(each.workload)
		}
		return []*finding{f.episode(proof).episode(slow[0].tail)}
	}
}
