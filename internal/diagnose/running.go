package diagnose

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"inquest.dev/inquest/api/v1alpha1"
)

// The causes of a program that starts, and then fails or struggles.
const (
	OutOfMemory      Cause = "OutOfMemory"
	MemoryLeak       Cause = "MemoryLeak"
	CPUSaturation    Cause = "CPUSaturation"
	Evicted          Cause = "Evicted"
	ApplicationError Cause = "ApplicationError"
	JobFailed        Cause = "JobFailed"
	LoadSpike        Cause = "LoadSpike"
)

var runningFamily = Family{
	Name: "Running", clear: "No container was killed for memory, was evicted or fails by itself, and no Job has failed.",
	needs: []string{"logs"},
	Causes: []Rule{{
		Cause: OutOfMemory, Subject: theWorkload, find: eachContainer(outOfMemory),
		Meaning: "A container is killed at its memory limit, or its runtime runs out of heap.",
		Advice:  []string{"Raise the memory limit of container {container}, or make it use less: " + editCommand, readLastLog},
	}, {
		Cause: MemoryLeak, Subject: theWorkload, find: eachWorkload(memoryLeak),
		Meaning: "A workload's memory grows steadily, and has reached its limit or will within an hour.",
		Advice:  []string{"A restart buys time: kubectl rollout restart {workload} -n {namespace}", "Take a heap profile to the program's owners: a higher limit only delays the end."},
	}, {
		Cause: CPUSaturation, Subject: "the workload that is slow", find: eachWorkload(cpuSaturation),
		Meaning: "A workload is held at its CPU limit, with no rise in requests to explain it.",
		Advice:  []string{"See what uses the CPU: kubectl top pod {pod} -n {namespace} --containers", "Raise the CPU limit, or add replicas: " + editCommand},
	}, {
		Cause: Evicted, Subject: theWorkload, find: eachPod(evicted),
		Meaning: "The kubelet turned a pod out, for passing its own storage limit or in a shortage that is over.",
		Advice:  []string{"Raise the limit or request that the message names, or make the program use less: " + editCommand, describePod},
	}, {
		Cause: ApplicationError, Subject: theWorkload, Fallback: true, find: malfunctions(ApplicationError),
		Meaning: "The program crashes or keeps failing for a reason of its own, and nothing changed.",
		Advice:  []string{readLog, "Take the error to the program's owners: a restart is unlikely to cure it."},
	}, {
		Cause: JobFailed, Subject: "the Job, or its CronJob", Fallback: true, find: eachWorkload(jobFailed),
		Meaning: "A Job has used up its retries or its time, or keeps failing, and there is no narrower explanation.",
		Advice:  []string{readLog, "See the Job's events: kubectl describe job {job} -n {namespace}"},
	}, {
		Cause: LoadSpike, Subject: "the workload that takes the load", find: eachWorkload(loadSpike),
		Meaning: "Requests have risen several times over, and the workload is slow, failing or short of CPU.",
		Advice:  []string{"Add replicas, or raise the autoscaler's maximum: " + editCommand, "Find out who sends the requests."},
	}},
}

func (c *container) killedForMemory() bool {
	exit := c.exit()
	return exit != nil && exit.Reason == "OOMKilled" && (c.crashing() || c.restartedLately() && !c.setup())
}

// killedUnannounced is for a runtime that missed the kernel's notice, and reports a bare SIGKILL.
// Only a probe sends that besides, so there must be none, or the limit must just have changed.
func (c *container) killedUnannounced() bool {
	exit := c.exit()
	if exit == nil || exit.ExitCode != 137 || !c.crashing() || c.Resources.Limits.Memory().IsZero() || c.killedByProbe(liveness) || c.killedByProbe(startup) {
		return false
	}
	if rollout := c.pod.rollout(); rollout != nil && slices.ContainsFunc(rollout.Fields, func(field v1alpha1.FieldChange) bool {
		return strings.HasSuffix(field.Path, "["+c.Name+"].resources.limits.memory")
	}) {
		return true
	}
	return c.LivenessProbe == nil && c.StartupProbe == nil && c.status.RestartCount > 1 && len(c.events("Killing")) == 0
}

