package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"inquest.dev/inquest/internal/evidence"
)

func protocolOr(protocol corev1.Protocol) corev1.Protocol {
	return cmp.Or(protocol, corev1.ProtocolTCP)
}

func declaredPorts(spec *corev1.PodSpec) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for _, c := range slices.Concat(spec.Containers, spec.InitContainers) {
		ports = append(ports, c.Ports...)
	}
	return ports
}

// resolvePort gives the number of a port that may be named. It is zero for an unknown name.
func resolvePort(port intstr.IntOrString, declared []corev1.ContainerPort) int32 {
	if port.Type == intstr.Int {
		return port.IntVal
	}
	return cmp.Or(first(declared, func(p corev1.ContainerPort) bool { return p.Name == port.StrVal }).ContainerPort, portNumber(port.StrVal))
}

// portNumber is zero for text that is not a port.
func portNumber(text string) int32 {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(number)
}

func targetOf(port corev1.ServicePort) intstr.IntOrString {
	if port.TargetPort == (intstr.IntOrString{}) {
		return intstr.FromInt32(port.Port)
	}
	return port.TargetPort
}

var listeningOn = regexp.MustCompile(`\b(?:listen\w*|serving|running|started|starting|bound)\b.{0,60}?(?:\bport(?:\(s\)|s)?\W{1,4}|(?:[\s"=\]*]|localhost|\d\.\d+):|\bon )(\d{2,5})(?:[^\d.:-]|\.?$)`)

// announced lists the ports on which the container's log says that it listens, with the first such line.
func (c *container) announced() ([]int32, *remark) {
	var ports []int32
	var said *remark
	for _, log := range []*evidence.Log{c.current, c.previous} {
		if log == nil {
			continue
		}
		for _, pattern := range log.Patterns {
			if pattern.Stack || pattern.Level > evidence.LevelInfo || len(pattern.Sample) > maxQuote {
				continue
			}
			if match := listeningOn.FindStringSubmatch(lower(pattern.Sample)); match != nil {
				ports = append(ports, portNumber(match[1]))
				said = cmp.Or(said, &remark{log, pattern.Sample})
			}
		}
	}
	return distinct(ports), said
}

func (p *pod) announced() []int32 {
	var ports []int32
	for _, c := range p.containers {
		announced, _ := c.announced()
		ports = append(ports, announced...)
	}
	return ports
}

// configuredPorts are those that the container's variables tell it to listen on.
func (c *container) configuredPorts() []int32 {
	var ports []int32
	for _, env := range c.Env {
		own := slices.Contains([]string{"PORT", "HTTP_PORT", "SERVER_PORT", "GRPC_PORT", "APP_PORT"}, env.Name) || strings.Contains(env.Name, "LISTEN")
		if port := portNumber(env.Value[strings.LastIndex(env.Value, ":")+1:]); own && port != 0 {
			ports = append(ports, port)
		}
	}
	return ports
}

// openPorts are those that a ready pod is seen to listen on: its probes pass there, or it says so.
func (p *pod) openPorts() []int32 {
	ports := p.announced()
	for _, c := range p.containers {
		ports = append(ports, c.configuredPorts()...)
		for _, kind := range []probeKind{readiness, liveness, startup} {
			if port := c.probePort(c.probe(kind)); port != 0 && c.status.Ready && !c.restartedLately() {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func portNumbers(ports []corev1.ContainerPort) []int32 {
	numbers := make([]int32, len(ports))
	for i, port := range ports {
		numbers[i] = port.ContainerPort
	}
	return numbers
}

func listPorts(ports []int32) string {
	var texts []string
	for _, port := range distinct(ports) {
		texts = append(texts, strconv.Itoa(int(port)))
	}
	return strings.Join(texts, ", ")
}
