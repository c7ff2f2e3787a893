package diagnose

import (
	"cmp"
	"slices"

	"inquest.dev/inquest/internal/evidence"
)

// find runs every rule, and keeps the surest finding of each cause and subject.
func (s *scene) find() []*finding {
	type key struct {
		cause   Cause
		subject evidence.Ref
	}
	var found []*finding
	seen := map[key]*finding{}
	for _, family := range families {
		for i := range family.Causes {
			rule := &family.Causes[i]
			for _, f := range rule.find(s) {
				f.rule = rule
				twin := seen[key{rule.Cause, f.subject}]
				if twin == nil {
					seen[key{rule.Cause, f.subject}] = f
					found = append(found, f)
					continue
				}
				if f.confidence > twin.confidence {
					*twin, *f = *f, *twin
				}
				twin.explaining(f.explains...)
			}
		}
	}
	return found
}

// explanations files the confident findings under the workloads that they account for.
func explanations(found []*finding) map[*workload][]*finding {
	explained := map[*workload][]*finding{}
	for _, f := range found {
		f.explains = distinct(f.explains)
		for _, w := range f.explains {
			if f.confidence >= Threshold {
				explained[w] = append(explained[w], f)
			}
		}
	}
	return explained
}

// dropFallbacks removes the fallbacks that have a narrower explanation.
func dropFallbacks(found []*finding) []*finding {
	explained := explanations(found)
	return filter(found, func(f *finding) bool {
		return !f.rule.Fallback || !slices.ContainsFunc(f.explains, func(w *workload) bool {
			return slices.ContainsFunc(explained[w], func(other *finding) bool { return other.narrowerThan(f) })
		})
	})
}

// dropSymptoms removes the failures that a broken dependency caused, and makes them its victims.
func dropSymptoms(found []*finding) []*finding {
	explained := explanations(found)
	causeOf := map[*finding]*finding{}
	root := func(f *finding) *finding {
		for causeOf[f] != nil {
			f = causeOf[f]
		}
		return f
	}
	// The least sure give way first, so that of two that blame each other the surer stays.
	for _, f := range slices.Backward(slices.SortedStableFunc(slices.Values(found), compareFindings)) {
		for _, w := range f.blames {
			if cause := first(explained[w], func(other *finding) bool { return !other.contained && root(other) != f }); cause != nil {
				causeOf[f] = cause
				break
			}
		}
	}
	for _, f := range found {
		cause := root(f)
		cause.victims = append(append(cause.victims, f.explains...), f.callers...)
	}
	return filter(found, func(f *finding) bool { return causeOf[f] == nil })
}

func (f *finding) narrowerThan(fallback *finding) bool {
	return !f.rule.Fallback || f.confidence > fallback.confidence
}

func overlap(a, b []*workload) bool {
	return slices.ContainsFunc(a, func(w *workload) bool { return slices.Contains(b, w) })
}

func calleesOf(w *workload) []*workload { return w.callees }

// reach lists the workloads, and all that the edges lead to from them.
func reach(from []*workload, edges func(*workload) []*workload) []*workload {
	reached := distinct(from)
	seen := map[*workload]bool{}
	for _, w := range reached {
		seen[w] = true
	}
	for i := 0; i < len(reached); i++ {
		for _, next := range edges(reached[i]) {
			if !seen[next] {
				seen[next] = true
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// spread adds to the victims those who call them.
func (f *finding) spread() {
	if f.contained {
		f.victims = distinct(f.victims)
		return
	}
	f.victims = reach(f.victims, func(w *workload) []*workload { return w.callers })
}

func compareFindings(a, b *finding) int {
	return cmp.Or(
		cmp.Compare(b.confidence, a.confidence),
		compareBools(a.contained, b.contained),
		cmp.Compare(len(b.victims), len(a.victims)),
		compareRefs(a.subject, b.subject),
	)
}

// maxPerNamespace bounds the hypotheses of one namespace, so that a storm in one hides no other.
const maxPerNamespace = 25

func best(found []*finding) []*finding {
	slices.SortStableFunc(found, compareFindings)
	count := map[string]int{}
	found = filter(found, func(f *finding) bool {
		namespace := f.names["namespace"]
		count[namespace]++
		return count[namespace] <= maxPerNamespace
	})
	for _, f := range found {
		f.spread()
	}
	slices.SortStableFunc(found, compareFindings)
	return found
}
