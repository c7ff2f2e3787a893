package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

// policyRule is a rule of either direction.
type policyRule struct {
	peers []networkingv1.NetworkPolicyPeer
	ports []networkingv1.NetworkPolicyPort
}

// rulesOf gives a policy's rules for a direction, and whether it governs that direction at all.
func rulesOf(policy *networkingv1.NetworkPolicy, direction networkingv1.PolicyType) (rules []policyRule, governs bool) {
	governs = slices.Contains(policy.Spec.PolicyTypes, direction)
	if direction == networkingv1.PolicyTypeIngress {
		for _, rule := range policy.Spec.Ingress {
			rules = append(rules, policyRule{rule.From, rule.Ports})
		}
		return rules, governs || len(policy.Spec.PolicyTypes) == 0
	}
	for _, rule := range policy.Spec.Egress {
		rules = append(rules, policyRule{rule.To, rule.Ports})
	}
	return rules, governs || len(policy.Spec.PolicyTypes) == 0 && len(rules) > 0
}

// blocking gives a policy that isolates a pod in a direction, unless a rule of any policy lets the traffic through.
func (s *scene) blocking(p *pod, direction networkingv1.PolicyType, allows func(policyRule) bool) *networkingv1.NetworkPolicy {
	var newest *networkingv1.NetworkPolicy
	for _, policy := range s.policiesIn[p.Namespace] {
		rules, governs := rulesOf(policy, direction)
		if !governs || !selects(&policy.Spec.PodSelector, p.Labels) {
			continue
		}
		if p.Spec.HostNetwork || slices.ContainsFunc(rules, allows) {
			return nil
		}
		if newest == nil || newest.CreationTimestamp.Before(&policy.CreationTimestamp) {
			newest = policy
		}
	}
	return newest
}

// admits reports whether a rule of a policy in a namespace lets a peer through. What cannot be told is let through.
func (s *scene) admits(rule policyRule, namespace string, peer *pod) bool {
	return len(rule.peers) == 0 || slices.ContainsFunc(rule.peers, func(from networkingv1.NetworkPolicyPeer) bool {
		if from.IPBlock != nil {
			return true
		}
		inside := peer.Namespace == namespace
		if from.NamespaceSelector != nil {
			object := lookup[*corev1.Namespace](s, "Namespace", "", peer.Namespace)
			inside = object == nil || selects(from.NamespaceSelector, object.Labels)
		}
		return inside && (from.PodSelector == nil || selects(from.PodSelector, peer.Labels))
	})
}

func (rule policyRule) opens(port int32, declared []corev1.ContainerPort) bool {
	return len(rule.ports) == 0 || port == 0 || slices.ContainsFunc(rule.ports, func(allowed networkingv1.NetworkPolicyPort) bool {
		from := resolvePort(ptr.Deref(allowed.Port, intstr.FromInt32(port)), declared)
		return from <= port && port <= ptr.Deref(allowed.EndPort, from)
	})
}

// policyBetween gives the policy that stops a call, and the pod that it selects.
func (s *scene) policyBetween(caller *pod, svc *service, port int32) (*networkingv1.NetworkPolicy, *pod) {
	server := svc.backendPod()
	if server == nil || server.owner == caller.owner {
		return nil, nil
	}
	declared := declaredPorts(&server.Spec)
	offered := first(svc.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port || len(svc.Spec.Ports) == 1 })
	target := resolvePort(targetOf(offered), declared)
	if policy := s.blocking(server, networkingv1.PolicyTypeIngress, func(rule policyRule) bool {
		return s.admits(rule, server.Namespace, caller) && rule.opens(target, declared)
	}); policy != nil {
		return policy, server
	}
	return s.blocking(caller, networkingv1.PolicyTypeEgress, func(rule policyRule) bool {
		return s.admits(rule, caller.Namespace, server) && rule.opens(target, declared)
	}), caller
}

func policyFinding(policy *networkingv1.NetworkPolicy, selected *workload, confidence float64, what string) *finding {
	f := selected.finding(confidence, "is cut off by NetworkPolicy %s, which does not allow %s.", policy.Name, what).named("policy", policy.Name)
	f.about = append(f.about, evidence.RefOf(policy))
	return f.field(policy, "spec.podSelector", "spec.policyTypes", "metadata.name")
}

// callBlocked needs more than the policy: not every network enforces them, and not every setting is used.
func callBlocked(s *scene, w *workload) *finding {
	if len(w.suspects) == 0 || len(s.Objects.NetworkPolicies) == 0 {
		return nil
	}
	caller := w.suspects[0]
	if heard := showing(w.complaints, signResolverDown, signNoSuchHost); heard != nil {
		const dns = 53
		if policy := s.blocking(caller, networkingv1.PolicyTypeEgress, func(rule policyRule) bool { return rule.opens(dns, nil) }); policy != nil {
			return policyFinding(policy, w, proven, "its DNS lookups").said(heard.remark(signResolverDown, signNoSuchHost))
		}
	}
	var found []*finding
	for _, call := range w.calls {
		svc := s.serviceCalled(call)
		if svc == nil || !svc.offers(call.Port) {
			continue
		}
		policy, selected := s.policyBetween(caller, svc, call.Port)
		if policy == nil {
			continue
		}
		heard := cmp.Or(w.failureToReach(call), showing(w.complaints, signConnectTimeout))
		f := policyFinding(policy, selected.owner, faint, "calls from "+w.ref.String()+" to "+addressOf(call))
		switch {
		case heard != nil:
			f.explaining(w).said(heard.remark(connectionSigns...)).confidence = shown
		case s.within(eventLife, policy.CreationTimestamp.Time) || !caller.ready():
			f.confidence = inferred
		}
		found = append(found, f.quoting(call.Origin, call.Quote))
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, compareFindings)
}

// shutIn is for a workload whose callers are unknown, and which a new policy closes to all of them.
func shutIn(s *scene, w *workload) *finding {
	if len(w.services) == 0 || len(w.suspects) == 0 {
		return nil
	}
	policy := s.blocking(w.suspects[0], networkingv1.PolicyTypeIngress, func(policyRule) bool { return true })
	if policy == nil || !s.within(eventLife, policy.CreationTimestamp.Time) {
		return nil
	}
	confidence := faint
	if len(s.Symptoms) > 0 || s.reported(w) {
		confidence = possible
	}
	if s.reported(w) && policy.CreationTimestamp.After(w.created()) {
		confidence = bare
	}
	return policyFinding(policy, w, confidence, "any connection to its pods")
}
