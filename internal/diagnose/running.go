package diagnose

import (
	"fmt"
)

// The causes of a program that starts, and then fails or struggles.
const (
	OutOfMemory      Cause = "OutOfMemory"
	ApplicationError Cause = "ApplicationError"
)

var runningFamily = Family{
	Name: "Running", clear: "No container was killed for memory, was evicted or fails by itself, and no Job has failed.",
	needs: []string{"logs"},
	Causes: []Rule{{
		Cause: OutOfMemory, Subject: theWorkload, find: eachContainer(outOfMemory),
		Meaning: "A container is killed at its memory limit, or its runtime runs out of heap.",
		Advice:  []string{"Raise the memory limit of container {container}, or make it use less: " + editCommand, readLastLog},
	}, {
		Cause: ApplicationError, Subject: theWorkload, Fallback: true, find: eachContainer(applicationError),
		Meaning: "The program crashes or keeps failing for a reason of its own, and nothing changed.",
		Advice:  []string{readLog, "Take the error to the program's owners: a restart is unlikely to cure it."},
	}},
}

func outOfMemory(_ *scene, c *container) *finding {
	limit := "its Node's memory"
	if quantity := c.Resources.Limits.Memory(); !quantity.IsZero() {
		limit = "its memory limit of " + quantity.String()
	}
	var f *finding
	starved := c.messages("Failed", "FailedCreatePodSandBox").with("oom-killed", "memory limit too low", "minimum memory limit", "memory limit should be at least")
	heap := first(c.complaints, func(c *complaint) bool { return c.harmful() && c.shows(signOutOfMemory) && (c.fatal() || c.pattern.Stack) })
	switch exit := c.exit(); {
	case exit != nil && exit.Reason == "OOMKilled" && (c.crashing() || c.restartedLately() && !c.setup()):
		f = c.finding(proven, "runs out of memory: container %s was killed at %s.", c.Name, limit).field(c.pod.Pod, c.exitPath("reason"))
		if !c.crashing() && c.status.RestartCount == 1 {
			f.confidence = likely
		}
	case starved != nil && c.status.State.Running == nil && !c.pod.ready() && !c.Resources.Limits.Memory().IsZero():
		f = c.finding(proven, "runs out of memory: container %s cannot even start within %s.", c.Name, limit).said(starved)
	case heap != nil:
		said := heap.remark(signOutOfMemory)
		f = c.finding(shown, "runs out of memory: container %s logs %s.", c.Name, said).said(said)
	default:
		return nil
	}
	return f.field(c.pod.Pod, c.path("resources.limits.memory")).state(c)
}

// crash starts the finding for a container that keeps ending. Its last words are the first proof.
func (c *container) crash(confidence float64, since string) *finding {
	how := "keeps failing"
	if exit := c.exit(); exit != nil {
		how = fmt.Sprintf("exits with code %d", exit.ExitCode)
	}
	said := c.lastWords()
	if said != nil {
		how += " after logging " + said.String()
	}
	f := c.finding(confidence, "is crashing%s: container %s %s.", since, c.Name, how).said(said).state(c)
	f.blames = c.suspectedCallees()
	return f
}

// suspectedCallees are the workloads whose absence would explain the container's complaints.
func (c *container) suspectedCallees() []*workload {
	var suspected []*workload
	for _, complaint := range c.complaints {
		switch {
		case complaint.service != nil:
			suspected = append(suspected, complaint.service.backends...)
		case complaint.shows(connectionSigns...):
			return c.pod.owner.callees
		}
	}
	return suspected
}

func applicationError(_ *scene, c *container) *finding {
	if !c.crashing() || c.pod.introducedBy() != nil {
		return nil
	}
	return c.crash(likely, "")
}
