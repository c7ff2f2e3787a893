package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"inquest.dev/inquest/internal/evidence"
)

// route is one backend of an Ingress, a Gateway API route or a VirtualService.
type route struct {
	object  evidence.Object
	path    string
	backend evidence.Ref
	port    intstr.IntOrString
}

// routeSpec holds the fields that Gateway API routes and Istio's VirtualService have for backends.
type routeSpec struct {
	Spec struct {
		Rules []struct {
			Matches []struct {
				Path struct {
					Value string `json:"value"`
				} `json:"path"`
			} `json:"matches"`
			BackendRefs []struct {
				Kind      string `json:"kind"`
				Namespace string `json:"namespace"`
				Name      string `json:"name"`
				Port      int32  `json:"port"`
			} `json:"backendRefs"`
		} `json:"rules"`
		HTTP []struct {
			Route []struct {
				Destination struct {
					Host string `json:"host"`
					Port struct {
						Number int32 `json:"number"`
					} `json:"port"`
				} `json:"destination"`
			} `json:"route"`
		} `json:"http"`
	} `json:"spec"`
}

// decode reads a custom object into a type that has the fields of interest. One of another shape gives none.
func decode[T any](object *unstructured.Unstructured) T {
	var typed T
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed) != nil {
		var none T
		return none
	}
	return typed
}

func (s *scene) routes() []route { return s.allRoutes }

func (s *scene) indexRoutes() {
	for _, ingress := range s.Objects.Ingresses {
		s.addIngressRoute(ingress, "", ingress.Spec.DefaultBackend)
		for _, rule := range ingress.Spec.Rules {
			if rule.HTTP != nil {
				for _, path := range rule.HTTP.Paths {
					s.addIngressRoute(ingress, path.Path, &path.Backend)
				}
			}
		}
	}
	for _, object := range s.Objects.Custom {
		if slices.Contains([]string{"HTTPRoute", "GRPCRoute", "VirtualService"}, object.GetKind()) {
			s.addCustomRoutes(object)
		}
	}
	for _, r := range s.allRoutes {
		if svc := s.serviceOf[r.backend]; svc != nil {
			svc.routed = true
		}
	}
}

func (s *scene) addIngressRoute(ingress *networkingv1.Ingress, path string, backend *networkingv1.IngressBackend) {
	// AWS's controller takes this port name to mean an action in an annotation.
	if backend == nil || backend.Service == nil || backend.Service.Port.Name == "use-annotation" {
		return
	}
	port := intstr.FromInt32(backend.Service.Port.Number)
	if name := backend.Service.Port.Name; name != "" {
		port = intstr.FromString(name)
	}
	s.allRoutes = append(s.allRoutes, route{ingress, path, ref("Service", ingress.Namespace, backend.Service.Name), port})
}

func (s *scene) addCustomRoutes(object *unstructured.Unstructured) {
	spec := decode[routeSpec](object).Spec
	for _, rule := range spec.Rules {
		path := ""
		if len(rule.Matches) > 0 {
			path = rule.Matches[0].Path.Value
		}
		for _, to := range rule.BackendRefs {
			if backend := ref("Service", cmp.Or(to.Namespace, object.GetNamespace()), to.Name); cmp.Or(to.Kind, "Service") == "Service" && s.inScope(backend.Namespace) {
				s.allRoutes = append(s.allRoutes, route{object, path, backend, intstr.FromInt32(to.Port)})
			}
		}
	}
	for _, rule := range spec.HTTP {
		for _, to := range rule.Route {
			if backend, local := s.localName(object.GetNamespace(), to.Destination.Host); local {
				s.allRoutes = append(s.allRoutes, route{object, "", backend, intstr.FromInt32(to.Destination.Port.Number)})
			}
		}
	}
}

// namedByPath finds the Service that a path such as /api/v1/cart is named after.
func namedByPath(services []*service, path string) *service {
	for segment := range strings.SplitSeq(path, "/") {
		if svc := namedAfter(services, segment); svc != nil && !slices.Contains(fillers, segment) {
			return svc
		}
	}
	return nil
}

