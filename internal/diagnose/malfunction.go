package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
)

func (c *container) howItEnds() string {
	how := "keeps failing"
	if exit := c.exit(); exit != nil {
		how = fmt.Sprintf("exits with code %d", exit.ExitCode)
	}
	if said := c.lastWords(); said != nil {
		how += " after logging " + said.String()
	}
	return how
}

// suspectedCallees are the workloads whose absence would explain the container's complaints.
func (c *container) suspectedCallees() []*workload {
	var suspected []*workload
	for _, complaint := range c.complaints {
		switch {
		case complaint.overtaken():
		case complaint.service != nil:
			suspected = append(suspected, reach(complaint.service.backends, calleesOf)...)
		case complaint.relays():
			suspected = append(suspected, reach(c.pod.owner.callees, calleesOf)...)
			if complaint.store() != nil {
				suspected = append(suspected, c.pod.scene.storeBehind(complaint))
			}
		}
	}
	return distinct(suspected)
}

// malfunctions finds programs that fail for no reason that Kubernetes shows. What came just
// before decides the cause: a rollout, an edit of their settings, or nothing.
func malfunctions(cause Cause) finder {
	return eachWorkload(func(s *scene, w *workload) *finding {
		if w.batch() {
			return nil
		}
		f, known := s.malfunctioning[w]
		if !known {
			f = w.malfunction(s)
			s.malfunctioning[w] = f
		}
		if f == nil || causeAfter(f.change) != cause {
			return nil
		}
		s.malfunctioning[w] = nil // It has one cause, and the ranking may now change it.
		if f.change != nil {
			f.summary += " " + sinceChange(f.change)
			f.quoting(f.change, f.change.Summary)
			if f.confidence == likely {
				f.confidence = shown
			}
		}
		return f
	})
}

func (w *workload) malfunction(s *scene) *finding {
	for _, check := range []func(*scene, *container) *finding{crashes, neverReady, logsErrors} {
		if f := firstOf(s, w.suspects, func(s *scene, p *pod) *finding { return firstOf(s, p.containers, check) }); f != nil {
			return f
		}
	}
	return failsRequests(s, w)
}

func crashes(_ *scene, c *container) *finding {
	if !c.crashing() {
		return nil
	}
	said := c.lastWords()
	f := c.finding(likely, "is crashing: container %s %s.", c.Name, c.howItEnds()).said(said).state(c)
	f.blames = c.suspectedCallees()
	// With no log, or a last word about something else, the fault may not be the program's.
	blind := said == nil && c.current == nil && c.previous == nil
	cutOff := slices.ContainsFunc(c.complaints, func(complaint *complaint) bool { return complaint.shows(connectionSigns...) && complaint.final() })
	// A Deployment is about to replace a pod of an earlier revision.
	if d, ok := c.pod.owner.object.(*appsv1.Deployment); ok && c.pod.outdated() && !d.Spec.Paused {
		f.confidence = unproven
	}
	if f.change == nil && (blind || cutOff || c.killedByProbe(liveness) && len(c.events("Unhealthy")) == 0) {
		f.confidence = unproven
	}
	return f
}

func neverReady(s *scene, c *container) *finding {
	t := c.failingProbe(readiness)
	if t == nil || s.stalled(c.pod.owner) != nil && !slices.ContainsFunc(c.complaints, (*complaint).grave) {
		return nil
	}
	heard := first(c.complaints, func(complaint *complaint) bool { return complaint.grave() && complaint.pattern.Count > 1 })
	if !c.pod.overdue() && !c.lapsed() && (heard == nil && t.failures.with("statuscode: 500") == nil || c.pod.age() < settling) {
		return nil
	}
	f := c.finding(inferred, "does not become ready: container %s runs, and fails its readiness probe.", c.Name)
	if heard != nil {
		said := &remark{heard.log, headline(heard.pattern)}
		f.said(said).summary += " It logs " + said.String() + "."
	} else if f.change == nil {
		f.confidence = possible
	}
	f.blames = reach(c.pod.owner.callees, calleesOf)
	return f.said(t.failures.newest()).field(c.pod.Pod, c.statusPath("ready"))
}

// logsErrors is for a program that stays up and ready. Many log errors all day, so this is sure
// only of a defect, or of errors that a change, a report or failing requests bear out.
func logsErrors(s *scene, c *container) *finding {
	w := c.pod.owner
	own := filter(c.complaints, func(complaint *complaint) bool {
		return c.status.Ready && complaint.alarming() && (!complaint.relays() || complaint.shows(signDefect))
	})
	if len(own) == 0 {
		return nil
	}
	heard := cmp.Or(first(own, func(complaint *complaint) bool { return complaint.shows(signDefect) }), own[0])
	said := &remark{heard.log, headline(heard.pattern)}
	f := c.finding(faint, "is running, and keeps failing: container %s has logged %s %s.", c.Name, said, plural(heard.pattern.Count, "time")).said(said)
	failures := s.failures(w)
	switch {
	case failures != nil && len(s.slowdowns()) == 0:
		f.episode(failures).confidence = inferred
	case heard.shows(signDefect) || f.change != nil || s.targets(w):
		f.confidence = bare
	case heard.pattern.Stack || s.reported(w):
		f.confidence = unproven
	}
	f.blames = reach(w.callees, calleesOf)
	return f
}

// failsRequests is for a workload that fails requests, when nothing that it calls does.
func failsRequests(s *scene, w *workload) *finding {
	e := s.failures(w)
	if e == nil || slices.ContainsFunc(w.callees, func(callee *workload) bool { return s.failures(callee) != nil }) {
		return nil
	}
	f := w.callerFinding(nil, unproven, "fails %.0f%% of its requests.", 100*e.peak.Value).episode(e)
	if f.change != nil && f.change.At.After(e.before.At) {
		f.confidence = inferred
	}
	f.blames = reach(w.callees, calleesOf)
	return f
}
