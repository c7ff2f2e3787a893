package remedy

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

type setProbe struct {
	templateEdit
	*v1alpha1.SetProbe
}

func probeOf(container *corev1.Container, name v1alpha1.ProbeType) *corev1.Probe {
	return map[v1alpha1.ProbeType]*corev1.Probe{
		v1alpha1.ProbeLiveness: container.LivenessProbe, v1alpha1.ProbeReadiness: container.ReadinessProbe, v1alpha1.ProbeStartup: container.StartupProbe,
	}[name]
}

func (s setProbe) apply(_ context.Context, _ client.Reader, target client.Object) error {
	container, err := requireContainer(target, s.Container)
	if err != nil {
		return err
	}
	probe := probeOf(container, s.Probe)
	switch {
	case probe == nil:
		return refuse("container %s has no %s probe", s.Container, s.Probe)
	case probe.HTTPGet == nil && (s.Path != "" || s.Scheme != ""):
		return refuse("only an HTTP probe has a path and a scheme")
	case probe.HTTPGet != nil:
		probe.HTTPGet.Path, probe.HTTPGet.Scheme = cmp.Or(s.Path, probe.HTTPGet.Path), cmp.Or(s.Scheme, probe.HTTPGet.Scheme)
	}
	switch {
	case s.Port == 0:
	case probe.HTTPGet != nil:
		probe.HTTPGet.Port = intstr.FromInt32(s.Port)
	case probe.TCPSocket != nil:
		probe.TCPSocket.Port = intstr.FromInt32(s.Port)
	case probe.GRPC != nil:
		probe.GRPC.Port = s.Port
	default:
		return refuse("a probe that runs a command has no port")
	}
	probe.InitialDelaySeconds = ptr.Deref(s.InitialDelaySeconds, probe.InitialDelaySeconds)
	probe.TimeoutSeconds, probe.FailureThreshold = cmp.Or(s.TimeoutSeconds, probe.TimeoutSeconds), cmp.Or(s.FailureThreshold, probe.FailureThreshold)
	return nil
}

// proposeProbe corrects a probe where the container itself shows the right value.
func proposeProbe(c *incident) *suggestion {
	which, fault, found := strings.Cut(string(c.Cause), "Probe")
	container := c.container()
	if !found || container == nil {
		return nil
	}
	arguments := &v1alpha1.SetProbe{Container: container.Name, Probe: v1alpha1.ProbeType(strings.ToLower(which))}
	probe, other := probeOf(container, arguments.Probe), container.LivenessProbe
	if arguments.Probe == v1alpha1.ProbeLiveness {
		other = container.ReadinessProbe
	}
	var setting string
	switch ports := container.Ports; {
	case probe == nil:
	case fault == "WrongPort" && len(ports) == 1:
		arguments.Port, setting = ports[0].ContainerPort, fmt.Sprint("port ", ports[0].ContainerPort)
	case fault == "WrongProtocol" && probe.HTTPGet != nil && probe.HTTPGet.Scheme == corev1.URISchemeHTTPS:
		arguments.Scheme, setting = corev1.URISchemeHTTP, "plain HTTP"
	case fault == "WrongPath" && probe.HTTPGet != nil && other != nil && other.HTTPGet != nil && other.HTTPGet.Path != probe.HTTPGet.Path:
		arguments.Path, setting = other.HTTPGet.Path, "the path "+other.HTTPGet.Path
	case fault == "TooEarly":
		// It is killed before it shows how long it needs, so allow twice what it had, and a minute at least.
		delay := min(max(2*(probe.InitialDelaySeconds+probe.PeriodSeconds*probe.FailureThreshold), 60), 3600)
		arguments.InitialDelaySeconds, setting = &delay, fmt.Sprintf("a delay of %d seconds", delay)
	}
	if setting == "" {
		return nil
	}
	return &suggestion{
		summary: fmt.Sprintf("Give the %s probe of %s %s", arguments.Probe, c.Subject, setting), target: c.Subject,
		edit: v1alpha1.Edit{Operation: v1alpha1.OperationSetProbe, SetProbe: arguments},
		risk: "If the new value is wrong too, the new pods fail as the present ones do. " + podsReplaced,
	}
}
