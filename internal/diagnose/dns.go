package diagnose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/internal/evidence"
)

// bypassesClusterDNS reports whether a pod asks a server that need not know the cluster's names.
func bypassesClusterDNS(spec *corev1.PodSpec) bool {
	return spec.DNSPolicy == corev1.DNSNone || spec.DNSPolicy == corev1.DNSDefault ||
		spec.HostNetwork && spec.DNSPolicy != corev1.DNSClusterFirstWithHostNet
}

func dnsLookupFailed(s *scene, w *workload) *finding {
	if len(w.suspects) == 0 {
		return nil
	}
	p := w.suspects[0]
	heard := first(w.complaints, func(c *complaint) bool { return c.telling() && s.rightNameFails(c) })
	said := heard.remark(signResolverDown, signNoSuchHost)
	if bypassesClusterDNS(&p.Spec) {
		return s.wrongResolver(p, heard)
	}
	if heard == nil {
		return nil
	}
	f := heard.container.finding(inferred, "cannot resolve a name that is right: %s.", said).said(said)
	if heard.shows(signResolverDown) && (heard.fatal() || heard.service != nil) || p.Spec.DNSConfig != nil {
		f.confidence = likely
	}
	if servers := s.systemPods("coredns", "kube-dns"); len(servers) > 0 && !slices.ContainsFunc(servers, (*pod).ready) {
		f.summary += " No pod of the cluster's DNS is ready."
		f.field(servers[0].Pod, "status.conditions[Ready].status").confidence = proven
	}
	return f.field(p.Pod, "spec.dnsConfig")
}

// rightNameFails reports whether a lookup failed through no fault of the name.
func (s *scene) rightNameFails(c *complaint) bool {
	w := c.container.pod.owner
	cached := settling
	if !c.shows(signResolverDown) {
		cached = startAllowance // resolvers and clients remember a "no"
	}
	switch svc := c.service; {
	case c.container.setup() || !c.shows(signNoSuchHost, signResolverDown):
		return false
	case bypassesClusterDNS(&c.container.pod.Spec):
		return true
	case !c.persists():
		return false
	case svc != nil:
		// A headless Service has no record while it has no ready pod, and any has none before it is made.
		named := slices.ContainsFunc(w.calls, func(call *evidence.Call) bool {
			return call.Service == nil && c.mentions(call.Host) && !isAddress(call.Host)
		})
		return !named && (!svc.headless() || svc.serving()) && c.harmful() && c.after(svc.servingSince().Add(cached))
	}
	return c.shows(signResolverDown) && (c.fatal() || c.pattern.Level != evidence.LevelWarn) &&
		!slices.ContainsFunc(w.calls, func(call *evidence.Call) bool { return s.dangling[call] && c.mentions(call.Host) })
}

// wrongResolver is for a pod whose own settings send its lookups elsewhere.
func (s *scene) wrongResolver(p *pod, heard *complaint) *finding {
	w := p.owner
	needsCluster := slices.ContainsFunc(w.calls, func(call *evidence.Call) bool { return call.Service != nil && !isAddress(call.Host) })
	failing := slices.ContainsFunc(p.containers, (*container).crashing) || p.overdue() && p.Status.Phase == corev1.PodRunning
	confidence := proven
	switch {
	case heard != nil:
	case needsCluster && (failing || p.Spec.DNSPolicy != corev1.DNSNone):
		confidence = likely
	case failing && p.Spec.DNSPolicy == corev1.DNSNone:
		confidence = possible
	default:
		return nil
	}
	return w.callerFinding(heard, confidence, "cannot resolve names: with dnsPolicy %s, its pods do not ask the cluster's DNS.", p.Spec.DNSPolicy).
		said(heard.remark(signResolverDown, signNoSuchHost)).field(p.Pod, "spec.dnsPolicy", "spec.dnsConfig.nameservers", "spec.hostNetwork")
}

func certificateExpired(_ *scene, w *workload) *finding {
	heard := showing(w.complaints, signCertificateExpired)
	if heard == nil {
		return nil
	}
	said := heard.remark(signCertificateExpired)
	servers := w.callees
	if heard.service != nil {
		servers = heard.service.backends
	} else if len(w.calls) > 1 {
		servers = nil
	}
	if len(servers) != 1 {
		return heard.container.finding(likely, "meets a certificate that has expired: %s.", said).said(said)
	}
	if slices.ContainsFunc(servers[0].suspects, func(p *pod) bool { return !heard.after(p.readySince()) }) {
		return nil // the server has been restarted since
	}
	return servers[0].finding(shown, "serves a certificate that has expired: %s logs %s.", w.ref, said).explaining(w).said(said)
}
