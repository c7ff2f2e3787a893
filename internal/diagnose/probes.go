package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

// The causes that lie in a probe. A startup probe counts as a liveness probe: both kill the container.
const (
	LivenessProbeWrongPort      Cause = "LivenessProbeWrongPort"
	LivenessProbeWrongProtocol  Cause = "LivenessProbeWrongProtocol"
	LivenessProbeWrongPath      Cause = "LivenessProbeWrongPath"
	LivenessProbeTooEarly       Cause = "LivenessProbeTooEarly"
	ReadinessProbeWrongPort     Cause = "ReadinessProbeWrongPort"
	ReadinessProbeWrongProtocol Cause = "ReadinessProbeWrongProtocol"
	ReadinessProbeWrongPath     Cause = "ReadinessProbeWrongPath"
)

var probeAdvice = []string{"Correct the probe of container {container}: " + editCommand, describePod}

var probeFamily = Family{
	Name: "Probes", clear: "No probe is failing for its port, protocol, path or timing.",
	Causes: []Rule{{
		Cause: LivenessProbeWrongPort, Subject: theWorkload, Advice: probeAdvice, find: probeFails(wrongPort, startup, liveness),
		Meaning: "A liveness or startup probe tries a port on which the container does not listen.",
	}, {
		Cause: LivenessProbeWrongProtocol, Subject: theWorkload, Advice: probeAdvice, find: probeFails(wrongProtocol, startup, liveness),
		Meaning: "A liveness or startup probe speaks HTTP, HTTPS or gRPC to a port that speaks something else.",
	}, {
		Cause: LivenessProbeWrongPath, Subject: theWorkload, Advice: probeAdvice, find: probeFails(wrongPath, startup, liveness),
		Meaning: "A liveness or startup probe asks for a path that the program does not serve.",
	}, {
		Cause: LivenessProbeTooEarly, Subject: theWorkload, find: probeFails(tooEarly, startup, liveness),
		Meaning: "A liveness or startup probe kills the container before it has finished starting.",
		Advice:  []string{"Give container {container} a startupProbe, or a longer initialDelaySeconds: " + editCommand},
	}, {
		Cause: ReadinessProbeWrongPort, Subject: theWorkload, Advice: probeAdvice, find: probeFails(wrongPort, readiness),
		Meaning: "A readiness probe tries a port on which the container does not listen.",
	}, {
		Cause: ReadinessProbeWrongProtocol, Subject: theWorkload, Advice: probeAdvice, find: probeFails(wrongProtocol, readiness),
		Meaning: "A readiness probe speaks HTTP, HTTPS or gRPC to a port that speaks something else.",
	}, {
		Cause: ReadinessProbeWrongPath, Subject: theWorkload, Advice: probeAdvice, find: probeFails(wrongPath, readiness),
		Meaning: "A readiness probe asks for a path that the program does not serve.",
	}},
}

type probeKind string

const (
	startup   probeKind = "startup"
	liveness  probeKind = "liveness"
	readiness probeKind = "readiness"
)

type probeFault int

const (
	unexplained probeFault = iota
	wrongPort
	wrongProtocol
	wrongPath
	tooEarly
)

// trial is a probe that is failing now.
type trial struct {
	*container
	kind  probeKind
	probe *corev1.Probe
	port  int32
	// failures are the kubelet's reports, newest first. They are empty once events have expired.
	failures remarks
}

// probe is the container's probe as its author wrote it, before a service mesh pointed it at the proxy.
func (c *container) probe(kind probeKind) *corev1.Probe {
	of := func(spec *corev1.Container) *corev1.Probe {
		return map[probeKind]*corev1.Probe{startup: spec.StartupProbe, liveness: spec.LivenessProbe, readiness: spec.ReadinessProbe}[kind]
	}
	probe := of(c.Container)
	if probe != nil && probe.HTTPGet != nil && strings.HasPrefix(probe.HTTPGet.Path, "/app-health/") {
		written := first(c.pod.owner.template.Spec.Containers, func(spec corev1.Container) bool { return spec.Name == c.Name })
		return cmp.Or(of(&written), probe)
	}
	return probe
}

