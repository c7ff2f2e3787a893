package diagnose

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
)

// localName gives the Service that a host would be, if it is a name in a namespace that was read.
func (s *scene) localName(namespace, host string) (evidence.Ref, bool) {
	name, _, _ := strings.Cut(host, ".svc")
	switch parts := strings.Split(name, "."); {
	case host == "localhost" || host == "kubernetes" || !s.listed("Service", namespace):
	case len(parts) == 1:
		return ref("Service", namespace, name), true
	case len(parts) == 2 && s.scope[parts[1]]:
		return ref("Service", parts[1], parts[0]), true
	}
	return evidence.Ref{}, false
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// external reports whether a call leaves the cluster, as far as its address tells.
func (s *scene) external(call *evidence.Call) bool {
	if svc := s.serviceCalled(call); svc != nil {
		return !svc.selects()
	}
	if ip, err := netip.ParseAddr(call.Host); err == nil {
		return !ip.IsLoopback() && !ip.IsLinkLocalUnicast() && !s.podAt[call.Host] && !s.inPodNetwork(ip)
	}
	_, local := s.localName(call.Caller.Namespace, call.Host)
	return !local && strings.Contains(call.Host, ".") && !strings.Contains(call.Host, ".svc")
}

// inPodNetwork recognises the address of a pod that is gone, or that was not read.
func (s *scene) inPodNetwork(ip netip.Addr) bool {
	return slices.ContainsFunc(s.Objects.Nodes, func(node *corev1.Node) bool {
		pods, err := netip.ParsePrefix(node.Spec.PodCIDR)
		return err == nil && pods.Contains(ip)
	})
}

// orphanFor finds the workload that a missing Service was in front of: it has no Service, and
// goes by that name, or is the only one with that port.
func (s *scene) orphanFor(missing evidence.Ref, port int32) *workload {
	if named := s.orphanNamed[missing]; named != nil || port == 0 {
		return named
	}
	listening := filter(guessAmong(s, s.orphansIn[missing.Namespace]), func(w *workload) bool {
		return slices.Contains(portNumbers(declaredPorts(&w.template.Spec)), port) && alike(w.ref.Name, missing.Name)
	})
	if len(listening) == 1 {
		return listening[0]
	}
	return nil
}

// indexDangling files the calls to a Service that does not exist under the workload that lost it.
func (s *scene) indexDangling() {
	s.orphansIn, s.callersOf = map[string][]*workload{}, map[evidence.Ref][]*workload{}
	s.orphanNamed = map[evidence.Ref]*workload{}
	s.dangling, s.danglingTo = map[*evidence.Call]bool{}, map[*workload][]*evidence.Call{}
	for _, w := range s.workloads {
		if len(w.services) == 0 && !w.batch() && w.desired > 0 && s.service(w.ref.Namespace, w.ref.Name) == nil {
			s.orphansIn[w.ref.Namespace] = append(s.orphansIn[w.ref.Namespace], w)
			for _, name := range []string{w.ref.Name, w.template.Labels["app"], w.template.Labels["app.kubernetes.io/name"]} {
				if at := ref("Service", w.ref.Namespace, name); name == w.ref.Name || s.orphanNamed[at] == nil {
					s.orphanNamed[at] = w
				}
			}
		}
	}
	for _, caller := range s.workloads {
		for _, call := range caller.calls {
			missing, local := s.localName(caller.ref.Namespace, call.Host)
			if call.Service != nil || !local {
				continue
			}
			if known := s.callersOf[missing]; call.Setting != "" && (len(known) == 0 || known[len(known)-1] != caller) {
				s.callersOf[missing] = append(known, caller)
			}
			if w := s.orphanFor(missing, call.Port); w != nil && w != caller && s.readdressed(caller, call) == nil {
				s.danglingTo[w] = append(s.danglingTo[w], call)
				s.dangling[call] = true
				caller.callees, w.callers = append(caller.callees, w), append(w.callers, caller)
			}
		}
	}
}

// readdressed is the recent change that replaced another address with this one, or nil.
func (s *scene) readdressed(w *workload, call *evidence.Call) *v1alpha1.FieldChange {
	if len(w.suspects) == 0 {
		return nil
	}
	change := w.suspects[0].introducedBy()
	if change == nil {
		return nil
	}
	port := strconv.Itoa(int(call.Port))
	for i, field := range change.Fields {
		before, after := wordsIn(lower(field.Before)), wordsIn(lower(field.After))
		newHost := slices.Contains(after, call.Host) && !slices.Contains(before, call.Host)
		newPort := slices.Contains(after, port) && !slices.Contains(before, port) && (slices.Contains(after, call.Host) || call.PortSetting != "" && strings.Contains(field.Path, call.PortSetting))
		if field.Before != "" && (newHost || newPort) {
			return &change.Fields[i]
		}
	}
	return nil
}

// meant finds the Service that a call was probably meant for: one of nearly that name, or one
// that the setting is named after.
func (s *scene) meant(w *workload, call *evidence.Call) *service {
	name, _, _ := strings.Cut(call.Host, ".")
	others := filter(guessAmong(s, s.servicesIn[w.ref.Namespace]), func(svc *service) bool { return svc != s.serviceCalled(call) && !slices.Contains(w.services, svc) })
	if svc := namedAfter(others, call.Setting); svc != nil {
		return svc
	}
	return first(others, func(svc *service) bool {
		return alike(svc.Name, name) || slices.ContainsFunc(svc.backends, func(backend *workload) bool { return backend.ref.Name == name })
	})
}

// namedAfter finds the Service whose name, but for a prefix that an application gives them all, is that of a setting or a path.
func namedAfter(services []*service, name string) *service {
	wanted := stem(name)
	if len(wanted) < 2 {
		return nil
	}
	if exact := first(services, func(svc *service) bool { return stem(svc.Name) == wanted }); exact != nil {
		return exact
	}
	return first(services, func(svc *service) bool {
		_, rest, prefixed := strings.Cut(svc.Name, "-")
		return prefixed && stem(rest) == wanted
	})
}

// failureToReach is the workload's complaint about a call, or nil.
func (w *workload) failureToReach(call *evidence.Call) *complaint {
	return first(w.complaints, func(c *complaint) bool {
		if c.container.setup() || !c.shows(connectionSigns...) {
			return false
		}
		if loopback(call.Host) {
			return c.mentions(strconv.Itoa(int(call.Port))) && slices.ContainsFunc(c.words, loopback)
		}
		return c.mentions(call.Host) || c.service != nil && call.Service != nil && evidence.RefOf(c.service.Service) == *call.Service
	})
}

// offers reports whether a Service answers on a port. One with no address of its own leaves that to its pods.
func (svc *service) offers(port int32) bool {
	if port == 0 || svc.Spec.Type == corev1.ServiceTypeExternalName || slices.ContainsFunc(svc.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port }) {
		return true
	}
	return svc.headless() && (len(svc.Spec.Ports) == 0 || slices.ContainsFunc(svc.backends, func(w *workload) bool {
		return slices.Contains(portNumbers(declaredPorts(&w.template.Spec)), port)
	}))
}

func (svc *service) headless() bool { return svc.Spec.ClusterIP == corev1.ClusterIPNone }

func (svc *service) ports() string {
	ports := make([]int32, len(svc.Spec.Ports))
	for i, port := range svc.Spec.Ports {
		ports[i] = port.Port
	}
	return listPorts(ports)
}

func addressOf(call *evidence.Call) string {
	if call.Port == 0 {
		return call.Host
	}
	return call.Host + ":" + strconv.Itoa(int(call.Port))
}

// callerFinding starts a finding about a caller, from the container that complains if one does.
func (w *workload) callerFinding(heard *complaint, confidence float64, format string, args ...any) *finding {
	switch {
	case heard != nil:
		return heard.container.finding(confidence, format, args...)
	case len(w.suspects) > 0:
		return w.suspects[0].finding(confidence, format, args...)
	}
	return w.finding(confidence, format, args...)
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}
