package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func (c *container) waiting(reasons ...string) bool {
	return c.status.State.Waiting != nil && slices.Contains(reasons, c.status.State.Waiting.Reason)
}

func (c *container) startedAt() time.Time {
	if running := c.status.State.Running; running != nil {
		return running.StartedAt.Time
	}
	return time.Time{}
}

// exit is the container's last termination, or nil.
func (c *container) exit() *corev1.ContainerStateTerminated {
	if c.status.State.Terminated != nil {
		return c.status.State.Terminated
	}
	return c.status.LastTerminationState.Terminated
}

func (c *container) lastRun() time.Duration {
	exit := c.exit()
	if exit == nil || exit.StartedAt.Unix() <= 0 {
		return 0
	}
	return exit.FinishedAt.Sub(exit.StartedAt.Time)
}

// setup reports whether the container is an init container that is meant to end.
func (c *container) setup() bool {
	return c.init && ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
}

// crashing reports whether the container keeps ending when it should not. A loop may be caught
// waiting, terminated, or in the moments for which it runs.
func (c *container) crashing() bool {
	exit := c.exit()
	meantToEnd := c.setup() || c.pod.Spec.RestartPolicy == corev1.RestartPolicyNever || c.pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
	switch {
	case c.waiting("CrashLoopBackOff", "RunContainerError"):
		return true
	case exit == nil || exit.ExitCode == 0 && meantToEnd:
		return false
	case exit.Reason == "Unknown" || exit.Reason == "ContainerStatusUnknown" || c.pod.Status.Reason != "":
		return false // the Node restarted or turned the pod out; the program did not fail
	case c.status.State.Running == nil:
		return true
	case !c.restartedLately():
		return false
	}
	return c.lastRun() < lately && (!c.status.Ready || c.pod.scene.now.Sub(c.startedAt()) < c.lastRun()+5*time.Second)
}

// onProbation reports whether a container that failed more than once has yet to outlive its last run by much.
func (c *container) onProbation() bool {
	return c.status.RestartCount > 1 && c.restartedLately() && c.lastRun() < lately && c.pod.scene.within(c.lastRun()+settling, c.startedAt())
}

// lapsed reports whether the container's pod was ready during this run, and has now not been for a while.
func (c *container) lapsed() bool {
	since := c.pod.condition(corev1.PodReady).LastTransitionTime.Time
	return c.unready() && c.status.RestartCount == 0 && since.After(c.startedAt().Add(time.Second)) && !c.pod.scene.within(settling/2, since)
}

func (c *container) restartedLately() bool {
	exit := c.exit()
	return exit != nil && c.status.RestartCount > 0 && c.pod.scene.within(lately, exit.FinishedAt.Time)
}

// unready reports whether the container runs, and does not pass its probes.
func (c *container) unready() bool { return c.status.State.Running != nil && !c.status.Ready }

// messages are what the kubelet says of the container: in its status, then in events of these reasons.
func (c *container) messages(reasons ...string) remarks {
	var list remarks
	if waiting := c.status.State.Waiting; waiting != nil {
		list = list.and(c.pod.Pod, waiting.Message)
	}
	if exit := c.exit(); exit != nil {
		list = list.and(c.pod.Pod, exit.Message)
	}
	return append(list, remarksOf(c.events(reasons...))...)
}

// path is that of one of the container's fields in its pod.
func (c *container) path(field string) string {
	if c.init {
		return fmt.Sprintf("spec.initContainers[%s].%s", c.Name, field)
	}
	return fmt.Sprintf("spec.containers[%s].%s", c.Name, field)
}

func (c *container) statusPath(field string) string {
	if c.init {
		return fmt.Sprintf("status.initContainerStatuses[%s].%s", c.Name, field)
	}
	return fmt.Sprintf("status.containerStatuses[%s].%s", c.Name, field)
}

func (c *container) exitPath(field string) string {
	if c.status.State.Terminated != nil {
		return c.statusPath("state.terminated." + field)
	}
	return c.statusPath("lastState.terminated." + field)
}

// state cites how the container stands.
func (f *finding) state(c *container) *finding {
	f.field(c.pod.Pod, c.statusPath("state.waiting.reason"), c.exitPath("exitCode"))
	if c.status.RestartCount > 0 {
		f.field(c.pod.Pod, c.statusPath("restartCount"))
	}
	return f
}
