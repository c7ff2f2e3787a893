package diagnose

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"inquest.dev/inquest/internal/evidence"
)

// limitOf is the workload's limit of a resource over all its pods, or zero. Injected sidecars are left out.
func (w *workload) limitOf(name corev1.ResourceName) float64 {
	total := 0.0
	for _, c := range w.template.Spec.Containers {
		limit := c.Resources.Limits[name]
		total += limit.AsApproximateFloat64()
	}
	return total * float64(max(w.ready, 1))
}

// surge is a rise in requests beyond the swing of an ordinary day. Traffic that is only just
// starting has no usual level to rise from.
func (s *scene) surge(w *workload) *episode {
	e := s.episodeOf(w, 3, 1, "request_rate")
	if e == nil || e.before.Value == 0 || e.onset().Sub(e.series.Points[0].At) < sustained {
		return nil
	}
	return e
}

// starved is an episode in which a workload is held at its CPU limit.
func (s *scene) starved(w *workload) *episode {
	const nearLimit, throttledShare = 0.8, 0.2
	used, throttled := s.episodeOf(w, 2, 0, "cpu_cores"), s.episodeOf(w, 3, throttledShare, "cpu_throttled_seconds")
	limit := w.limitOf(corev1.ResourceCPU)
	switch {
	case used != nil && limit > 0 && used.peak.Value >= nearLimit*limit && (throttled != nil || s.seriesOf(w, "cpu_throttled_seconds") == nil):
		return cmp.Or(throttled, used)
	case throttled != nil && (limit == 0 || s.seriesOf(w, "cpu_cores") == nil):
		return throttled
	}
	return nil
}

func cpuSaturation(s *scene, w *workload) *finding {
	if s.surge(w) != nil {
		return nil
	}
	slow := s.slowdowns()
	if e := s.starved(w); e != nil {
		f := w.callerFinding(nil, shown, "is held back by its CPU limit.").episode(e).episode(s.episodeOf(w, 2, 0, "cpu_cores"))
		// Work that piles up behind another's slowness takes CPU too.
		if len(slow) > 0 && s.strengthOf(w) < slow[0].strength/2 && !slices.Contains(reach(slow[0].callees, calleesOf), w) && s.episodeOf(w, 4, 0, "cpu_cores") == nil {
			f.confidence = possible
		}
		return f.quoting(w.object, "resources.limits.cpu")
	}
	// With no past to compare with, only being pinned at the limit tells.
	const pinned = 0.9
	series, limit := s.seriesOf(w, "cpu_cores"), w.limitOf(corev1.ResourceCPU)
	used, known := s.recentLevel(series)
	if !known || limit == 0 || used.Value < pinned*limit || w.batch() {
		return nil
	}
	confidence := inferred
	if len(slow) > 0 && slow[0].workload != w {
		confidence = faint
	}
	return w.callerFinding(nil, confidence, "is held back by its CPU limit: it uses %.2g of %.2g cores.", used.Value, limit).quoting(series, used.String())
}

func loadSpike(s *scene, w *workload) *finding {
	surge := s.surge(w)
	if surge == nil || slices.ContainsFunc(w.callers, func(caller *workload) bool { return s.surge(caller) != nil && s.starved(w) == nil }) {
		return nil
	}
	slow := first(s.slowdowns(), func(slow slowdown) bool { return slow.workload == w })
	harm := cmp.Or(s.starved(w), slow.tail, s.failures(w))
	// Load hurts at once. Harm that comes minutes before or after has another cause.
	if harm == nil || harm.onset().Sub(surge.onset()).Abs() > sustained && s.starved(w) == nil {
		return nil
	}
	confidence := shown
	if s.starved(w) == nil && s.seriesOf(w, "cpu_cores") != nil && harm.ratio() > surge.ratio()*surge.ratio() {
		confidence = possible // out of all proportion, with CPU to spare
	}
	if all := s.slowdowns(); len(all) > 0 && slow.strength < all[0].strength/2 && !slices.Contains(reach(w.callees, calleesOf), all[0].workload) {
		confidence = possible
	}
	f := w.finding(confidence, "gets %.0f times its usual requests, %.3g a second, and struggles with them.", surge.ratio(), surge.peak.Value).episode(surge).episode(harm)
	return f.explaining(filter(reach(w.callees, calleesOf), func(callee *workload) bool { return s.surge(callee) != nil })...)
}

// failures is a rise in the share of requests that fail.
func (s *scene) failures(w *workload) *episode { return s.episodeOf(w, 3, 0.05, "error_ratio") }

// leak is the latest long climb of a workload's memory, if it has ended at the limit or soon will.
// A cache or a heap that warms up levels off; a leak gains in each third of its climb.
func (s *scene) leak(w *workload) *episode {
	series, limit := s.seriesOf(w, "memory_bytes"), w.limitOf(corev1.ResourceMemory)
	if series == nil {
		return nil
	}
	killed := slices.ContainsFunc(w.suspects, func(p *pod) bool { return slices.ContainsFunc(p.containers, (*container).killedForMemory) })
	points := series.Points
	for end := len(points); end > 0; {
		start := end - 1
		for start > 0 && points[start].Value > points[start-1].Value*0.8 {
			start--
		}
		if e := steadyClimb(series, points[start:end]); e != nil {
			pace := e.rise() / e.peak.At.Sub(e.before.At).Seconds()
			if killed || end == len(points) && limit > 0 && e.peak.Value > limit/2 && (limit-e.peak.Value)/pace < eventLife.Seconds() {
				return e
			}
		}
		end = start
	}
	return nil
}

func steadyClimb(series *evidence.Series, points []evidence.Point) *episode {
	const shortest, fewest, growth = 2 * time.Minute, 6, 1.3
	last := len(points) - 1
	if len(points) < fewest || points[last].At.Sub(points[0].At) < shortest || points[last].Value < growth*points[0].Value {
		return nil
	}
	gain := points[last].Value - points[0].Value
	for third := range 3 {
		if points[(third+1)*last/3].Value-points[third*last/3].Value < gain/6 {
			return nil
		}
	}
	return &episode{series, points[0], points[last]}
}

func memoryLeak(s *scene, w *workload) *finding {
	e := s.leak(w)
	if e == nil {
		return nil
	}
	size := func(p evidence.Point) *resource.Quantity {
		return resource.NewQuantity(int64(p.Value)>>20<<20, resource.BinarySI)
	}
	f := w.callerFinding(nil, likely, "leaks memory: it grew steadily from %s to %s in %s.", size(e.before), size(e.peak), age(e.peak.At.Sub(e.before.At))).episode(e)
	for _, p := range w.suspects {
		if c := first(p.containers, (*container).killedForMemory); c != nil {
			f.summary += " It was then killed at its limit."
			f.named("container", c.Name).field(p.Pod, c.exitPath("reason")).confidence = proven
			break
		}
	}
	return f
}