func (c *container) probePort(probe *corev1.Probe) int32 {
	switch {
	case probe == nil:
		return 0
	case probe.HTTPGet != nil:
		return resolvePort(probe.HTTPGet.Port, c.Ports)
	case probe.TCPSocket != nil:
		return resolvePort(probe.TCPSocket.Port, c.Ports)
	case probe.GRPC != nil:
		return probe.GRPC.Port
	}
	return 0
}

func (c *container) probeFailures(kind probeKind) remarks {
	return filter(remarksOf(c.events("Unhealthy")), func(r *remark) bool { return strings.HasPrefix(lower(r.text), string(kind)+" probe") })
}

// killedByProbe reports whether the kubelet, and not the program, ended the container's last run.
func (c *container) killedByProbe(kind probeKind) bool {
	exit, probe := c.exit(), c.probe(kind)
	if exit == nil || probe == nil || exit.Reason == "OOMKilled" || !c.crashing() && !c.restartedLately() {
		return false
	}
	if remarksOf(c.events("Killing")).with(fmt.Sprintf("container %s failed %s probe", lower(c.Name), kind)) != nil {
		return true
	}
	// SIGKILL, SIGTERM, or a clean shutdown in answer to it. As process 1, Go answers it with a silent 2.
	signalled := exit.ExitCode == 137 || exit.ExitCode == 143 || exit.ExitCode == 0 ||
		exit.ExitCode == 2 && !slices.ContainsFunc(c.complaints, func(heard *complaint) bool { return heard.pattern.Stack || heard.pattern.Level == evidence.LevelFatal })
	if len(c.events("Unhealthy")) > 0 {
		return signalled && len(c.probeFailures(kind)) > 0 && len(c.events("Killing")) == 0
	}
	return signalled && c.diedOnSchedule(probe) && c.lastRun() >= patience(probe)-2*periodOf(probe)
}

func periodOf(probe *corev1.Probe) time.Duration {
	return time.Duration(orDefault(probe.PeriodSeconds, 10)) * time.Second
}

// diedOnSchedule reports whether the last run was no longer than a probe that never passes allows.
func (c *container) diedOnSchedule(probe *corev1.Probe) bool {
	grace := time.Duration(ptr.Deref(c.pod.Spec.TerminationGracePeriodSeconds, 30)) * time.Second
	return c.lastRun() <= patience(probe)+periodOf(probe)+grace+10*time.Second
}

// failingProbe is the container's probe of a kind, if it is failing now.
func (c *container) failingProbe(kind probeKind) *trial {
	if c.status.Ready && c.status.RestartCount == 0 {
		return nil
	}
	probe := c.probe(kind)
	if probe == nil {
		return nil
	}
	t := &trial{container: c, kind: kind, probe: probe, port: c.probePort(probe), failures: c.probeFailures(kind)}
	uptime := c.pod.scene.now.Sub(c.startedAt())
	if kind == readiness {
		started := c.StartupProbe == nil || ptr.Deref(c.status.Started, true)
		if c.unready() && started && !c.crashing() && uptime > patience(probe) {
			return t
		}
		return nil
	}
	// One kill that the container has long outlived was a slow start, and is over.
	outlived := c.status.Ready && c.status.RestartCount == 1 && uptime > 2*c.lastRun()+startAllowance
	if c.killedByProbe(kind) && !outlived {
		return t
	}
	return nil
}

func probeFails(fault probeFault, kinds ...probeKind) finder {
	return eachContainer(func(s *scene, c *container) *finding {
		for _, kind := range kinds {
			t := c.failingProbe(kind)
			// If another container has taken the port, it is that one which the probe reaches.
			if t == nil || containerPortConflict(s, c) != nil {
				continue
			}
			if found, f := t.judge(); found == fault {
				return f.field(c.pod.Pod, c.path(string(kind)+"Probe.httpGet.port"), c.path(string(kind)+"Probe.tcpSocket.port"), c.path(string(kind)+"Probe.grpc.port")).state(c)
			}
		}
		return nil
	})
}
