package remedy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

// maxSelector is the API's bound on the labels of a SetServiceSelector.
const maxSelector = 16

func specOf(service client.Object) *corev1.ServiceSpec { return &service.(*corev1.Service).Spec }

type setServiceSelector struct{ *v1alpha1.SetServiceSelector }

func (setServiceSelector) kinds() []string { return []string{kindService} }

func (setServiceSelector) depends(target client.Object) (string, any) {
	return "selector", specOf(target).Selector
}

func (s setServiceSelector) apply(_ context.Context, _ client.Reader, target client.Object) error {
	spec := specOf(target)
	if len(spec.Selector) == 0 || len(s.Selector) == 0 {
		return refuse("a selector can be corrected, but neither added nor removed")
	}
	spec.Selector = map[string]string{}
	for key, value := range s.Selector {
		spec.Selector[key] = string(value)
	}
	return nil
}

func (setServiceSelector) inverse(before client.Object) *v1alpha1.Edit {
	return selecting(specOf(before).Selector)
}

func selecting(selector map[string]string) *v1alpha1.Edit {
	if len(selector) == 0 || len(selector) > maxSelector {
		return nil
	}
	arguments := &v1alpha1.SetServiceSelector{Selector: map[string]v1alpha1.LabelValue{}}
	for key, value := range selector {
		arguments.Selector[key] = v1alpha1.LabelValue(value)
	}
	return &v1alpha1.Edit{Operation: v1alpha1.OperationSetServiceSelector, SetServiceSelector: arguments}
}

// proposeServiceSelector goes back to the applied manifest's selector if that fits, and else takes the workload's own.
func proposeServiceSelector(c *incident) *suggestion {
	service := c.citedService()
	if c.Cause != diagnose.ServiceSelectorMismatch || service == nil || c.workload.template == nil {
		return nil
	}
	selector := c.workload.selector.MatchLabels
	var applied corev1.Service
	if lastApplied(service, &applied) && len(applied.Spec.Selector) > 0 &&
		labels.SelectorFromSet(applied.Spec.Selector).Matches(labels.Set(c.workload.template.Labels)) {
		selector = applied.Spec.Selector
	}
	edit := selecting(selector)
	if edit == nil {
		return nil
	}
	return &suggestion{
		summary: fmt.Sprintf("Point Service/%s at %s, with the selector %s", service.Name, c.Subject, labels.Set(selector)),
		target:  evidence.RefOf(service), edit: *edit,
		risk: "Traffic goes at once to every ready pod with these labels. The selector may have been changed on purpose, to take them out of service.",
	}
}

type setServicePort struct{ *v1alpha1.SetServicePort }

func (setServicePort) kinds() []string { return []string{kindService} }

func (setServicePort) depends(target client.Object) (string, any) {
	return "ports", specOf(target).Ports
}

func (s setServicePort) port(target client.Object) *corev1.ServicePort {
	ports := specOf(target).Ports
	if i := slices.IndexFunc(ports, func(port corev1.ServicePort) bool { return port.Name == s.Name }); i >= 0 {
		return &ports[i]
	}
	return nil
}

func (s setServicePort) apply(_ context.Context, _ client.Reader, target client.Object) error {
	port := s.port(target)
	if port == nil {
		return refuse("Service %s has no port named %q", target.GetName(), s.Name)
	}
	port.Port, port.Protocol, port.TargetPort = cmp.Or(s.Port, port.Port), cmp.Or(s.Protocol, port.Protocol), ptr.Deref(s.TargetPort, port.TargetPort)
	return nil
}

func (s setServicePort) inverse(before client.Object) *v1alpha1.Edit { return porting(*s.port(before)) }

func porting(port corev1.ServicePort) *v1alpha1.Edit {
	return &v1alpha1.Edit{Operation: v1alpha1.OperationSetServicePort, SetServicePort: &v1alpha1.SetServicePort{
		Name: port.Name, Port: port.Port, TargetPort: &port.TargetPort, Protocol: port.Protocol,
	}}
}

// proposeServicePort corrects the first port whose right value is evident.
func proposeServicePort(c *incident) *suggestion {
	service := c.citedService()
	if c.Cause != diagnose.ServicePortMismatch && c.Cause != diagnose.ServiceProtocolMismatch || service == nil || c.workload.template == nil {
		return nil
	}
	for _, port := range service.Spec.Ports {
		right := c.rightPort(service, port)
		if right == port {
			continue
		}
		return &suggestion{
			summary: fmt.Sprintf("Have Service/%s pass %s port %d to the pods' port %s", service.Name, right.Protocol, right.Port, &right.TargetPort),
			target:  evidence.RefOf(service), edit: *porting(right),
			risk: "New connections take the corrected port at once. This takes the Service to be wrong, and the pods and their callers to be right.",
		}
	}
	return nil
}

// rightPort goes by the applied manifest where that differs, and else by what the pods declare and the callers dial.
func (c *incident) rightPort(service *corev1.Service, port corev1.ServicePort) corev1.ServicePort {
	right := port
	var applied corev1.Service
	lastApplied(service, &applied)
	for _, old := range applied.Spec.Ports {
		if old.Name == port.Name {
			right.Port, right.Protocol = old.Port, cmp.Or(old.Protocol, corev1.ProtocolTCP)
			right.TargetPort = cmp.Or(old.TargetPort, intstr.FromInt32(old.Port))
		}
	}
	if right != port {
		return right
	}
	var declared []corev1.ContainerPort
	for _, container := range c.workload.template.Spec.Containers {
		declared = append(declared, container.Ports...)
	}
	reached := slices.DeleteFunc(slices.Clone(declared), func(p corev1.ContainerPort) bool {
		return port.TargetPort != intstr.FromInt32(p.ContainerPort) && port.TargetPort != intstr.FromString(p.Name)
	})
	switch dialled := c.dialledPorts(service); {
	case len(reached) == 1 && reached[0].Protocol != port.Protocol:
		right.Protocol = reached[0].Protocol
	case len(reached) == 0 && len(declared) == 1:
		right.TargetPort = intstr.FromInt32(declared[0].ContainerPort)
	case len(service.Spec.Ports) == 1 && len(dialled) == 1:
		right.Port = dialled[0]
	}
	return right
}

func (c *incident) dialledPorts(service *corev1.Service) []int32 {
	var ports []int32
	for _, call := range c.bundle.Calls {
		if call.Service != nil && *call.Service == evidence.RefOf(service) && call.Port != 0 && !slices.Contains(ports, call.Port) {
			ports = append(ports, call.Port)
		}
	}
	return ports
}

// citedService is the first Service that the hypothesis quotes.
func (c *incident) citedService() *corev1.Service { return cited(c, c.bundle.Objects.Services) }
