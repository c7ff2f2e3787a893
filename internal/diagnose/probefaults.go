package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/api/v1alpha1"
)

func (t *trial) finding(confidence float64, format string, args ...any) *finding {
	effect := "keeps being restarted"
	if t.kind == readiness {
		effect = "never becomes ready"
	}
	return t.container.finding(confidence, "%s: the %s probe of container %s %s.", effect, t.kind, t.Name, fmt.Sprintf(format, args...))
}

// judge goes from the answers that prove most to those that prove least. Any answer at all
// shows that the port is right.
func (t *trial) judge() (probeFault, *finding) {
	if said := t.failures.with("statuscode: 404", "statuscode: 405", "statuscode: 401", "statuscode: 403", "statuscode: 410"); said != nil && t.probe.HTTPGet != nil {
		return wrongPath, t.finding(proven, "asks for %s, which the program does not serve to it", t.probe.HTTPGet.Path).
			said(said).field(t.pod.Pod, t.path(string(t.kind)+"Probe.httpGet.path"))
	}
	if said := t.failures.with("malformed http", "http response to https", "does not look like a tls", "tls: ", "transport connection broken",
		"does not implement the grpc health", "error reading server preface", "frame too large", "statuscode: 415", "statuscode: 426"); said != nil {
		return wrongProtocol, t.finding(proven, "speaks %s, and port %d does not", speech(t.probe), t.port).said(said)
	}
	if said := t.wantsTLS(); said != nil {
		return wrongProtocol, t.finding(proven, "speaks HTTP, and port %d speaks HTTPS", t.port).said(t.failures.newest()).said(said)
	}
	if f := t.judgePort(); f != nil {
		return wrongPort, f
	}
	if f := t.judgeProtocol(); f != nil {
		return wrongProtocol, f
	}
	if f := t.judgePath(); f != nil {
		return wrongPath, f
	}
	if f := t.judgeTiming(); f != nil {
		return tooEarly, f
	}
	return unexplained, nil
}

// wantsTLS is the program's own word that it is being sent plain HTTP, when the probe is turned away.
func (t *trial) wantsTLS() *remark {
	if speech(t.probe) != "HTTP" || len(t.failures) > 0 && t.failures.with("statuscode: 400", ": eof", "connection reset") == nil {
		return nil
	}
	for _, log := range t.relevantLogs() {
		for i := range log.Patterns {
			if has(log.Patterns[i].Sample, "http request to an https", "http request was sent to https", "plain http to an ssl", "routines::http request", "not an ssl/tls record") {
				return &remark{log, headline(&log.Patterns[i])}
			}
		}
	}
	return nil
}

// unanswered is a failure in which nothing answered the probe.
func (t *trial) unanswered() *remark {
	return t.failures.with("connection refused", "failed to connect", "i/o timeout", "deadline exceeded", "no route to host", "invalid syntax", "not found")
}

func (t *trial) judgePort() *finding {
	if t.probe.Exec != nil {
		return nil
	}
	proxied := t.probe != t.StartupProbe && t.probe != t.LivenessProbe && t.probe != t.ReadinessProbe
	said := t.unanswered()
	if proxied {
		said = t.failures.newest()
	} else if t.failures.with("statuscode", "service unhealthy") != nil || said == nil && len(t.failures) > 0 {
		return nil
	}
	announced, line := t.announced()
	expected := t.expectedPorts()
	confidence := proven
	switch {
	case slices.Contains(announced, t.port):
		return nil
	case len(expected) > 0 && !slices.Contains(expected, t.port):
		if len(announced) == 0 && t.kind == readiness && !t.pod.overdue() && t.otherProbe() == nil && t.pod.age() < time.Minute {
			confidence = likely
		}
	case len(announced) > 0 && t.otherProbe() == nil:
		confidence, expected = likely, announced
	default:
		return nil
	}
	if said == nil {
		confidence = likely
	}
	return t.finding(confidence, "tries port %d, and the container listens on %s", t.port, listPorts(expected)).said(said).said(line)
}

// expectedPorts are those that the pod declares, or else those that anything else points at.
func (t *trial) expectedPorts() []int32 {
	declared := declaredPorts(&t.pod.Spec)
	ports := append(portNumbers(declared), t.configuredPorts()...)
	if len(ports) > 0 {
		return ports
	}
	for _, svc := range t.pod.owner.services {
		for _, port := range svc.Spec.Ports {
			ports = append(ports, resolvePort(targetOf(port), declared))
		}
	}
	for _, kind := range []probeKind{readiness, liveness} {
		if port := t.probePort(t.container.probe(kind)); port != 0 && port != t.port {
			ports = append(ports, port)
		}
	}
	if rollout := t.pod.rollout(); rollout != nil {
		for _, field := range rollout.Fields {
			if strings.Contains(field.Path, string(t.kind)+"Probe.") && strings.HasSuffix(field.Path, ".port") && portNumber(field.Before) != 0 {
				ports = append(ports, portNumber(field.Before))
			}
		}
	}
	return ports
}

// otherProbe is the container's other probe, if it tries the same port and passes.
func (t *trial) otherProbe() *corev1.Probe {
	other, passes := t.container.probe(readiness), t.status.Ready || len(t.failures) > 0 && len(t.probeFailures(readiness)) == 0
	if t.kind == readiness {
		other, passes = t.container.probe(liveness), t.status.RestartCount == 0
	}
	if other == nil || !passes || t.probePort(other) != t.port {
		return nil
	}
	return other
}

