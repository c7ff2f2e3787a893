package diagnose

import (
	"fmt"
	"slices"
	"time"

	"inquest.dev/inquest/internal/evidence"
)

// doubt says why the focus cannot be called healthy, or is empty.
func (s *scene) doubt(f *focus) string {
	if f.missing {
		return fmt.Sprintf("%s was not found", f.target)
	}
	for _, w := range f.own {
		if trouble := s.trouble(w); trouble != "" {
			return fmt.Sprintf("%s %s", w.ref, trouble)
		}
	}
	for _, w := range s.workloads {
		if f.near[w] && w.down() {
			return fmt.Sprintf("%s, on which %s depends, has no ready pod", w.ref, f.target)
		}
	}
	if check := first(s.Checks, func(c *evidence.Check) bool { return c.Type == evidence.CheckHealthURL && !c.OK }); check != nil {
		return fmt.Sprintf("The health check of %s fails", check.Name)
	}
	if gap := first(s.Gaps, func(gap *evidence.Gap) bool { return gap.Type != evidence.GapSetupRequired }); gap != nil {
		return fmt.Sprintf("Not everything could be read (%s: %s)", gap.Source, gap.Message)
	}
	// What was reported cannot be checked, unless it is of one target, or a change may have ended it.
	if f.target == nil && len(s.Symptoms) > 0 && !slices.ContainsFunc(s.Changes, func(c *evidence.Change) bool { return s.within(eventLife, c.At) }) {
		return "The workloads look well, yet symptoms were reported"
	}
	return ""
}

// trouble says what is amiss with a workload, or is empty. A rollout that is under way is not amiss.
func (s *scene) trouble(w *workload) string {
	for _, p := range w.suspects {
		if c := first(p.containers, (*container).crashing); c != nil {
			return fmt.Sprintf("has a container, %s, that keeps failing", c.Name)
		}
		if c := first(p.containers, (*container).onProbation); c != nil {
			return fmt.Sprintf("has a container, %s, that failed again a moment ago", c.Name)
		}
		if p.overdue() && (!w.batch() || p.Status.Phase == "Pending") {
			return fmt.Sprintf("has a pod, %s, that is not ready", p.Name)
		}
	}
	switch {
	case w.object != nil && w.object.GetDeletionTimestamp() != nil:
		return ""
	case w.down():
		return "has no ready pod"
	case slices.ContainsFunc(w.pods, func(p *pod) bool { return p.live() && s.stranded(p) }):
		return "has a pod on a Node that is not ready"
	case w.lacksPods() && !s.inMotion(w):
		return "has fewer pods than it should"
	}
	if c := first(w.complaints, (*complaint).alarming); c != nil {
		return "keeps logging " + (&remark{c.log, headline(c.pattern)}).String()
	}
	return ""
}

// inMotion reports whether the workload's controller has acted a moment ago, and may not be done.
func (s *scene) inMotion(w *workload) bool {
	return w.maker != nil && s.within(settling, w.maker.GetCreationTimestamp().Time) ||
		slices.ContainsFunc(w.pods, func(p *pod) bool { return p.age() < startAllowance || p.DeletionTimestamp != nil })
}

// alarming reports whether a complaint forbids "healthy": an error that repeats, and that a
// Service's recovery has not overtaken.
func (c *complaint) alarming() bool {
	if c.pattern.Level < evidence.LevelError && !c.pattern.Stack || !c.harmful() {
		return false
	}
	for _, callee := range c.container.pod.owner.callees {
		if slices.ContainsFunc(callee.services, func(svc *service) bool { return svc.serving() && !c.after(svc.servingSince().Add(settling)) }) {
			return false
		}
	}
	return c.persists()
}

// ceased reports whether an entry that came steadily, from a container that is well, has now stayed away.
func (c *complaint) ceased() bool {
	p := c.pattern
	if p.Count < 2 || p.Last.IsZero() || c.fatal() {
		return false
	}
	return !c.container.pod.scene.within(max(10*p.Last.Sub(p.First)/time.Duration(p.Count-1), settling), p.Last)
}

// persists tells a fault from a burst, as at start-up, which is over once it has been quiet for longer than it lasted.
func (c *complaint) persists() bool {
	p := c.pattern
	return p.Last.IsZero() || c.fatal() || c.container.pod.scene.within(max(p.Last.Sub(p.First), time.Minute), p.Last)
}
