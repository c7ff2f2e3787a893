package diagnose

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// allowance is one line of a ResourceQuota.
type allowance struct {
	quota *corev1.ResourceQuota
	name  corev1.ResourceName
}

// allowances lists the lines of a namespace's quotas for these resources, with or without a storage class.
func (s *scene) allowances(namespace string, names ...string) []allowance {
	var found []allowance
	for _, quota := range s.quotasIn[namespace] {
		for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
			_, perClass, _ := strings.Cut(string(name), ".storageclass.storage.k8s.io/")
			if slices.Contains(names, string(name)) || slices.Contains(names, perClass) {
				found = append(found, allowance{quota, name})
			}
		}
	}
	return found
}

func (a allowance) lacks(amount resource.Quantity) bool {
	total := a.quota.Status.Used[a.name].DeepCopy()
	total.Add(amount)
	return total.Cmp(a.quota.Status.Hard[a.name]) > 0
}

func (a allowance) full() bool { return a.lacks(resource.MustParse("1")) }

// finding blames the namespace for what a workload lacks.
func (a allowance) finding(confidence float64, w *workload, lacks string) *finding {
	used, hard := a.quota.Status.Used[a.name], a.quota.Status.Hard[a.name]
	return quotaFinding(confidence, w, "ResourceQuota %s leaves no room for %s of %s: %s is at %s of %s.",
		a.quota.Name, lacks, w.ref, a.name, used.String(), hard.String()).named("quota", a.quota.Name)
}

func (f *finding) allowance(a allowance) *finding {
	return f.field(a.quota, "status.hard."+string(a.name)+":", "status.used."+string(a.name)+":")
}

func quotaFinding(confidence float64, w *workload, format string, args ...any) *finding {
	return newFinding(ref("Namespace", "", w.ref.Namespace), confidence, format, args...).explaining(w).named("namespace", w.ref.Namespace)
}

// podNeed is how much of a quota's resource one more pod takes.
func podNeed(w *workload, name corev1.ResourceName) resource.Quantity {
	pod := &corev1.Pod{Spec: w.template.Spec}
	limits := resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})
	if name == corev1.ResourcePods || name == "count/pods" {
		return resource.MustParse("1")
	}
	if limited, ok := strings.CutPrefix(string(name), "limits."); ok {
		return limits[corev1.ResourceName(limited)]
	}
	requested := corev1.ResourceName(strings.TrimPrefix(string(name), "requests."))
	if amount, ok := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})[requested]; ok {
		return amount
	}
	return limits[requested]
}

// quotaRefusal finds a refusal that names one of the resources.
func quotaRefusal(refused remarks, names []string) *remark {
	return first(refused, func(r *remark) bool {
		_, detail, exceeded := strings.Cut(r.text, ", requested: ")
		if !exceeded {
			_, detail, _ = strings.Cut(r.text, ": must specify ")
		}
		return has(r.text, "exceeded quota", "failed quota") && slices.ContainsFunc(wordsIn(lower(detail)), func(word string) bool {
			return slices.Contains(names, word)
		})
	})
}

func podQuota(names ...string) finder {
	return eachRefused(func(s *scene, w *workload, refused remarks) *finding {
		said := quotaRefusal(refused, names)
		allowances := s.allowances(w.ref.Namespace, names...)
		for _, a := range allowances {
			need := podNeed(w, a.name)
			scoped := len(a.quota.Spec.Scopes) > 0 || a.quota.Spec.ScopeSelector != nil
			if !need.IsZero() && a.lacks(need) && (said != nil || !scoped && len(refused) == 0 && !s.draining(w)) {
				return a.finding(shown, w, "another pod").confirmedBy(said).allowance(a)
			}
		}
		// Sidecars and defaults are added on admission, so the template may seem to fit.
		read := s.listed("ResourceQuota", w.ref.Namespace)
		if said == nil || read && len(allowances) == 0 {
			return nil
		}
		f := quotaFinding(shown, w, "A ResourceQuota refuses the pods of %s: %s.", w.ref, said).said(said)
		if len(allowances) > 0 {
			f.allowance(allowances[0]).named("quota", allowances[0].quota.Name)
		}
		return f
	})
}

// draining reports whether a pod is on its way out, and about to give its share of a quota back.
func (s *scene) draining(w *workload) bool {
	return slices.ContainsFunc(w.pods, func(p *pod) bool { return p.DeletionTimestamp != nil && s.within(settling, p.DeletionTimestamp.Time) })
}

// serviceQuotaExceeded has only state to go by: whoever is refused a Service is told so, and no event is kept.
func serviceQuotaExceeded(s *scene, w *workload) *finding {
	full := first(s.allowances(w.ref.Namespace, "services", "count/services"), allowance.full)
	if full.quota == nil || len(w.services) > 0 || w.batch() || !s.absent(ref("Service", w.ref.Namespace, w.ref.Name)) {
		return nil
	}
	if calls := s.danglingTo[w]; len(calls) > 0 {
		caller := s.workloadOf[calls[0].Caller]
		f := full.finding(shown, w, "the Service").allowance(full).confirmedBy(caller.failureToReach(calls[0]).remark(connectionSigns...))
		for _, call := range calls {
			f.explaining(s.workloadOf[call.Caller])
		}
		return f.quoting(calls[0].Origin, calls[0].Quote)
	}
	if len(declaredPorts(&w.template.Spec)) == 0 {
		return nil
	}
	if len(s.Symptoms) > 0 || s.targets(w) {
		return full.finding(likely, w, "the Service").allowance(full)
	}
	return full.finding(faint, w, "the Service").allowance(full)
}

// claimQuota finds the quota that would refuse a missing claim. The claim's size is lost with
// it, so it is taken from a volume that waits for it, or else as large as charts commonly ask.
func (s *scene) claimQuota(namespace string) allowance {
	if full := first(s.allowances(namespace, "persistentvolumeclaims", "count/persistentvolumeclaims"), allowance.full); full.quota != nil {
		return full
	}
	size := resource.MustParse("10Gi")
	for _, volume := range s.Objects.Volumes {
		if volume.Status.Phase == corev1.VolumeAvailable && volume.Spec.Capacity.Storage().Cmp(size) > 0 {
			size = *volume.Spec.Capacity.Storage()
		}
	}
	return first(s.allowances(namespace, "requests.storage"), func(a allowance) bool { return a.lacks(size) })
}

func storageQuotaExceeded(s *scene, p *pod) *finding {
	claim, said := s.missingClaim(p)
	if claim == "" {
		return nil
	}
	tight := s.claimQuota(p.Namespace)
	if tight.quota == nil {
		return nil
	}
	return tight.finding(likely, p.owner, "the missing claim "+claim).allowance(tight).said(said)
}