func routeMisdirected(s *scene, r route) *finding {
	from, svc := evidence.RefOf(r.object), s.serviceOf[r.backend]
	services := guessAmong(s, s.servicesIn[r.backend.Namespace])
	unrouted := filter(services, func(other *service) bool { return !other.routed })
	var behind []*workload
	var fault string
	confidence := shown
	switch {
	case !s.listed("Service", r.backend.Namespace):
		return nil
	case svc == nil && s.orphanFor(r.backend, 0) != nil:
		return nil // the Service is missing
	case svc == nil:
		fault = "which does not exist"
		meant := cmp.Or(first(services, func(other *service) bool { return alike(other.Name, r.backend.Name) }), namedByPath(services, r.path), namedAfter(services, from.Name))
		if meant == nil && len(unrouted) == 1 {
			meant = unrouted[0]
		}
		if meant != nil {
			behind, fault = meant.backends, fault+". It may mean "+meant.Name
		}
	case !svc.offers(r.port.IntVal) || r.port.StrVal != "" && !slices.ContainsFunc(svc.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == r.port.StrVal }):
		behind, fault = svc.backends, fmt.Sprintf("on port %s, and it has only %s", r.port.String(), svc.ports())
	default:
		meant := namedByPath(unrouted, r.path)
		if meant == nil || namedByPath([]*service{svc}, r.path) != nil || slices.ContainsFunc(svc.backends, func(w *workload) bool { return overlap(w.callees, meant.backends) || s.isGateway(w) }) {
			return nil
		}
		behind, fault, confidence = meant.backends, "though the path is named after Service "+meant.Name+", to which no route leads", faint
		if len(s.Symptoms) > 0 || s.Target != nil && *s.Target == from {
			confidence = inferred
		}
	}
	f := newFinding(r.backend, confidence, "%s sends %s to Service %s, %s.", from, cmp.Or(r.path, "requests"), r.backend.Name, fault)
	if len(behind) > 0 {
		f.explaining(behind[0]).subject = behind[0].ref
	}
	f.about, f.contained = []evidence.Ref{from, r.backend}, true
	f.named("route", strings.ToLower(from.Kind)+"/"+from.Name).quoting(r.object, "name: "+r.backend.Name).quoting(r.object, "host: "+r.backend.Name)
	if svc != nil {
		f.field(svc.Service, "spec.ports")
	}
	return f
}

// routedServiceMissing finds a route whose Service is gone, while its workload is still there.
func routedServiceMissing(s *scene, r route) *finding {
	if !s.absent(r.backend) {
		return nil
	}
	w := s.orphanFor(r.backend, 0)
	if w == nil {
		return nil
	}
	f := w.finding(shown, "has no Service %s, to which %s sends requests.", r.backend.Name, evidence.RefOf(r.object)).named("service", r.backend.Name)
	f.about = []evidence.Ref{evidence.RefOf(r.object), r.backend}
	return f.quoting(r.object, "name: "+r.backend.Name).quoting(r.object, "host: "+r.backend.Name)
}

// isGateway reports whether a workload's job is to pass requests on, going by its name and its image.
func (s *scene) isGateway(w *workload) bool {
	names := w.ref.Name
	if containers := w.template.Spec.Containers; len(containers) > 0 {
		names += " " + repository(containers[0].Image)
	}
	return has(names, "gateway", "ingress", "traefik", "haproxy", "envoy", "kong", "apisix", "krakend", "zuul")
}

// isRoute reports whether an address is the backend of a gateway's route, and not something that it needs itself.
func (s *scene) isRoute(w *workload, call *evidence.Call) bool {
	if storeOnPort(call.Port) != nil {
		return false
	}
	proxied := func(call *evidence.Call) bool { return has(call.Quote, "proxy_pass", "grpc_pass", "reverse_proxy") }
	return has(call.Setting, "route") || s.isGateway(w) && (call.Setting != "" || w.failureToReach(call).shows(signNoRoute)) || proxied(call) && len(filter(w.calls, proxied)) > 1
}