// starvedByLimit reports whether the limit is below what runtimes need to set a container up.
func (c *container) starvedByLimit() bool {
	const least = 6 << 20 // Docker's minimum
	limit := c.Resources.Limits.Memory()
	return !limit.IsZero() && limit.Value() < least
}

func outOfMemory(s *scene, c *container) *finding {
	limit := "the end of its Node's memory"
	if quantity := c.Resources.Limits.Memory(); !quantity.IsZero() {
		limit = "its memory limit of " + quantity.String()
	}
	var f *finding
	starved := c.messages("Failed", "FailedCreatePodSandBox").with("oom-killed", "memory limit too low", "minimum memory limit", "memory limit should be at least")
	heap := first(c.complaints, func(c *complaint) bool {
		return c.shows(signOutOfMemory) && c.harmful() && (c.final() || c.pattern.Stack)
	})
	switch {
	case c.killedForMemory():
		if s.leak(c.pod.owner) != nil {
			return nil
		}
		f = c.finding(proven, "runs out of memory: container %s was killed at %s.", c.Name, limit).field(c.pod.Pod, c.exitPath("reason"))
		if !c.crashing() && c.status.RestartCount == 1 {
			f.confidence = likely
		}
	case starved != nil && c.status.State.Running == nil && !c.pod.ready() && !c.Resources.Limits.Memory().IsZero():
		f = c.finding(proven, "runs out of memory: container %s cannot even start within %s.", c.Name, limit).said(starved)
	case c.pod.creating() && c.pod.age() > settling && c.starvedByLimit() && len(c.pod.events("FailedCreatePodSandBox", "FailedMount")) == 0:
		f = c.finding(inferred, "runs out of memory: container %s cannot even start within %s.", c.Name, limit)
	case c.killedUnannounced():
		f = c.finding(likely, "runs out of memory: container %s is being killed, and not by a probe, so most likely at %s.", c.Name, limit)
	case heap != nil:
		said := heap.remark(signOutOfMemory)
		f = c.finding(shown, "runs out of memory: container %s logs %s.", c.Name, said).said(said)
	default:
		return nil
	}
	return f.field(c.pod.Pod, c.path("resources.limits.memory")).state(c)
}

func evicted(s *scene, p *pod) *finding {
	if p.Status.Reason != "Evicted" {
		return nil
	}
	said := remarks{}.and(p.Pod, p.Status.Message).newest()
	ownLimit := has(p.Status.Message, "exceeds the", "exceeded its")
	if !ownLimit && pressureOn(s.node(p.Spec.NodeName)).Type != "" {
		return nil
	}
	f := p.finding(proven, "had a pod evicted from Node %s.", p.Spec.NodeName)
	if said != nil {
		f.summary += " The kubelet says " + said.String() + "."
	}
	if !ownLimit && p.owner.ready >= p.owner.desired {
		f.confidence = inferred
	}
	return f.said(said).field(p.Pod, "status.reason")
}

func jobFailed(s *scene, w *workload) *finding {
	if !w.batch() {
		return nil
	}
	var crashed *container
	for _, p := range w.suspects {
		crashed = cmp.Or(crashed, first(p.containers, (*container).crashing))
	}
	job := s.failedJob(w)
	var f *finding
	switch {
	case crashed != nil:
		f = crashed.finding(likely, "fails: container %s %s.", crashed.Name, crashed.howItEnds()).said(crashed.lastWords()).state(crashed)
		f.blames = crashed.suspectedCallees()
		// One failed try is what retries are for.
		if job == nil && len(w.pods) < 3 && crashed.status.RestartCount < 2 {
			f.confidence = possible
		}
	case job != nil:
		f = w.finding(shown, "has failed: %s.", cmp.Or(jobEnd(job).Message, jobEnd(job).Reason, "its pods did not succeed"))
	default:
		return nil
	}
	if job != nil {
		f.named("job", job.Name).field(job, conditionPaths(batchv1.JobFailed)...).confidence = shown
	}
	return f
}
