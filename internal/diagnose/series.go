package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest.dev/inquest/internal/evidence"
)

// signal names a series. Its holder is a workload's name, or a Node's with no namespace.
type signal struct{ name, namespace, holder string }

func (s *scene) seriesOf(w *workload, names ...string) *evidence.Series {
	for _, name := range names {
		if series := s.series[signal{name, w.ref.Namespace, w.ref.Name}]; series != nil {
			return series
		}
	}
	return nil
}

// sustained is how long a level must hold to be more than a blip.
const sustained = time.Minute

// episode is the greatest lasting rise of a series over its own past.
type episode struct {
	series       *evidence.Series
	before, peak evidence.Point
}

func (e *episode) rise() float64 { return e.peak.Value - e.before.Value }

// onset is when the series was first half way up.
func (e *episode) onset() time.Time {
	return first(e.series.Points, func(p evidence.Point) bool { return !p.At.Before(e.before.At) && p.Value >= e.before.Value+e.rise()/2 }).At
}

func (e *episode) ratio() float64 {
	if e == nil {
		return 1
	}
	return e.peak.Value / max(e.before.Value, 1e-6)
}

func (f *finding) episode(e *episode) *finding {
	if e == nil {
		return f
	}
	return f.quoting(e.series, e.peak.String()).quoting(e.series, e.before.String())
}

func medianOf(points []evidence.Point) evidence.Point {
	sorted := slices.SortedStableFunc(slices.Values(points), func(a, b evidence.Point) int { return cmp.Compare(a.Value, b.Value) })
	return sorted[len(sorted)/2]
}

// risen finds a series' episode, if its peak is recent and at least so many times, and so much, above
// what came before. Levels are medians over a minute, so that single points decide nothing.
func (s *scene) risen(series *evidence.Series, times, by float64) *episode {
	if series == nil {
		return nil
	}
	points := series.Points
	if strings.HasPrefix(series.Signal, "latency_") {
		points = filter(points, func(p evidence.Point) bool { return p.Value > 0 }) // zero means no requests
	}
	if len(points) < 4 {
		return nil
	}
	step := max(points[len(points)-1].At.Sub(points[0].At)/time.Duration(len(points)-1), time.Second)
	width := min(max(int(sustained/step), 3), len(points)-1)
	var best *episode
	lowest := medianOf(points[:max(width/2, 1)])
	for i := 0; i+width <= len(points); i++ {
		level := medianOf(points[i : i+width])
		if level.Value < lowest.Value {
			lowest = level
		}
		e := &episode{series, lowest, level}
		if e.ratio() >= times && e.rise() >= by && s.within(lately, points[i+width-1].At) && (best == nil || e.ratio() > best.ratio()) {
			best = e
		}
	}
	return best
}

// episodeOf is risen for a workload's signal. What happened to pods that have since been replaced is over.
func (s *scene) episodeOf(w *workload, times, by float64, names ...string) *episode {
	e := s.risen(s.seriesOf(w, names...), times, by)
	if e == nil || len(w.suspects) > 0 && !slices.ContainsFunc(w.suspects, func(p *pod) bool { return p.CreationTimestamp.Time.Before(e.peak.At) }) {
		return nil
	}
	return e
}

// recentLevel is the median of a series' last minutes.
func (s *scene) recentLevel(series *evidence.Series) (evidence.Point, bool) {
	if series == nil || len(series.Points) < 3 {
		return evidence.Point{}, false
	}
	end := series.Points[len(series.Points)-1].At
	return medianOf(filter(series.Points, func(p evidence.Point) bool { return end.Sub(p.At) <= 2*sustained })), s.within(lately, end)
}

func seconds(value float64) time.Duration {
	span := time.Duration(value * float64(time.Second))
	if span > time.Second {
		return span.Round(100 * time.Millisecond)
	}
	return span.Round(time.Millisecond)
}