// gatewayMisdirects checks the routes that a gateway has in its variables and files.
func gatewayMisdirects(s *scene, gateway *workload, call *evidence.Call) *finding {
	if !s.isRoute(gateway, call) || s.dangling[call] {
		return nil
	}
	svc := s.serviceCalled(call)
	meant := s.routeMeant(gateway, call)
	_, local := s.localName(gateway.ref.Namespace, call.Host)
	var fault string
	switch {
	case svc == nil && local && (meant != nil || has(call.Setting, "route") || gateway.failureToReach(call) != nil || s.readdressed(gateway, call) != nil):
		fault = "which is no Service"
	case svc != nil && !svc.offers(call.Port) && !svc.headless():
		meant, fault = svc, "and that Service has only port "+svc.ports()
	case svc != nil && meant != nil && !overlap(meant.backends, svc.backends) && !overlap(meant.backends, gateway.callees):
		fault = "which is another workload's"
	default:
		return nil
	}
	heard := gateway.failureToReach(call)
	f := gateway.callerFinding(heard, likely, "has a route to %s, %s.", addressOf(call), fault).named("route", gateway.command()).
		quoting(call.Origin, call.Quote).confirmedBy(heard.remark(connectionSigns...))
	if meant != nil && len(meant.backends) > 0 {
		f.summary += " Requests for " + meant.backends[0].ref.String() + " do not reach it."
		f.explaining(meant.backends[0]).subject = meant.backends[0].ref
	}
	if object, ok := call.Origin.(*corev1.ConfigMap); ok {
		f.named("route", "configmap/"+object.Name)
	}
	return f
}

// routeMeant finds the Service that a route is for: by its last address, its setting, its path, or its likeness.
func (s *scene) routeMeant(gateway *workload, call *evidence.Call) *service {
	services := filter(guessAmong(s, s.servicesIn[gateway.ref.Namespace]), func(svc *service) bool { return !slices.Contains(gateway.services, svc) })
	if change := s.readdressed(gateway, call); change != nil {
		before, after := wordsIn(lower(change.Before)), wordsIn(lower(change.After))
		if svc := first(services, func(svc *service) bool { return slices.Contains(before, svc.Name) && !slices.Contains(after, svc.Name) }); svc != nil {
			return svc
		}
	}
	if svc := cmp.Or(namedAfter(services, call.Setting), namedByPath(services, gateway.routePath(call))); svc != nil || call.Service != nil {
		return svc
	}
	return cmp.Or(s.meant(gateway, call), first(services, func(svc *service) bool {
		return len(s.named) > 0 && slices.Contains(svc.backends, s.named[0])
	}))
}

// routePath is the path that stands beside a route's address: in a sibling variable, or on the nearest line.
func (w *workload) routePath(call *evidence.Call) string {
	var lines []string
	if files, ok := call.Origin.(*corev1.ConfigMap); ok {
		lines = strings.Split(files.Data[call.Setting], "\n")
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, call.Quote) })
		if lines = lines[:at+1]; has(call.Quote, "uri") {
			return "" // in Spring's routes the path may come before or after
		}
		slices.Reverse(lines)
	}
	prefix := call.Setting[:strings.LastIndex(call.Setting, "_")+1]
	for _, c := range w.template.Spec.Containers {
		for _, env := range c.Env {
			if has(prefix, "route") && strings.HasPrefix(env.Name, prefix) {
				lines = append(lines, env.Value)
			}
		}
	}
	for _, line := range lines {
		if match := absolutePath.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}

// unreached is a last guess: requests for a workload are reported to fail at a gateway, and it is well.
func unreached(s *scene) []*finding {
	gateway := first(s.workloads, s.isGateway)
	if gateway == nil || gateway.ready == 0 {
		return nil
	}
	symptom := first(s.Symptoms, func(text string) bool { return has(text, "404", "502", "503") && len(s.namedIn(text)) > 0 })
	if symptom == "" {
		return nil
	}
	w := s.namedIn(symptom)[0]
	if w.ready == 0 || w.ready < w.desired {
		return nil
	}
	f := w.finding(possible, "is ready, yet requests for it are reported to fail. The route to it in %s may be wrong.", gateway.ref).named("route", gateway.command())
	if heard := showing(gateway.complaints, signNoRoute, signNoSuchHost, signRefused); heard != nil {
		f.said(heard.remark(connectionSigns...)).confidence = bare
	}
	return []*finding{f.field(w.object, "status.readyReplicas")}
}