// speech is the protocol that a probe speaks, or empty for one that only connects or runs a command.
func speech(probe *corev1.Probe) string {
	switch {
	case probe == nil:
		return ""
	case probe.GRPC != nil:
		return "gRPC"
	case probe.HTTPGet != nil:
		return string(cmp.Or(probe.HTTPGet.Scheme, corev1.URISchemeHTTP))
	}
	return ""
}

// spoken is the protocol of the probe's port, going by the other probes and by the port's names.
func (t *trial) spoken() string {
	for _, kind := range []probeKind{readiness, liveness, startup} {
		if other := t.container.probe(kind); kind != t.kind && t.probePort(other) == t.port && speech(other) != "" {
			return speech(other)
		}
	}
	names := []string{first(t.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == t.port }).Name}
	for _, svc := range t.pod.owner.services {
		for _, port := range svc.Spec.Ports {
			if resolvePort(targetOf(port), t.Ports) == t.port {
				names = append(names, ptr.Deref(port.AppProtocol, port.Name))
			}
		}
	}
	for _, protocol := range []string{"gRPC", "HTTPS", "HTTP"} {
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, lower(protocol)) }) {
			return protocol
		}
	}
	if store := storeOnPort(t.port); store != nil {
		return store.name
	}
	return ""
}

func (t *trial) judgeProtocol() *finding {
	speaks, spoken := speech(t.probe), t.spoken()
	if speaks == "" || speaks == spoken {
		return nil
	}
	rebuffed := t.failures.with(": eof", "connection reset", "statuscode: 400")
	announced, _ := t.announced()
	switch {
	case rebuffed != nil && (spoken != "" || t.failures.with("refused") == nil):
		return t.finding(likely, "speaks %s, and port %d does not", speaks, t.port).said(rebuffed)
	case spoken != "" && t.failures.with("refused", "statuscode: 503") == nil && (t.otherProbe() != nil || t.kind == readiness && t.pod.overdue() || len(t.failures) == 0 || speaks == "gRPC"):
		return t.finding(likely, "speaks %s, and port %d speaks %s", speaks, t.port, spoken).said(t.failures.newest())
	case speaks == "gRPC" && t.unanswered() != nil && (t.otherProbe() != nil || slices.Contains(announced, t.port) && t.changed("grpc.port").Path != ""):
		return t.finding(inferred, "speaks gRPC, and gets no answer from port %d, which is open", t.port).said(t.unanswered())
	}
	return nil
}

// changed is what the pod's rollout did to a field of the probe. It is zero if that was nothing.
func (t *trial) changed(field string) v1alpha1.FieldChange {
	rollout := t.pod.rollout()
	if rollout == nil {
		return v1alpha1.FieldChange{}
	}
	return first(rollout.Fields, func(change v1alpha1.FieldChange) bool {
		return strings.HasSuffix(change.Path, "["+t.Name+"]."+string(t.kind)+"Probe."+field)
	})
}

// judgePath does without events: the program's own log has the 404, or the rollout changed the path.
func (t *trial) judgePath() *finding {
	if t.probe.HTTPGet == nil || len(t.failures) > 0 {
		return nil
	}
	f := t.finding(likely, "asks for %s, which the program does not serve to it", t.probe.HTTPGet.Path)
	for _, log := range t.relevantLogs() {
		for _, pattern := range log.Patterns {
			if strings.Contains(pattern.Sample, t.probe.HTTPGet.Path) && slices.Contains(wordsIn(pattern.Sample), "404") {
				return f.quoting(log, headline(&pattern))
			}
		}
	}
	if change := t.changed("httpGet.path"); change.Before != "" {
		return f.field(t.pod.Pod, t.path(string(t.kind)+"Probe.httpGet.path"))
	}
	return nil
}

func (t *trial) judgeTiming() *finding {
	starting := cmp.Or(t.unanswered(), t.failures.with("statuscode: 503", "not_serving"))
	guarded := t.kind == liveness && t.StartupProbe != nil
	if t.kind == readiness || guarded || !t.diedOnSchedule(t.probe) || starting == nil && len(t.failures) > 0 && t.probe.Exec == nil {
		return nil
	}
	confidence := likely
	// A program that has had minutes, or that says what ails it, is not merely slow.
	if patience(t.probe) > startAllowance || t.probe.Exec != nil || slices.ContainsFunc(t.complaints, func(c *complaint) bool { return c.grave() && c.final() }) {
		confidence = possible
	}
	f := t.finding(confidence, "gives up after %s, before the program has started", age(patience(t.probe))).
		said(starting).field(t.pod.Pod, t.path(string(t.kind)+"Probe.initialDelaySeconds"), t.path(string(t.kind)+"Probe.failureThreshold"))
	if announced, _ := t.announced(); t.port != 0 && !slices.Contains(append(announced, t.expectedPorts()...), t.port) && t.otherProbe() == nil && t.failures.with("statuscode") == nil {
		f.summary += fmt.Sprintf(" Nothing shows that it listens on port %d at all, so check that too.", t.port)
		f.confidence = min(f.confidence, bare)
	}
	f.blames = t.suspectedCallees()
	return f
}
